package org.jfabric.engine.wire;

import java.io.Serial;

/** A peer sent something that the protocol forbids. That peer alone is dropped. */
public final class Violation extends RuntimeException {
  @Serial private static final long serialVersionUID = 1;

  public Violation(String what) {
    super(what);
  }

  /** Throws unless the condition holds. {@code what} finishes the sentence "It sent ...". */
  public static void unless(boolean condition, String what) {
    if (!condition) {
      throw new Violation(what);
    }
  }
}
