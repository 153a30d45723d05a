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
  private boolean isOfFile;
  private boolean sendsZeros;

  SocketWriter(LinkContext context, ByteBuffer frames) {
    this.context = context;
    this.socket = context.socket();
    this.frames = frames;
    unsent = frames.duplicate();
    both = new ByteBuffer[] {unsent, unsent};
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

  void commit(ByteBuffer memory, boolean isFile, int offset, int length) {
    commit();
    isOfFile = isFile;
    sendsZeros = false;
    payload.start(memory, offset, length);
  }

  boolean redirect(ByteBuffer copy, int offset) {
    isOfFile = false;
    sendsZeros = false;
    return payload.redirect(copy, offset);
  }

  /** Returns whether the last payload's file failed, so that zeros take the place of its rest. */
  boolean sendsZeros() {
    return sendsZeros;
  }

  boolean flush() throws IOException {
    if (end == 0) {
      return true;
    }
    unsent.limit(end).position(written);
    boolean withPayload = payload.isActive();
    if (withPayload && (sendsZeros || payload.isOnHeap())) {
      return flushThroughFrames();
    }
    if (withPayload) {
      writeWithPayload();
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

  /** The JDK does not say whether the file failed or the socket. A socket will fail again. */
  private void writeWithPayload() throws IOException {
    both[1] = payload.rest();
    try {
      moved |= socket.write(both) > 0;
    } catch (IOException e) {
      if (!isOfFile) {
        throw e;
      }
      sendsZeros = true;
      moved = true;
    } finally {
      both[1] = unsent;
    }
  }

  /** Once the buffer's frames have left, it takes the next part of the payload in their place. */
  private boolean flushThroughFrames() throws IOException {
    socket.write(unsent);
    written = unsent.position();
    if (written < end) {
      return false;
    }
    ByteBuffer rest = payload.rest();
    written = 0;
    end = Math.min(rest.remaining(), TcpLink.BUFFER_BYTES);
    if (sendsZeros) {
      frames.put(0, new byte[end]);
    } else {
      frames.put(0, rest, rest.position(), end);
    }
    rest.position(rest.position() + end);
    moved = true;
    if (payload.advance()) {
      context.onBulkSent();
    }
    return false;
  }
}
