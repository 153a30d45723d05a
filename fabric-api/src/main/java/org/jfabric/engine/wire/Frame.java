package org.jfabric.engine.wire;

import java.nio.ByteBuffer;
import org.jfabric.engine.memory.Bytes;

/**
 * The kinds of frames, and the word with which each starts. All fields are little-endian.
 *
 * <pre>
 * 0      1       2                         4                      8
 * | kind | flags | message credit returned | eager bytes returned |
 * </pre>
 *
 * A payload follows a frame's fields. With {@link #BULK} its 32-bit length stands there instead,
 * and the payload follows on the link's bulk path.
 */
public final class Frame {
  /** Changes with any change to frames or to the handshake. */
  public static final int WIRE_VERSION = 4;

  public static final int HEADER_BYTES = 8;

  /** The most that stands before a payload. */
  public static final int MAX_FIELD_BYTES = 64;

  public static final int EAGER = 1;
  public static final int OFFER = 2;
  public static final int PULL = 3;
  public static final int FRAGMENT = 4;
  public static final int ANSWER = 5;
  public static final int CREDIT = 6;

  /** The last frame, with no fields. The other side answers by closing the link. */
  public static final int GOODBYE = 7;

  public static final int READ = 8;
  public static final int WRITE = 9;
  public static final int ATOMIC = 10;
  public static final int FLUSH = 11;
  public static final int BUNDLE = 12;
  public static final int LEASE = 13;
  public static final int REVOKE = 14;
  public static final int RETURN = 15;
  public static final int READ_REPLY = 16;
  public static final int DELIVERED = 17;
  public static final int RETRACT = 18;
  public static final int REWIND = 19;
  public static final int STOP_READ = 20;
  public static final int STOP_WRITE = 21;
  public static final int RECEIPT = 22;

  public static final int TAGGED = 1;

  /** The frame has its optional field: data, or the end of a batched read. */
  public static final int EXTRA = 2;

  /** On an offer or a pull: the send completes only with {@link #DELIVERED}. */
  public static final int CONFIRM = 4;

  /** The last fragment; on a revocation, the region has closed. */
  public static final int LAST = 8;

  public static final int BULK = 16;

  /** The message is on the side channel. */
  public static final int SIDE = 32;

  private Frame() {}

  public static long header(int kind, int flags, long credit) {
    return kind | flags << 8 | credit << 16;
  }

  public static int kind(long header) {
    return (int) header & 0xff;
  }

  public static int flags(long header) {
    return (int) header >> 8 & 0xff;
  }

  /** Returns the messages in the low 16 bits, and the eager bytes above them. */
  public static long credit(long header) {
    return header >>> 16;
  }

  public static boolean has(int flags, int flag) {
    return (flags & flag) != 0;
  }

  /** Returns the length of a frame's fields, given that without the optional one. */
  static int withExtra(int fixedBytes, int flags) {
    return has(flags, EXTRA) ? fixedBytes + Long.BYTES : fixedBytes;
  }

  static void putExtra(ByteBuffer frame, int at, int flags, long value) {
    if (has(flags, EXTRA)) {
      Bytes.putLong(frame, at, value);
    }
  }

  static long extra(ByteBuffer frame, int at, int flags) {
    return has(flags, EXTRA) ? Bytes.getLong(frame, at) : 0;
  }

  public static void requireLength(int length, int least) {
    Protocol.require(length >= least, "a frame that is too short for its kind");
  }
}
