package org.jfabric.engine.connect;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.lang.System.Logger.Level;
import org.jfabric.api.FabricException;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.log.Log;
import org.jspecify.annotations.Nullable;

/** Closing where a failure to close must not stop the rest of a teardown. */
public final class Closing {

  private Closing() {}

  public static void quietly(@Nullable AutoCloseable resource) {
    try {
      if (resource != null) {
        // A channel whose close throws counts as closed, and stays open for ever.
        Heap.await(Heap.CALL_PATIENCE_NANOS);
        resource.close();
      }
    } catch (Throwable e) {
      Log.write(Level.WARNING, "Something could not be closed, and may have leaked.", e);
    }
  }

  public static FabricException noThread(OutOfMemoryError cause) {
    return new FabricException(
        "A thread cannot be started ("
            + cause.getMessage()
            + "). Close other domains, or raise the limit on processes (ulimit -u).",
        cause);
  }

  /** Returns an exception as the middle of a sentence. */
  public static String describe(Throwable cause) {
    String message = cause.getMessage();
    return cause instanceof IOException && message != null
        ? CharMatcher.is('.').trimTrailingFrom(message)
        : cause.toString();
  }
}
