package org.jfabric.engine.connect;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Closing where a failure to close must not stop the rest of a teardown. */
public final class Closing {
  private static final Logger LOG = System.getLogger("org.jfabric");

  private Closing() {}

  public static void quietly(@Nullable AutoCloseable resource) {
    try {
      if (resource != null) {
        resource.close();
      }
    } catch (Exception | Error e) {
      LOG.log(Level.WARNING, "Something could not be closed, and may have leaked.", e);
    }
  }

  /** Returns an exception as the middle of a sentence. */
  public static String describe(Throwable cause) {
    String message = cause.getMessage();
    return cause instanceof IOException && message != null
        ? CharMatcher.is('.').trimTrailingFrom(message)
        : cause.toString();
  }
}
