package org.jfabric.spi;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Bounds file mappings that are no longer used. Only the collector unmaps a buffer, a program that
 * makes no garbage never collects, and a process that runs out of mappings (65,530 on Linux) dies.
 * Any thread may call it.
 */
public final class DeadMappings {
  private static final int COLLECT_EVERY = 4096;
  private static final long LOOK_EVERY_NANOS = 100_000;
  private static final Cleaner CLEANER = Cleaner.create();
  private static final AtomicInteger UNCOLLECTED = new AtomicInteger();

  private DeadMappings() {}

  /** Notes a mapping that its user is about to drop. Any thread may call it. */
  public static void retire(ByteBuffer mapping) {
    CLEANER.register(mapping, UNCOLLECTED::decrementAndGet);
    if (UNCOLLECTED.incrementAndGet() % COLLECT_EVERY == 0) {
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
