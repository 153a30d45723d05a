package org.jfabric.async;

import java.io.Serial;
import org.jfabric.api.Status;

/** An operation completed with an error. The message names the cause. */
public final class OperationException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  private final Status status;

  OperationException(Status status, String message) {
    super(message);
    this.status = status;
  }

  /** Returns how it ended, which is never {@link Status#OK}. */
  public Status status() {
    return status;
  }
}
