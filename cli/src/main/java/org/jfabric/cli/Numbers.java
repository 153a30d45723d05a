package org.jfabric.cli;

import java.util.Optional;
import org.jfabric.format.Quantities;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Sizes and counts as people type them. */
final class Numbers {
  private static final long MAX_SIZE = 1L << 30;
  private static final long MAX_COUNT = 1_000_000_000_000L;

  private Numbers() {}

  /** Bytes: {@code 4k} and {@code 4KiB} are 4096, {@code 4kB} is 4000. */
  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return within(
          text,
          Quantities.bytes(text),
          0,
          MAX_SIZE,
          "a size. Give bytes from 0 to 1GiB, such as 8, 4k or 1MiB");
    }
  }

  /** A number of times: {@code 1M} is a million. */
  static final class Count implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return within(
          text,
          Quantities.count(text),
          1,
          MAX_COUNT,
          "a count. Give a whole number from 1 to 1e12, such as 1000, 1_000_000 or 5M");
    }
  }

  private static long within(
      String text, Optional<Long> parsed, long min, long max, String expected) {
    return parsed
        .filter(value -> value >= min && value <= max)
        .orElseThrow(() -> new TypeConversionException("\"" + text + "\" is not " + expected));
  }
}
