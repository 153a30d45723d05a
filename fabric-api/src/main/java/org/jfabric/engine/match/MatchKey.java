package org.jfabric.engine.match;

/** A source, whether the message is on the side channel and whether it is tagged, as one number. */
public final class MatchKey {
  /** The number of the source that stands for all. Peers have positive ones. */
  public static final long ANY_SOURCE = 0;

  private MatchKey() {}

  public static long of(long source, boolean tagged) {
    return source << 2 | (tagged ? 1 : 0);
  }

  public static long onSideChannel(long key) {
    return key | 2;
  }

  public static boolean isOnSideChannel(long key) {
    return (key & 2) != 0;
  }

  public static boolean isTagged(long key) {
    return (key & 1) != 0;
  }

  static long withAnySource(long key) {
    return key & 3;
  }

  static boolean hasAnySource(long key) {
    return key >> 2 == ANY_SOURCE;
  }

  /** Returns whether a receive takes a message. */
  public static boolean matches(
      long receiveKey, long receiveTag, long ignoreMask, long messageKey, long messageTag) {
    return (receiveKey == messageKey || receiveKey == withAnySource(messageKey))
        && ((receiveTag ^ messageTag) & ~ignoreMask) == 0;
  }
}
