package org.jfabric.callback;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.Executor;

/** The threads on which users' code runs, and others for work that must not wait for that. */
public final class Callbacks {
  /** Callbacks often block, so there are more of them than cores. */
  public static final int THREADS = Math.max(64, 2 * Runtime.getRuntime().availableProcessors());

  private static final Pool USERS = new Pool("jfabric-callback", THREADS);
  private static final Pool CHORES = new Pool("jfabric-chore", 16);

  private Callbacks() {}

  /**
   * Runs users' code, here if the system gives no thread. Returns whether it starts without waiting
   * for other callbacks.
   */
  @CanIgnoreReturnValue
  public static boolean run(Runnable task) {
    return USERS.run(task, Runnable::run);
  }

  /** Runs the library's own code, which may block for a bounded time. */
  public static void runChore(Runnable task, Executor lastResort) {
    CHORES.run(task, lastResort);
  }

  /** Returns whether this is one of the threads that all callbacks share. */
  public static boolean isSharedThread() {
    return USERS.ownsThisThread();
  }
}
