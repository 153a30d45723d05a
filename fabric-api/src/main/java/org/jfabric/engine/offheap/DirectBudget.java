package org.jfabric.engine.offheap;

import java.util.concurrent.locks.LockSupport;
import org.jfabric.format.DirectMemory;

/**
 * Keeps the process's direct memory within {@code -XX:MaxDirectMemorySize}. The JVM does not count
 * arenas, and before it refuses a buffer it collects and then sleeps for half a second. Any thread
 * may call it.
 */
final class DirectBudget {
  private static final long MOST_SPARED_BYTES = 1 << 20;
  private static final long COLLECT_AGAIN_NANOS = 10_000_000_000L;
  private static final int LOOKS_AFTER_COLLECTION = 50;
  private static final long LOOK_AGAIN_NANOS = 1_000_000;

  private final boolean jvmCountsOurs;
  private final long limit = DirectMemory.LIMIT;

  /** Left to the JDK, which needs direct buffers of its own for every socket and file. */
  private final long spared = Math.min(MOST_SPARED_BYTES, limit / 32);

  private long ours;
  private long mayCollectAt = System.nanoTime();

  DirectBudget(boolean jvmCountsOurs) {
    this.jvmCountsOurs = jvmCountsOurs;
  }

  synchronized void charge(long bytes) throws Shortage {
    checkRoom(bytes);
    ours += bytes;
  }

  synchronized void refund(long bytes) {
    ours -= bytes;
  }

  synchronized boolean hasRoom(long bytes) {
    return ours + others() + bytes <= limit - spared;
  }

  synchronized void checkRoom(long bytes) throws Shortage {
    if (!hasRoom(bytes)) {
      throw new Shortage(
          "there is not enough direct memory for "
              + bytes
              + " bytes: of "
              + limit
              + ", JFabric holds "
              + ours
              + " and the rest of the program "
              + others()
              + ". Close regions or links, or raise -XX:MaxDirectMemorySize");
    }
  }

  private long others() {
    return Math.max(0, BufferPools.DIRECT.getTotalCapacity() - (jvmCountsOurs ? ours : 0));
  }

  /**
   * Does what {@code allocateDirect} would if the program's own buffers are in the way, since they
   * may be garbage. None of JFabric's memory needs it, and one that did not help is not soon
   * repeated.
   */
  void collectOthersIfInTheWay(long bytes) {
    if (!beginCollection(bytes)) {
      return;
    }
    System.gc();
    // Another thread frees what the collection has found.
    for (int looks = 0; looks < LOOKS_AFTER_COLLECTION && !hasRoom(bytes); looks++) {
      LockSupport.parkNanos(this, LOOK_AGAIN_NANOS);
    }
    synchronized (this) {
      if (hasRoom(bytes)) {
        mayCollectAt = System.nanoTime();
      }
    }
  }

  private synchronized boolean beginCollection(long bytes) {
    long now = System.nanoTime();
    if (now - mayCollectAt < 0
        || hasRoom(bytes)
        || others() <= spared
        || ours + bytes > limit - 2 * spared) {
      return false;
    }
    mayCollectAt = now + COLLECT_AGAIN_NANOS;
    return true;
  }
}
