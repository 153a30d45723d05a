package org.jfabric.engine.memory;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jfabric.engine.offheap.Block;
import org.jspecify.annotations.Nullable;

/** One direct buffer of a region's memory, which starts at {@code start} in the whole. */
public final class Chunk {
  /** The size of all but the last chunk of allocated and mapped memory. */
  static final int MAX_BYTES = 1 << 30;

  private final ByteBuffer buffer;
  private final long start;
  private final long end;
  private final boolean isFile;

  /** What transports have prepared for this chunk, to undo when it is released. Under the lock. */
  private @Nullable List<Runnable> onRelease;

  public Chunk(ByteBuffer buffer, long start, boolean isFile) {
    this.isFile = isFile;
    this.buffer = buffer;
    this.start = start;
    this.end = start + buffer.capacity();
  }

  /** Makes the block for the chunk at a position. */
  interface Maker {
    Block make(long position, int bytes) throws IOException;
  }

  /** Makes the blocks of a row of chunks, all or none. */
  static List<Block> blocks(long size, Maker maker) throws IOException {
    List<Block> blocks = new ArrayList<>(1);
    try {
      long done = 0;
      do {
        int part = (int) Math.min(size - done, MAX_BYTES);
        blocks.add(maker.make(done, part));
        done += part;
      } while (done < size);
      return blocks;
    } catch (IOException | RuntimeException | Error e) {
      blocks.forEach(Block::free);
      throw e;
    }
  }

  public ByteBuffer buffer() {
    return buffer;
  }

  /** Returns whether it is of a mapped file, in which any access can fail. */
  public boolean isFile() {
    return isFile;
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
