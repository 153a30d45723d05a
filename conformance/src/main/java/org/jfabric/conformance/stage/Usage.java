package org.jfabric.conformance.stage;

import static com.google.common.base.Preconditions.checkState;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What this process holds, after a collection. The last two are resident memory. */
public record Usage(
    long heapBytes,
    long directBytes,
    long descriptors,
    long threads,
    long sharedBytes,
    long privateBytes) {
  private static final long MIB = 1 << 20;

  /** A link's rings and segments are touched only as traffic reaches them. */
  private static final long SHARED_SLACK_BYTES = 8 * MIB;

  /** Descriptors and threads are counted first, since the collector would close leaked ones. */
  public static Usage now() {
    long descriptors =
        ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getOpenFileDescriptorCount();
    long threads = ManagementFactory.getThreadMXBean().getThreadCount();
    long shared = resident("RssShmem");
    collect();
    return new Usage(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
        directNow(),
        descriptors,
        threads,
        shared,
        resident("RssAnon"));
  }

  /** Direct buffers are freed by another thread, after the collection. */
  private static void collect() {
    System.gc();
    long direct;
    do {
      direct = directNow();
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
    } while (directNow() < direct);
  }

  /** Returns the direct memory in use, without a collection. */
  public static long directNow() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }

  /** Returns the processor time of this thread and of the engine's and the provider's. */
  public static long cpuNanos() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(
            thread -> thread == Thread.currentThread() || thread.getName().startsWith("jfabric"))
        .mapToLong(
            thread ->
                Math.max(0, ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId())))
        .sum();
  }

  private static long resident(String kind) {
    try {
      Matcher line =
          Pattern.compile(kind + ":\\s*(\\d+) kB")
              .matcher(Files.readString(Path.of("/proc/self/status")));
      checkState(line.find(), "The kernel does not report %s.", kind);
      return Long.parseLong(line.group(1)) << 10;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits until the process holds no more than this, plus some memory. */
  public void checkRegained(Side side, long slackMib) {
    side.until(
        () -> now().isWithin(this, slackMib),
        () -> "The process held " + this + " before, and now holds " + now());
  }

  /** Checks that the heap and the direct memory have grown by no more than this. */
  public void checkMemory(long growthMib) {
    Usage now = now();
    assertTrue(
        now.heapBytes + now.directBytes <= heapBytes + directBytes + growthMib * MIB,
        "The process held " + this + " before, and now holds " + now);
  }

  /** Private memory is left out: the heap's pages and the JIT's move it. */
  public boolean isWithin(Usage before, long slackMib) {
    return heapBytes + directBytes <= before.heapBytes + before.directBytes + slackMib * MIB
        && sharedBytes <= before.sharedBytes + SHARED_SLACK_BYTES
        && descriptors <= before.descriptors + 4
        && threads <= before.threads + 4;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%.1f MiB of heap, %.1f direct, %.1f shared and %.1f private, %d descriptors and %d"
            + " threads",
        (double) heapBytes / MIB,
        (double) directBytes / MIB,
        (double) sharedBytes / MIB,
        (double) privateBytes / MIB,
        descriptors,
        threads);
  }
}
