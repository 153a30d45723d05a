package org.jfabric.engine.log;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** The log, for threads that must go on even when it fails, as it does with no descriptor left. */
public final class Log {
  private static final Logger LOG = System.getLogger("org.jfabric");

  private Log() {}

  public static void write(Level level, String message) {
    write(level, message, null);
  }

  public static void write(Level level, String message, @Nullable Throwable cause) {
    try {
      LOG.log(level, message, cause);
    } catch (RuntimeException | Error e) {
      print(message, cause);
    }
  }

  private static void print(String message, @Nullable Throwable cause) {
    try {
      System.err.println("jfabric: " + message + (cause == null ? "" : " " + cause));
    } catch (RuntimeException | Error e) { // With no heap left, nothing can be said.
    }
  }
}
