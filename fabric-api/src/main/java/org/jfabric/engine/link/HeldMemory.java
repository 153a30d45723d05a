package org.jfabric.engine.link;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Region;
import org.jfabric.engine.offheap.Allocator;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.Op;
import org.jfabric.spi.BulkPath;
import org.jspecify.annotations.Nullable;

/**
 * The memory of the one bulk payload that is under way in one direction of a link: an operation's,
 * a region's that the peer accesses, or scratch. It stays alive until the link lets go.
 */
final class HeldMemory {
  private final OpenTransport transport;
  private final ScratchPool pool;
  private final Completer completer;
  private @Nullable Region region;
  private @Nullable Op owner;
  private ScratchPool.@Nullable Slab slab;

  /** Stands in for a slab while direct memory has run out. */
  private @Nullable ByteBuffer onHeap;

  private long offset;
  private int length;
  private boolean isOfDevice;

  /** Has a provider go on with other memory, and returns whether it does. */
  interface Redirect {
    boolean to(BulkPath.Registration memory, int offset) throws IOException;
  }

  HeldMemory(OpenTransport transport, Completer completer) {
    this.transport = transport;
    this.completer = completer;
    pool = transport.scratch();
  }

  boolean isHeld() {
    return region != null || scratch() != null;
  }

  /** Holds a range of a region for an operation, or with none for the peer. */
  void hold(Region held, long at, int bytes, @Nullable Op op) {
    region = held;
    offset = at;
    length = bytes;
    owner = op;
    if (op == null) {
      held.pinForPeer();
    } else {
      op.lend();
    }
  }

  @Nullable Op owner() {
    return owner;
  }

  boolean holdsForPeer(Region other) {
    return region == other && owner == null;
  }

  /** Holds scratch, and returns its registration; it starts at {@link #scratchOffset}. */
  BulkPath.Registration holdScratch(BulkPath path, int bytes) throws IOException {
    BulkPath.Registration scratch = takeScratch(path, bytes);
    if (scratch == null && (pool.addInEmergency() || pool.isShort())) {
      scratch = takeScratch(path, bytes);
    }
    if (scratch == null) {
      throw new IOException(
          "there is no direct memory for a payload that the provider can register. Raise"
              + " -XX:MaxDirectMemorySize, or the limit on locked memory (ulimit -l)");
    }
    return scratch;
  }

  private BulkPath.@Nullable Registration takeScratch(BulkPath path, int bytes) throws IOException {
    for (int i = 0; i < pool.slabs().size(); i++) {
      ScratchPool.Slab next = pool.slabs().get(i);
      BulkPath.Registration registration =
          next.hasRoom(bytes) ? transport.registration(next.memory(), path) : null;
      if (registration != null) {
        offset = pool.cut(next, bytes);
        slab = next;
        return registration;
      }
    }
    pool.order();
    return pool.isShort() ? takeHeap(path, bytes) : null;
  }

  private BulkPath.@Nullable Registration takeHeap(BulkPath path, int bytes) throws IOException {
    ByteBuffer memory;
    try {
      memory = ByteBuffer.allocate(bytes);
    } catch (OutOfMemoryError e) {
      return null;
    }
    BulkPath.Registration registration = path.registerHeap(memory.duplicate());
    if (registration != null) {
      offset = 0;
      onHeap = memory;
    }
    return registration;
  }

  @Nullable ByteBuffer scratch() {
    return slab == null ? onHeap : slab.memory().buffer();
  }

  int scratchOffset() {
    return (int) offset;
  }

  /** Puts a copy in place of an operation's memory, if the link has that and can be redirected. */
  void replaceWithScratch(Op op, BulkPath path, Redirect redirect) throws IOException {
    long start = offset;
    BulkPath.Registration copy = owner != op || isOfDevice ? null : takeScratch(path, length);
    if (copy == null) {
      return;
    }
    ByteBuffer memory = requireNonNull(scratch());
    if (!requireNonNull(region).copyTo(start, memory, scratchOffset(), length)) {
      Allocator.zero(memory, scratchOffset(), length); // It holds bytes of other payloads.
    }
    if (redirect.to(copy, scratchOffset())) {
      releaseRegion();
    } else {
      isOfDevice = true;
      releaseScratch();
    }
  }

  /** The link is done with the region, so an operation that waited only for that completes. */
  void releaseRegion() {
    Region held = region;
    Op op = owner;
    region = null;
    owner = null;
    isOfDevice = false;
    if (op != null) {
      completer.takeBack(op);
    } else if (held != null) {
      held.unpinForPeer();
    }
  }

  void releaseScratch() {
    if (slab != null) {
      pool.giveBack(slab);
      slab = null;
    }
    onHeap = null;
  }

  /** For a link that has closed. An operation that it held fails with its peer. */
  void abandon() {
    if (owner == null) {
      releaseRegion();
    }
    region = null;
    owner = null;
    releaseScratch();
  }
}
