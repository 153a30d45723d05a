package org.jfabric.engine.memory;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jfabric.api.Access;
import org.jfabric.api.Backing;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.engine.offheap.Allocator;
import org.jfabric.engine.progress.DomainLock;
import org.jspecify.annotations.Nullable;

/** Makes a domain's regions and takes their memory back. Slow work is done outside the lock. */
public final class Regions {
  private static final long MAX_BYTES = 1L << 42;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final DomainLock lock;
  private final KeyTable keys = new KeyTable(RANDOM.nextLong());
  private final Consumer<Region> onRecall;

  /** A thread that exists already: to free memory, and for when no other can be started. */
  private final Executor lastResort;

  private boolean closed;

  /**
   * The listener hears, under the lock, of a region that peers hold, when it closes or gets a
   * counter.
   */
  public Regions(DomainLock lock, Consumer<Region> onRecall, Executor lastResort) {
    this.lastResort = lastResort;
    this.lock = lock;
    this.onRecall = onRecall;
    Allocator.prepare();
  }

  DomainLock lock() {
    return lock;
  }

  void recall(Region region) {
    onRecall.accept(region);
  }

  Executor lastResort() {
    return lastResort;
  }

  public KeyTable keys() {
    return keys;
  }

  public Region allocate(long size, Access... rights) {
    checkSize(size);
    try {
      if (size > Chunk.MAX_BYTES) {
        Allocator.makeRoom(size); // Finding out part by part would first take all that there is.
      }
      return open(
          new Storage(
              Storage.Origin.ALLOCATED,
              Chunk.blocks(size, (at, bytes) -> Allocator.allocate(bytes))),
          rights);
    } catch (IOException e) {
      throw new FabricException("A region cannot be allocated: " + e.getMessage() + ".");
    }
  }

  public Region map(
      Path file, FileChannel.MapMode mode, long position, long size, Access... rights) {
    checkSize(size);
    return open(
        new Storage(Storage.Origin.MAPPED, MappedFiles.map(file, mode, position, size)), rights);
  }

  public Region wrap(List<ByteBuffer> buffers, Backing backing, Access... rights) {
    checkArgument(!buffers.isEmpty(), "There is no buffer to wrap. Give at least one.");
    List<ByteBuffer> slices = new ArrayList<>();
    for (ByteBuffer buffer : buffers) {
      checkArgument(
          buffer.isDirect(),
          "A heap buffer cannot be wrapped, because the collector moves it. Use"
              + " ByteBuffer.allocateDirect, or allocate a region and put the bytes in it.");
      slices.add(buffer.slice());
    }
    return open(new Storage(Storage.Origin.WRAPPED, slices, backing == Backing.NOT_A_FILE), rights);
  }

  /** Returns the region if it is this domain's and holds the range. Needs no lock. */
  public Region own(MemoryRegion region, long offset, long length) {
    if (!(region instanceof Region own) || own.owner() != this) {
      throw new IllegalArgumentException(
          "The region ("
              + region
              + ") is not this domain's. Make it with the endpoint's own domain.");
    }
    own.checkRange(offset, length);
    return own;
  }

  /** Closes every region. Called under the lock. */
  public void close() {
    closed = true;
    keys.closeAll();
    Allocator.freeAllUnused();
  }

  Region create(Storage storage, @Nullable Region parent, long base, long size, Access... rights) {
    int bits = 0;
    for (Access right : rights) {
      checkArgument(
          right == Access.REMOTE_READ || !storage.isReadOnly(),
          "Read-only memory cannot have %s. Drop that right, or map or wrap it as writable.",
          right);
      checkArgument(right != Access.REMOTE_ATOMIC || storage.allowsAtomics(), Storage.NO_ATOMICS);
      bits |= Region.bit(right);
    }
    return new Region(this, storage, parent, base, size, bits, RANDOM.nextLong());
  }

  private Region open(Storage storage, Access... rights) {
    try {
      Region region = create(storage, null, 0, storage.size(), rights);
      lock.run(
          () -> {
            checkState(!closed, "The domain is closed. Open another one.");
            keys.add(region);
          });
      return region;
    } catch (RuntimeException | Error e) {
      storage.release();
      storage.settle();
      throw e;
    }
  }

  private static void checkSize(long size) {
    checkArgument(
        size >= 0 && size <= MAX_BYTES,
        "A region cannot have %s bytes. Give a size from 0 to 4 TiB.",
        size);
  }
}
