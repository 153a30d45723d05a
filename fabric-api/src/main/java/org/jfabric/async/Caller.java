package org.jfabric.async;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * What one view of an endpoint has set.
 *
 * @param executor where its callbacks run; null for the shared threads
 */
record Caller(Duration patience, @Nullable Executor executor) {
  @CanIgnoreReturnValue
  <P extends Pending<?>> P adopt(P future) {
    future.executor = executor;
    return future;
  }
}
