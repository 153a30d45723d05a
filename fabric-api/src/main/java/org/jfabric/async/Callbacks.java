package org.jfabric.async;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * The threads on which users' code runs. They grow in number, so that a slow callback holds up no
 * other.
 */
final class Callbacks {
  private static final Executor POOL =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("jfabric-callback-%d").build());

  private Callbacks() {}

  static void run(Runnable task) {
    try {
      POOL.execute(task);
    } catch (OutOfMemoryError noThread) {
      task.run();
    }
  }
}
