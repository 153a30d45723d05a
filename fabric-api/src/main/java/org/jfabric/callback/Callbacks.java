package org.jfabric.callback;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/**
 * The threads on which users' code runs. They grow in number, so that a slow callback holds up no
 * other.
 */
public final class Callbacks {
  private static final Executor POOL =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("jfabric-callback-%d").build());

  private Callbacks() {}

  /** Runs the task on a thread of its own, or here if none can be started. */
  public static void run(Runnable task) {
    run(task, Runnable::run);
  }

  /** For a caller on whose thread users' code must never run. */
  public static void run(Runnable task, Executor lastResort) {
    try {
      POOL.execute(task);
    } catch (OutOfMemoryError noThread) {
      lastResort.execute(task);
    }
  }
}
