package org.jfabric.engine.memory;

import java.nio.ByteBuffer;
import java.util.List;
import org.jfabric.api.FabricException;
import org.jfabric.engine.offheap.Allocator;
import org.jfabric.engine.offheap.Block;
import org.jfabric.engine.offheap.FileFaults;
import org.jspecify.annotations.Nullable;

/**
 * A row of chunks as one run of bytes, which a region and its windows share. Callers check bounds.
 */
final class Storage {
  enum Origin {
    ALLOCATED,
    MAPPED,
    WRAPPED
  }

  static final String NO_ATOMICS =
      "Atomics need writable memory that is not a file, because on a truncated file they kill the"
          + " JVM. Allocate the region, or wrap it with Backing.NOT_A_FILE.";

  private static final Chunk[] DROPPED = {};

  private final Origin origin;
  private final long size;
  private final boolean readOnly;
  private final boolean isFile;
  private final boolean allowsAtomics;
  private final Thread creator = Thread.currentThread();
  private volatile boolean usedByOtherThreads;
  private Chunk[] chunks;
  private List<Block> blocks = List.of();

  /** Takes over allocated or mapped blocks. */
  Storage(Origin origin, List<Block> blocks) {
    this(origin, blocks.stream().map(Block::buffer).toList(), origin == Origin.ALLOCATED);
    this.blocks = blocks;
  }

  Storage(Origin origin, List<ByteBuffer> buffers, boolean notAFile) {
    this.origin = origin;
    isFile =
        origin == Origin.MAPPED || (!notAFile && buffers.stream().anyMatch(FileFaults::isFile));
    chunks = new Chunk[buffers.size()];
    long end = 0;
    boolean anyReadOnly = false;
    for (int i = 0; i < chunks.length; i++) {
      chunks[i] = new Chunk(buffers.get(i), end, isFile);
      end = chunks[i].end();
      anyReadOnly |= buffers.get(i).isReadOnly();
    }
    size = end;
    readOnly = anyReadOnly;
    allowsAtomics = notAFile && !readOnly;
  }

  static IllegalStateException closedException() {
    return new IllegalStateException(
        "The region is closed. Use it before closing it or its domain, or make another.");
  }

  static FabricException fileException() {
    return new FabricException("The region cannot be accessed: " + FileFaults.EXPLANATION);
  }

  Origin origin() {
    return origin;
  }

  long size() {
    return size;
  }

  boolean isReadOnly() {
    return readOnly;
  }

  boolean isFile() {
    return isFile;
  }

  boolean allowsAtomics() {
    return allowsAtomics;
  }

  /** Notes the calling thread, before it checks that a region is open or closes one. */
  void noteThread() {
    if (Thread.currentThread() != creator && !usedByOtherThreads) {
      usedByOtherThreads = true;
    }
  }

  /**
   * Lets go of the memory, so that a closed region that is still referred to holds none. The next
   * {@link #settle} frees it.
   */
  void release() {
    Chunk[] dropped = chunks;
    chunks = DROPPED;
    for (Chunk chunk : dropped) {
      chunk.release();
    }
    for (Block block : blocks) {
      if (origin == Origin.MAPPED) {
        Allocator.discard(block); // Its accessors are counted.
      } else if (usedByOtherThreads) {
        Allocator.discardAfterAccessors(block);
      } else {
        Allocator.recycle(block); // One thread made all accesses and the close, so none raced.
      }
    }
    blocks = List.of();
  }

  /** Frees what has been released. Called without the lock. */
  void settle() {
    if (origin != Origin.WRAPPED) { // A pooled buffer is wrapped for each message.
      Allocator.settle();
    }
  }

  boolean isUnsettled() {
    return origin != Origin.WRAPPED && Allocator.isUnsettled();
  }

  /** Returns the buffer, if there is just one and a copy cannot fail in it. */
  @Nullable ByteBuffer only() {
    Chunk[] row = chunks;
    return row.length == 1 && !isFile ? row[0].buffer() : null;
  }

  /**
   * Throws an {@link InternalError} if a file has failed an access that was just made. The error
   * can come sooner, and C1's code may then skip its own handlers. So the access and this call
   * belong in a method that is too long for C1 to inline (35 bytes), and the handler in its caller.
   */
  void confirm() {
    if (isFile) {
      FileFaults.throwIfPending();
    }
  }

