package org.jfabric.conformance.stage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import org.jfabric.api.Access;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Pieces;

/** A region between guard bytes, whose memory can still be checked after it has been taken back. */
public final class GuardedBuffer {
  private static final int GUARD_BYTES = 256;
  private static final int GUARD_SEED = -1001;
  private static final int POISON_SEED = -2002;

  private final ByteBuffer memory;
  private final int size;
  private final MemoryRegion region;
  private boolean poisoned;

  public GuardedBuffer(Node node, int size, Access... rights) {
    this(node, memoryFor(size), size, rights);
  }

  /** Uses memory that {@link #memoryFor} has made for this size or a larger one. */
  public GuardedBuffer(Node node, ByteBuffer memory, int size, Access... rights) {
    this.memory = memory;
    this.size = size;
    Patterns.fill(memory, 0, GUARD_BYTES, GUARD_SEED);
    Patterns.fill(memory, GUARD_BYTES + size, GUARD_BYTES, GUARD_SEED);
    region = node.domain.wrap(bytes(), rights);
  }

  public static GuardedBuffer filled(Node node, int size, long seed, Access... rights) {
    GuardedBuffer buffer = new GuardedBuffer(node, size, rights);
    Patterns.fill(buffer.bytes(), 0, size, seed);
    return buffer;
  }

  public static ByteBuffer memoryFor(int size) {
    return ByteBuffer.allocateDirect(size + 2 * GUARD_BYTES);
  }

  public MemoryRegion region() {
    return region;
  }

  public ByteBuffer bytes() {
    return memory.slice(GUARD_BYTES, size);
  }

  /** Returns all of it as two pieces, which lie in a remote region from an offset on. */
  public Pieces pieces(int cut, long remoteOffset) {
    return new Pieces()
        .add(region, 0, cut, remoteOffset)
        .add(region, cut, (long) size - cut, remoteOffset + cut);
  }

  /** Returns all of it as two pieces of a message. */
  public Pieces pieces(int cut) {
    return new Pieces().add(region, 0, cut).add(region, cut, (long) size - cut);
  }

  /** Returns whether a message of this pattern has begun to arrive. */
  public boolean startsWith(long seed) {
    return Patterns.mismatch(bytes(), 0, Math.min(size, 64), seed) < 0;
  }

  public boolean holds(long seed) {
    return Patterns.mismatch(bytes(), 0, size, seed) < 0;
  }

  /** Overwrites the memory as its owner may, and checks that no operation holds the region. */
  public void takeBack() {
    Patterns.fill(bytes(), 0, size, POISON_SEED);
    poisoned = true;
    region.close();
    assertTrue(region.released().isDone(), "An operation that has ended still holds its region");
  }

  /** Checks the guards, and all of the memory if it has been taken back. */
  public void checkUntouched() {
    assertEquals(
        -1,
        Patterns.mismatch(memory, 0, GUARD_BYTES, GUARD_SEED),
        "The first guard byte that changed ahead of a buffer");
    assertEquals(
        -1,
        Patterns.mismatch(memory, GUARD_BYTES + size, GUARD_BYTES, GUARD_SEED),
        "The first guard byte that changed behind a buffer");
    if (poisoned) {
      assertEquals(
          -1,
          Patterns.mismatch(bytes(), 0, size, POISON_SEED),
          "The first byte that was written after its operation had ended");
    }
  }
}
