package org.jfabric.spi;

import java.security.AccessController;
import java.security.PrivilegedAction;

/** Makes the threads of the engine and of providers. Any thread may call it. */
public final class Threads {
  /** From this release on, a thread does not inherit an access control context. */
  private static final int WITHOUT_ACCESS_CONTROL = 24;

  private Threads() {}

  /**
   * Returns a daemon thread that is not started, and that keeps no class loader of the caller's. A
   * plain thread inherits a context class loader, thread locals, and the loaders of all code on the
   * caller's stack, so a plugin that happened to start it could not be unloaded.
   */
  @SuppressWarnings("removal")
  public static Thread daemon(String name, Runnable task) {
    PrivilegedAction<Thread> make =
        () -> new Thread(null, task, name, /* stackSize= */ 0, /* inheritThreadLocals= */ false);
    Thread thread =
        Runtime.version().feature() < WITHOUT_ACCESS_CONTROL
            ? AccessController.doPrivileged(make)
            : make.run();
    thread.setContextClassLoader(Threads.class.getClassLoader());
    thread.setDaemon(true);
    return thread;
  }
}
