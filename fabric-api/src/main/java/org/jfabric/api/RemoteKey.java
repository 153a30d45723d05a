package org.jfabric.api;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import org.jfabric.format.KeyFields;
import org.jfabric.format.KeyFormat;
import org.jspecify.annotations.Nullable;

/**
 * The right to access one region, usable from any endpoint that can reach the region's domain.
 * Immutable, and holds no resource. Whoever has a key can use it, so {@link #toString} is as
 * sensitive as {@link #toBytes}. All of its forms stay readable in later releases.
 */
public final class RemoteKey implements Serializable {
  /** The length of {@link #toBytes}. */
  public static final int BYTES = KeyFormat.BYTES;

  @Serial private static final long serialVersionUID = 1;
  private static final String PREFIX = "key:";

  private final transient byte[] bytes;

  /** The engine reads this field by its name. */
  private final transient KeyFields fields;

  private RemoteKey(byte[] bytes) {
    this.bytes = bytes;
    fields = KeyFormat.decode(bytes);
  }

  /**
   * Reads what {@link #toBytes} gave.
   *
   * @throws IllegalArgumentException if the bytes were truncated or altered
   */
  public static RemoteKey fromBytes(byte[] bytes) {
    checkArgument(
        bytes.length >= BYTES,
        "The key is truncated: it has %s of %s bytes. Pass all that toBytes() gave.",
        bytes.length,
        BYTES);
    checkArgument(
        bytes.length == BYTES,
        "The key is too long: it has %s bytes, not %s. Pass only what toBytes() gave.",
        bytes.length,
        BYTES);
    byte[] copy = bytes.clone();
    checkArgument(
        KeyFormat.isIntact(copy),
        "The key was altered: its checksum is wrong. Get it again from the region's owner.");
    checkArgument(
        copy[0] == KeyFormat.VERSION,
        "The key has format version %s, which is newer than this library. Upgrade JFabric here.",
        copy[0] & 0xff);
    return new RemoteKey(copy);
  }

  /**
   * Reads what {@link #toString} gave, in any case, ignoring the space around it.
   *
   * @throws IllegalArgumentException if the text is not a key, or was truncated or altered
   */
  public static RemoteKey parse(String text) {
    String key = text.strip().toLowerCase(Locale.ROOT);
    checkArgument(
        key.startsWith(PREFIX) && key.chars().skip(PREFIX.length()).allMatch(HexFormat::isHexDigit),
        "The text is not a key, which is \"key:\" and %s hex digits. Copy the whole text of the"
            + " key.",
        2 * BYTES);
    int digits = key.length() - PREFIX.length();
    checkArgument(
        digits == 2 * BYTES,
        "The key is %s: it has %s hex digits, not %s. Copy the whole text of the key and no more.",
        digits < 2 * BYTES ? "truncated" : "too long",
        digits,
        2 * BYTES);
    return fromBytes(HexFormat.of().parseHex(key, PREFIX.length(), key.length()));
  }

  /** Returns the bytes that {@link #fromBytes} reads. */
  public byte[] toBytes() {
    return bytes.clone();
  }

  /** Returns the size of the region in bytes. */
  public long size() {
    return fields.size();
  }

  /** Returns whether the region has the right. */
  public boolean allows(Access access) {
    return (fields.rights() & access.bit()) != 0;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RemoteKey that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  /** Returns the text that {@link #parse} reads. */
  @Override
  public String toString() {
    return PREFIX + HexFormat.of().formatHex(toBytes());
  }

  @Serial
  private Object writeReplace() {
    return new Text(toString());
  }

  @Serial
  private void readObject(ObjectInputStream in) throws InvalidObjectException {
    throw new InvalidObjectException("A key is serialized as its text.");
  }

  private record Text(String text) implements Serializable {
    @Serial
    private Object readResolve() {
      return parse(text);
    }
  }
}
