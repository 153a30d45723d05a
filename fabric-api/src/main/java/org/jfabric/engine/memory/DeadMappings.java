package org.jfabric.engine.memory;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Bounds file mappings that are no longer used. Only the collector unmaps a buffer, a program that
 * makes no garbage never collects, and a process that runs out of mappings (65,530 on Linux) dies.
 * Any thread may call it.
 */
public final class DeadMappings {
  private static final int COLLECT_EVERY = 4096;
  private static final long LOOK_EVERY_NANOS = 100_000;
  private static final Set<Reference<ByteBuffer>> UNCOLLECTED = ConcurrentHashMap.newKeySet();
  private static final ReferenceQueue<ByteBuffer> COLLECTED = new ReferenceQueue<>();

  /** The fewest since the last collection. Those may still be referred to, so they do not count. */
  private static int fewest;

  private DeadMappings() {}

  /** Counts a mapping that its user is about to drop. It may be called under a domain's lock. */
  public static void retire(ByteBuffer mapping) {
    UNCOLLECTED.add(new WeakReference<>(mapping, COLLECTED));
  }

  /**
   * Runs the collector if many mappings have piled up. Call it before making a mapping, and never
   * under a domain's lock. Other callers wait meanwhile, so that they cannot outrun it.
   */
  public static synchronized void collectIfDue() {
    for (Reference<?> gone = COLLECTED.poll(); gone != null; gone = COLLECTED.poll()) {
      UNCOLLECTED.remove(gone);
    }
    int count = UNCOLLECTED.size();
    fewest = Math.min(fewest, count);
    if (count - fewest >= COLLECT_EVERY) {
      fewest = count;
      collect();
    }
  }

  /** Another thread unmaps what a collection finds, and the caller must not run away from it. */
  private static void collect() {
    ReferenceQueue<Object> handled = new ReferenceQueue<>();
    Reference<Object> mark = new WeakReference<>(new Object(), handled);
    System.gc();
    while (mark.refersTo(null) && handled.poll() == null) {
      LockSupport.parkNanos(LOOK_EVERY_NANOS);
    }
  }
}
