package org.jfabric.conformance.stage;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;

/** What this process holds, after a collection. */
public record Usage(long heapBytes, long directBytes, long descriptors, long threads) {
  private static final long MIB = 1 << 20;

  /** Descriptors and threads are counted first, since the collector would close leaked ones. */
  public static Usage now() {
    long descriptors =
        ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getOpenFileDescriptorCount();
    long threads = ManagementFactory.getThreadMXBean().getThreadCount();
    System.gc();
    return new Usage(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
        directNow(),
        descriptors,
        threads);
  }

  /** Returns the direct memory in use, without a collection. */
  public static long directNow() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }

  /** Waits until the process holds no more than this, plus some memory. */
  public void checkRegained(Side side, long slackMib) {
    side.until(
        () -> now().isWithin(this, slackMib * MIB),
        () -> "The process held " + this + " before, and now holds " + now());
  }

  private boolean isWithin(Usage before, long slackBytes) {
    return heapBytes + directBytes <= before.heapBytes + before.directBytes + slackBytes
        && descriptors <= before.descriptors + 4
        && threads <= before.threads + 4;
  }
}
