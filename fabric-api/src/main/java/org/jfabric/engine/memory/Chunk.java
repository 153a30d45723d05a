package org.jfabric.engine.memory;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One direct buffer of a region's memory, which starts at {@code start} in the whole. */
public final class Chunk {
  /** The size of all but the last chunk of allocated and mapped memory. */
  static final int MAX_BYTES = 1 << 30;

  private final ByteBuffer buffer;
  private final long start;
  private final long end;

  /** What transports have prepared for this chunk, to undo when it is released. Under the lock. */
  private @Nullable List<Runnable> onRelease;

  public Chunk(ByteBuffer buffer, long start) {
    this.buffer = buffer;
    this.start = start;
    this.end = start + buffer.capacity();
  }

  public ByteBuffer buffer() {
    return buffer;
  }

  long start() {
    return start;
  }

  long end() {
    return end;
  }

  /** Returns a view with a position and a limit of its own. */
  public ByteBuffer view() {
    return buffer.duplicate();
  }

  public void addReleaseAction(Runnable action) {
    if (onRelease == null) {
      onRelease = new ArrayList<>(1);
    }
    onRelease.add(action);
  }

  public void removeReleaseAction(Runnable action) {
    if (onRelease != null) {
      onRelease.remove(action);
    }
  }

  /** Undoes what transports have prepared for it. */
  public void release() {
    if (onRelease != null) {
      onRelease.forEach(Runnable::run);
      onRelease = null;
    }
  }

  int index(long position) {
    return (int) (position - start);
  }

  /** Returns how many of {@code length} bytes from a position lie in this chunk. */
  int fit(long position, long length) {
    return (int) Math.min(length, end - position);
  }
}
