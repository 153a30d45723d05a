package org.jfabric.engine.wire;

/**
 * The layout of frames, little-endian. Every frame starts with one word, on which credit rides:
 *
 * <pre>
 * 0      1       2                    4                      8
 * | kind | flags | envelopes returned | eager bytes returned |
 * </pre>
 *
 * A handle names an operation at the side that posted it. Where a frame has a bulk length other
 * than 0, its payload follows on the link's bulk path instead of inside it.
 */
public final class Frame {
  /** Changes with any change to frames or to the handshake. */
  public static final int WIRE_VERSION = 2;

  public static final int HEADER_BYTES = 8;

  /** The most that stands before a payload. */
  public static final int MAX_HEADER_BYTES = 64;

  /** A whole message: {@code 8: tag, [16: data], payload}. */
  public static final int MESSAGE = 1;

  /** A message without its payload: {@code 8: tag, 16: data, 24: length, 32: handle}. */
  public static final int OFFER = 2;

  /** Asks for a matched offer's payload: {@code 8: handle, 12: reply handle, 16: length}. */
  public static final int PULL = 3;

  /** A piece for a pull or a read: {@code 8: handle, 12: bulk length, 16: payload}. */
  public static final int PIECE = 4;

  /** Ends a request or confirms a delivery: {@code 8: handle, 12: status, 16: old value}. */
  public static final int ACK = 5;

  /** Credit alone: {@code 8: notifications returned}. */
  public static final int CREDIT = 6;

  /** The last frame. The other side answers by closing the link. */
  public static final int GOODBYE = 7;

  /** {@code 8: handle, 16: key, 40: offset, 48: length, [56: end of the batch]}. */
  public static final int READ = 8;

  /**
   * One piece of a write: {@code 8: handle, 12: bulk length, 16: key, 40: offset, 48: end of the
   * whole write, [56: data], payload}.
   */
  public static final int WRITE = 9;

  /** {@code 8: handle, 12: type, 13: op, 16: key, 40: offset, 48: operand, [56: expected]}. */
  public static final int ATOMIC = 10;

  /** Asks for an {@link #ACK}: {@code 8: handle}. */
  public static final int FLUSH = 11;

  /**
   * Short messages that were gathered. From offset 8, each is laid out as a {@link #MESSAGE} with
   * its payload's length in place of the credit, and is padded to 8 bytes.
   */
  public static final int BUNDLE = 12;

  /** Lends part of a region: {@code 8: rights, 12: length, 16: key, 40: offset, 48: ticket}. */
  public static final int LEASE = 13;

  /** Asks for a key's lease back: {@code 8: the key's handle}. */
  public static final int REVOKE = 14;

  /** Answers a {@link #REVOKE}, once no transfer uses the lease; the same layout. */
  public static final int RETURN = 15;

  /** A whole message on the bulk path: {@code 12: bulk length, 16: tag, 24: data}. */
  public static final int LONG_MESSAGE = 16;

  public static final int FLAG_TAGGED = 1;

  /** The frame has its optional field: data, the end of the batch or the expected value. */
  public static final int FLAG_EXTRA = 2;

  /** On an offer: acknowledge the delivery. */
  public static final int FLAG_CONFIRM = 4;

  /** The last piece of a payload or of a write; on a revocation, the region has closed. */
  public static final int FLAG_LAST = 8;

  public static final int TAG = 8;
  public static final int DATA = 16;
  public static final int MESSAGE_BYTES = 16;
  public static final int OFFER_LENGTH = 24;
  public static final int OFFER_HANDLE = 32;
  public static final int OFFER_BYTES = 36;
  public static final int HANDLE = 8;
  public static final int PULL_REPLY_HANDLE = 12;
  public static final int PULL_LENGTH = 16;
  public static final int PULL_BYTES = 24;
  public static final int BULK_LENGTH = 12;
  public static final int PIECE_BYTES = 16;
  public static final int LONG_TAG = 16;
  public static final int LONG_DATA = 24;
  public static final int LONG_BYTES = 32;

  public static final int ACK_STATUS = 12;
  public static final int ACK_VALUE = 16;
  public static final int ACK_BYTES = 24;
  public static final int CREDIT_NOTIFICATIONS = 8;
  public static final int CREDIT_BYTES = 12;
  public static final int FLUSH_BYTES = 12;
  public static final int ATOMIC_TYPE_AND_OP = 12;
  public static final int KEY_DOMAIN = 16;
  public static final int KEY_HANDLE = 24;
  public static final int KEY_SECRET = 32;
  public static final int REMOTE_OFFSET = 40;

  /** A read's length, a write's end or an atomic's operand. */
  public static final int REQUEST_ARGUMENT = 48;

  public static final int REQUEST_EXTRA = 56;
  public static final int REQUEST_BYTES = 56;

  public static final int LEASE_RIGHTS = 8;
  public static final int LEASE_LENGTH = 12;
  public static final int LEASE_BYTES = 48;
  public static final int MAY_READ = 1;
  public static final int MAY_WRITE = 2;
  public static final int REVOKED_HANDLE = 8;
  public static final int REVOKE_BYTES = 16;

  /** The most parts that may be lent over one link at once. */
  public static final int MOST_LEASES = 65536;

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

  /** Returns the envelopes in the low 16 bits, and the eager bytes above them. */
  public static long credit(long header) {
    return header >>> 16;
  }

  public static boolean has(int flags, int flag) {
    return (flags & flag) != 0;
  }

  /** Returns a frame's length before its payload, given that without the optional field. */
  public static int headerBytes(int fixedBytes, int flags) {
    return has(flags, FLAG_EXTRA) ? fixedBytes + Long.BYTES : fixedBytes;
  }
}
