package org.jfabric.job;

import java.io.Serial;

/** A job cannot form or go on. The message names the cause, and the rank if there is one. */
public final class JobException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  JobException(String message) {
    super(message);
  }

  JobException(String message, Throwable cause) {
    super(message, cause);
  }
}
