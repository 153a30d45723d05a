package org.jfabric.format;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.zip.CRC32C;

/**
 * The bytes of a remote key, little-endian.
 *
 * <pre>
 * 0         1        2       4         8        16     20           24       32     40
 * | version | rights | spare | CRC-32C | domain | slot | generation | secret | size |
 * </pre>
 *
 * The checksum covers all 40 bytes with its own field zeroed. It catches accidents; forgery is
 * caught by the owner, which trusts only the secret.
 */
public final class KeyFormat {
  public static final int BYTES = 40;
  public static final int VERSION = 1;
  public static final int DOMAIN_WORD = 1;
  public static final int HANDLE_WORD = 2;
  public static final int SECRET_WORD = 3;
  public static final int SIZE_WORD = 4;
  private static final int CHECKSUM_AT = 4;

  private KeyFormat() {}

  /** Encodes a key. The handle has the slot in its low half and the generation in its high half. */
  public static byte[] encode(int rights, long domain, long handle, long secret, long size) {
    ByteBuffer key = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
    key.putLong(VERSION | rights << 8)
        .putLong(domain)
        .putLong(handle)
        .putLong(secret)
        .putLong(size);
    return key.putInt(CHECKSUM_AT, checksum(key.array())).array();
  }

  public static boolean isIntact(byte[] key) {
    return ByteBuffer.wrap(key).order(ByteOrder.LITTLE_ENDIAN).getInt(CHECKSUM_AT) == checksum(key);
  }

  /** Returns the rights, one bit for each in the order of the API's enum. */
  public static int rights(long firstWord) {
    return (int) (firstWord >>> 8) & 0xff;
  }

  private static int checksum(byte[] key) {
    byte[] covered = key.clone();
    Arrays.fill(covered, CHECKSUM_AT, CHECKSUM_AT + Integer.BYTES, (byte) 0);
    CRC32C crc = new CRC32C();
    crc.update(covered);
    return (int) crc.getValue();
  }
}
