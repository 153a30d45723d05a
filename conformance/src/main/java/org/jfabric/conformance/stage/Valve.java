package org.jfabric.conformance.stage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.jfabric.conformance.fault.ForwardingLink;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.OneSidedPath;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jspecify.annotations.Nullable;

/**
 * A provider whose links are full when a rule says so, which stops a transfer part of the way with
 * no race. It hides the one-sided path, which would go round it, so both sides need one. Any thread
 * may use it.
 */
public final class Valve extends ForwardingProvider {
  private final List<LinkContext> links = new CopyOnWriteArrayList<>();
  private final AtomicLong passedBytes = new AtomicLong();
  private volatile long limit = Long.MAX_VALUE;

  public Valve(Provider inner) {
    super(inner);
  }

  /** Lets no more frames out. */
  public void shut() {
    shutAfter(0);
  }

  /** Shuts behind the frame or the payload that brings this many more bytes out. */
  public void shutAfter(long bytes) {
    limit = passedBytes.get() + bytes;
    links.forEach(LinkContext::wakeUp);
  }

  public void open() {
    limit = Long.MAX_VALUE;
    links.forEach(LinkContext::wakeUp);
  }

  public boolean isShut() {
    return passedBytes.get() >= limit;
  }

  public long passedBytes() {
    return passedBytes.get();
  }

  @Override
  protected Link openLink(Transport transport, LinkContext context) throws IOException {
    links.add(context);
    return new ForwardingLink(transport.openLink(context)) {
      private boolean refused;

      @Override
      public @Nullable ByteBuffer claim(int length) throws IOException {
        refused = isShut();
        ByteBuffer frame = refused ? null : super.claim(length);
        if (frame != null) {
          passedBytes.addAndGet(length);
        }
        return frame;
      }

      @Override
      public void commit(Registration memory, int offset, int length) throws IOException {
        passedBytes.addAndGet(length);
        super.commit(memory, offset, length);
      }

      @Override
      public boolean arm() throws IOException {
        if (refused && !isShut()) {
          refused = false;
          return true;
        }
        return super.arm();
      }

      @Override
      public @Nullable OneSidedPath oneSided() {
        return null;
      }
    };
  }
}
