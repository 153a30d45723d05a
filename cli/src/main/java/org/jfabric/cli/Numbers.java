package org.jfabric.cli;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Sizes and counts as people type them. */
final class Numbers {
  private static final long MAX_SIZE = 1L << 30;
  private static final long MAX_COUNT = 1_000_000_000_000L;
  private static final Pattern NUMBER =
      Pattern.compile(
          "((?:0|[1-9][0-9_]{0,24}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,6})(?:\\.[0-9]{1,2})?(?:e[0-9]{1,2})?)"
              + " ?([kmg]?)(i?b?)");

  private Numbers() {}

  /** Bytes: {@code 4k} and {@code 4KiB} are 4096, {@code 4kB} is 4000. */
  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return parse(
          text, true, 0, MAX_SIZE, "a size. Give bytes from 0 to 1GiB, such as 8, 4k or 1MiB");
    }
  }

  /** A number of times: {@code 1M} is a million. */
  static final class Count implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return parse(
          text,
          false,
          1,
          MAX_COUNT,
          "a count. Give a whole number from 1 to 1e12, such as 1000, 1_000_000 or 5M");
    }
  }

  private static long parse(String text, boolean bytes, long min, long max, String expected) {
    Matcher parts = NUMBER.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (parts.matches() && (bytes || parts.group(3).isEmpty())) {
      int power = parts.group(2).isEmpty() ? 0 : "kmg".indexOf(parts.group(2)) + 1;
      BigDecimal unit =
          BigDecimal.valueOf(bytes && !parts.group(3).equals("b") ? 1024 : 1000).pow(power);
      BigDecimal value =
          new BigDecimal(parts.group(1).replaceAll("[_,]", "")).multiply(unit).stripTrailingZeros();
      if (value.scale() <= 0
          && value.compareTo(BigDecimal.valueOf(min)) >= 0
          && value.compareTo(BigDecimal.valueOf(max)) <= 0) {
        return value.longValue();
      }
    }
    throw new TypeConversionException("\"" + text + "\" is not " + expected);
  }
}
