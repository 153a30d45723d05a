package org.jfabric.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;

/** A parser refuses with a sentence, or gives a value that it reads back as the same. */
public final class TextFuzzer {
  private TextFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, UTF_8);
    for (String candidate :
        List.of(text, "tcp://" + text + ":1/0123456789abcdef-01234567", "[" + text + "]:1")) {
      check(() -> Address.parse(candidate), address -> Address.parse(address.toString()));
    }
    check(() -> RemoteKey.parse(text), key -> RemoteKey.fromBytes(key.toBytes()));
    check(
        () -> RemoteKey.parse("key:" + HexFormat.of().formatHex(input)),
        key -> RemoteKey.parse(key.toString()));
    check(() -> RemoteKey.fromBytes(withChecksum(input)), key -> RemoteKey.parse(key.toString()));
  }

  private static byte[] withChecksum(byte[] input) {
    ByteBuffer key =
        ByteBuffer.wrap(Arrays.copyOf(input, RemoteKey.BYTES))
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(4, 0);
    CRC32C checksum = new CRC32C();
    checksum.update(key.array());
    return key.putInt(4, (int) checksum.getValue()).array();
  }

  private static <T> void check(Supplier<T> parse, UnaryOperator<T> again) {
    T value;
    try {
      value = parse.get();
    } catch (IllegalArgumentException refused) {
      assertTrue(
          refused.getMessage().contains(". ") && refused.getMessage().endsWith("."),
          refused::toString);
      return;
    }
    assertEquals(value, again.apply(value));
  }
}
