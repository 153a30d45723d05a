package org.jfabric.engine.wire;

/**
 * The check of what a peer sends. It is not in {@link Violation}, since HotSpot inlines no method
 * of an exception.
 */
public final class Protocol {
  private Protocol() {}

  public static void require(boolean holds, String otherwiseSent) {
    if (!holds) {
      throw new Violation(otherwiseSent);
    }
  }
}
