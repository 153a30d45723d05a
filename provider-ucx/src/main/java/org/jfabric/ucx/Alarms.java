package org.jfabric.ucx;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jfabric.spi.Threads;

/**
 * Runs short tasks after a delay, on a thread that ends when there are none. The JDK's own timer
 * never ends, and keeps the class loader of whoever used it first. Any thread may call it.
 */
final class Alarms {
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, task -> Threads.daemon("jfabric-ucx-alarm", task));

  static {
    TIMER.setKeepAliveTime(1, TimeUnit.SECONDS);
    TIMER.allowCoreThreadTimeOut(true);
  }

  private Alarms() {}

  static void set(long millis, Runnable task) {
    Future<?> unused = TIMER.schedule(task, millis, TimeUnit.MILLISECONDS);
  }
}
