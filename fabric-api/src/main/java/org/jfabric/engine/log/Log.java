package org.jfabric.engine.log;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** The log, for threads that must go on even when it fails, as it does with no descriptor left. */
public final class Log {
  /** Held here, since one that nobody holds loses its handlers. */
  private static volatile @Nullable Logger logger;

  private Log() {}

  public static void write(Level level, String message) {
    write(level, message, null);
  }

  public static void write(Level level, String message, @Nullable Throwable cause) {
    try {
      Logger found = logger;
      if (found == null) { // Not in the initializer, whose failure would be for ever.
        found = System.getLogger("org.jfabric");
        logger = found;
      }
      found.log(level, message, cause);
    } catch (Throwable e) {
      print(message, cause);
    }
  }

  private static void print(String message, @Nullable Throwable cause) {
    try {
      System.err.println("jfabric: " + message + (cause == null ? "" : " " + cause));
    } catch (Throwable e) { // With no heap left, nothing can be said.
    }
  }
}
