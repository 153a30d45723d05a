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
  public static final int MAY_READ = 1;
  public static final int MAY_WRITE = 2;
  public static final int MAY_UPDATE = 4;

  private static final int CHECKSUM_AT = 4;

  private KeyFormat() {}

  public static byte[] encode(KeyFields fields) {
    ByteBuffer key = ByteBuffer.allocate(BYTES).order(ByteOrder.LITTLE_ENDIAN);
    key.putLong(VERSION | fields.rights() << 8)
        .putLong(fields.domain())
        .putLong(fields.handle())
        .putLong(fields.secret())
        .putLong(fields.size());
    return key.putInt(CHECKSUM_AT, checksum(key.array())).array();
  }

  public static boolean isIntact(byte[] key) {
    return ByteBuffer.wrap(key).order(ByteOrder.LITTLE_ENDIAN).getInt(CHECKSUM_AT) == checksum(key);
  }

  public static KeyFields decode(byte[] bytes) {
    ByteBuffer key = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    return new KeyFields(
        (int) (key.getLong() >>> 8) & 0xff,
        key.getLong(),
        key.getLong(),
        key.getLong(),
        key.getLong());
  }

  private static int checksum(byte[] key) {
    byte[] covered = key.clone();
    Arrays.fill(covered, CHECKSUM_AT, CHECKSUM_AT + Integer.BYTES, (byte) 0);
    CRC32C crc = new CRC32C();
    crc.update(covered);
    return (int) crc.getValue();
  }
}
