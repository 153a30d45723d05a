package org.jfabric.async;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;

/**
 * The tag of a request or a reply, both of which go on the side channel with the call's number as
 * their data. A reply that is no success has its cause as text.
 *
 * <pre>
 *           0                               32                             62       63
 * request   | CRC-32C of the service's name | milliseconds to the deadline | cancel | 0 |
 * reply     | outcome                       | spare                                 | 1 |
 * </pre>
 */
final class CallTag {
  static final long REQUEST = 0;

  /** An empty request that says that the call of this number has been cancelled. */
  static final long CANCEL = 1L << 62;

  static final long SUCCESS = 1L << 63;
  static final long HANDLER_FAILED = SUCCESS | 1;
  static final long NOT_SERVED = SUCCESS | 2;
  static final long REPLY_DROPPED = SUCCESS | 3;

  /** With this mask, {@link #REQUEST} matches all requests, and {@link #SUCCESS} all replies. */
  static final long ALL_OF_A_KIND = Long.MAX_VALUE;

  private static final long MOST_MILLIS = (1 << 30) - 1;

  private CallTag() {}

  static int serviceOf(String name) {
    CRC32C sum = new CRC32C();
    sum.update(name.getBytes(UTF_8));
    return (int) sum.getValue();
  }

  static long request(String name, long nanos) {
    long millis = Math.min(TimeUnit.NANOSECONDS.toMillis(nanos) + 1, MOST_MILLIS);
    return millis << 32 | Integer.toUnsignedLong(serviceOf(name));
  }

  static int serviceOf(long request) {
    return (int) request;
  }

  /** The longest time that fits, 12 days, stands for any longer one too. */
  static long nanosOf(long request) {
    long millis = request >>> 32 & MOST_MILLIS;
    return millis == MOST_MILLIS ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(millis);
  }
}
