package org.jfabric.spi;

import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Bounds file mappings that are no longer used. Only the collector unmaps a buffer, a program that
 * makes no garbage never collects, and a process that runs out of mappings (65,530 on Linux) dies.
 * Any thread may call it.
 */
public final class DeadMappings {
  private static final int COLLECT_EVERY = 4096;
  private static final Cleaner CLEANER = Cleaner.create();
  private static final AtomicInteger UNCOLLECTED = new AtomicInteger();

  private DeadMappings() {}

  /** Notes a mapping that its user is about to drop. Any thread may call it. */
  public static void retire(ByteBuffer mapping) {
    CLEANER.register(mapping, UNCOLLECTED::decrementAndGet);
    if (UNCOLLECTED.incrementAndGet() % COLLECT_EVERY == 0) {
      System.gc();
    }
  }
}
