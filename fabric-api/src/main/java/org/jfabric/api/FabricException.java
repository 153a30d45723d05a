package org.jfabric.api;

import java.io.Serial;

/**
 * The environment does not allow what was asked: a port is taken, a provider is unusable, memory
 * has run out. The message names the cause and the remedy.
 */
public final class FabricException extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public FabricException(String message) {
    super(message);
  }

  public FabricException(String message, Throwable cause) {
    super(message, cause);
  }
}
