package org.jfabric.engine.wire;

import java.io.Serial;

/** A peer sent something that the protocol forbids. That peer alone is dropped. */
public final class Violation extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public Violation(String what) {
    super(what);
  }
}
