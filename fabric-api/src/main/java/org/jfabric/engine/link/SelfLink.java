package org.jfabric.engine.link;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jfabric.spi.Link;
import org.jspecify.annotations.Nullable;

/** The link from an endpoint to itself, which needs no provider. */
final class SelfLink implements Link {
  static final int BUFFER_BYTES = 256 * 1024;

  private final GuardedLink context;
  private final ByteBuffer frames;
  private final Consumer<ByteBuffer> onClosed;
  private int claimed;

  SelfLink(GuardedLink context, ByteBuffer frames, Consumer<ByteBuffer> onClosed) {
    this.context = context;
    this.frames = frames.clear();
    this.onClosed = onClosed;
  }

  @Override
  public int maxFrameBytes() {
    return BUFFER_BYTES / 4;
  }

  @Override
  public @Nullable ByteBuffer claim(int length) {
    if (frames.remaining() < Integer.BYTES + length) {
      return null;
    }
    claimed = length;
    return frames.putInt(length);
  }

  @Override
  public void commit() {
    frames.position(frames.position() + claimed);
    context.schedule();
  }

  @Override
  public boolean flush() {
    return true;
  }

  @Override
  public boolean poll() {
    int end = frames.position();
    for (int at = 0; at < end; at += Integer.BYTES + frames.getInt(at)) {
      context.onFrame(frames, at + Integer.BYTES, frames.getInt(at));
    }
    frames.clear();
    return end > 0;
  }

  @Override
  public boolean arm() {
    return frames.position() > 0;
  }

  @Override
  public void close() {
    onClosed.accept(frames);
  }
}