  /** Returns the exception for an access that a file has failed. Any other error is thrown on. */
  FabricException explain(InternalError error) {
    checkIsOfFile(error);
    return fileException();
  }

  private void checkIsOfFile(InternalError error) {
    if (!isFile) {
      throw error;
    }
  }

  Chunk chunkAt(long position) {
    Chunk[] row = chunks;
    return row.length == 1 ? row[0] : search(row, position);
  }

  private static Chunk search(Chunk[] row, long position) {
    if (row.length == 0) {
      throw closedException();
    }
    int low = 0;
    int high = row.length - 1;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (row[middle].end() <= position) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return row[low];
  }

  /** Reads a value of 1, 4 or 8 bytes into the low bits of the result. */
  long get(long position, int bytes) {
    Chunk chunk = chunkAt(position);
    int index = chunk.index(position);
    if (position + bytes <= chunk.end()) {
      long value =
          bytes == Long.BYTES
              ? Bytes.getLong(chunk.buffer(), index)
              : bytes == Integer.BYTES ? getInt(chunk.buffer(), index) : chunk.buffer().get(index);
      confirm();
      return value;
    }
    long value = 0;
    for (int i = 0; i < bytes; i++) {
      value |= (get(position + i, 1) & 0xff) << (8 * i);
    }
    return value;
  }

  private int getInt(ByteBuffer buffer, int index) {
    return isFile ? FileFaults.keepApart(Bytes.getInt(buffer, index)) : Bytes.getInt(buffer, index);
  }

  void put(long position, int bytes, long value) {
    Chunk chunk = chunkAt(position);
    int index = chunk.index(position);
    if (position + bytes > chunk.end()) {
      for (int i = 0; i < bytes; i++) {
        put(position + i, 1, value >>> (8 * i));
      }
    } else if (bytes == Long.BYTES) {
      Bytes.putLong(chunk.buffer(), index, value);
    } else if (bytes == Integer.BYTES) {
      Bytes.putInt(chunk.buffer(), index, (int) value);
    } else {
      chunk.buffer().put(index, (byte) value);
    }
    confirm();
  }

  /** Returns false if a file failed, with perhaps a part copied. So do its siblings. */
  boolean copyTo(long position, ByteBuffer to, int at, int length) {
    try {
      read(position, to, at, length);
      return true;
    } catch (InternalError e) {
      checkIsOfFile(e);
      return false;
    }
  }

  private void read(long position, ByteBuffer to, int at, int length) {
    for (int done = 0; done < length; ) {
      Chunk chunk = chunkAt(position + done);
      int part = chunk.fit(position + done, length - done);
      Bytes.copy(chunk.buffer(), chunk.index(position + done), to, at + done, part);
      done += part;
    }
    confirm();
  }

  boolean copyFrom(long position, ByteBuffer from, int at, int length) {
    try {
      write(position, from, at, length);
      return true;
    } catch (InternalError e) {
      checkIsOfFile(e);
      return false;
    }
  }

  private void write(long position, ByteBuffer from, int at, int length) {
    for (int done = 0; done < length; ) {
      Chunk chunk = chunkAt(position + done);
      int part = chunk.fit(position + done, length - done);
      Bytes.copy(from, at + done, chunk.buffer(), chunk.index(position + done), part);
      done += part;
    }
    confirm();
  }

  boolean copyTo(long position, byte[] to, int at, int length) {
    try {
      read(position, to, at, length);
      return true;
    } catch (InternalError e) {
      checkIsOfFile(e);
      return false;
    }
  }

  private void read(long position, byte[] to, int at, int length) {
    for (int done = 0; done < length; ) {
      Chunk chunk = chunkAt(position + done);
      int part = chunk.fit(position + done, length - done);
      Bytes.copy(chunk.buffer(), chunk.index(position + done), to, at + done, part);
      done += part;
    }
    confirm();
  }

  boolean copyFrom(long position, byte[] from, int at, int length) {
    try {
      write(position, from, at, length);
      return true;
    } catch (InternalError e) {
      checkIsOfFile(e);
      return false;
    }
  }

  private void write(long position, byte[] from, int at, int length) {
    for (int done = 0; done < length; ) {
      Chunk chunk = chunkAt(position + done);
      int part = chunk.fit(position + done, length - done);
      Bytes.copy(from, at + done, chunk.buffer(), chunk.index(position + done), part);
      done += part;
    }
    confirm();
  }
}
