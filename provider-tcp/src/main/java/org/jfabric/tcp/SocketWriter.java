package org.jfabric.tcp;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jfabric.spi.LinkContext;
import org.jspecify.annotations.Nullable;

/** Gathers a link's frames in one buffer, and writes them with the bulk payload that ends them. */
final class SocketWriter {
  private final LinkContext context;
  private final SocketChannel socket;
  private final ByteBuffer frames;
  private final ByteBuffer unsent;
  private final ByteBuffer[] both;
  private final Payload payload = new Payload();
  private int written;
  private int end;
  private int claimedEnd;
  private boolean moved;

  SocketWriter(LinkContext context, ByteBuffer frames) {
    this.context = context;
    this.socket = context.socket();
    this.frames = frames;
    unsent = frames.duplicate();
    both = new ByteBuffer[] {unsent, unsent};
  }

  ByteBuffer buffer() {
    return frames;
  }

  boolean isEmpty() {
    return end == 0;
  }

  /** Returns whether part of a payload has left since the last call. */
  boolean takeMoved() {
    boolean result = moved;
    moved = false;
    return result;
  }

  @Nullable ByteBuffer claim(int length) throws IOException {
    if ((payload.isActive() || end + TcpLink.LENGTH_BYTES + length > TcpLink.BUFFER_BYTES)
        && !flush()) {
      return null;
    }
    claimedEnd = end + TcpLink.LENGTH_BYTES + length;
    return frames.putInt(end, length).position(end + TcpLink.LENGTH_BYTES);
  }

  void commit() {
    end = claimedEnd;
  }

  void commit(ByteBuffer memory, int offset, int length) {
    commit();
    payload.start(memory, offset, length);
  }

  boolean redirect(ByteBuffer copy, int offset) {
    return payload.redirect(copy, offset);
  }

  boolean flush() throws IOException {
    if (end == 0) {
      return true;
    }
    unsent.limit(end).position(written);
    boolean withPayload = payload.isActive();
    if (withPayload) {
      both[1] = payload.rest();
      moved |= socket.write(both) > 0;
      both[1] = unsent;
    } else {
      socket.write(unsent);
    }
    written = unsent.position();
    if (withPayload ? !payload.advance() : written < end) {
      return false;
    }
    written = 0;
    end = 0;
    if (withPayload) {
      context.onBulkSent();
    }
    return true;
  }
}
