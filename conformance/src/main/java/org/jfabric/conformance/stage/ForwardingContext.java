package org.jfabric.conformance.stage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jfabric.spi.LinkContext;

/** A link's context that is another one, to override a part of. */
public class ForwardingContext implements LinkContext {
  private final LinkContext inner;

  public ForwardingContext(LinkContext inner) {
    this.inner = inner;
  }

  @Override
  public boolean isDialer() {
    return inner.isDialer();
  }

  @Override
  public SocketChannel socket() {
    return inner.socket();
  }

  @Override
  public SelectionKey watch(SelectableChannel channel) throws IOException {
    return inner.watch(channel);
  }

  @Override
  public void wakeUp() {
    inner.wakeUp();
  }

  @Override
  public void onFrame(ByteBuffer buffer, int offset, int length) {
    inner.onFrame(buffer, offset, length);
  }

  @Override
  public void onBulkSent() {
    inner.onBulkSent();
  }

  @Override
  public void onBulkReceived() {
    inner.onBulkReceived();
  }

  @Override
  public void onTransferDone() {
    inner.onTransferDone();
  }

  @Override
  public void onFailure(IOException cause) {
    inner.onFailure(cause);
  }
}
