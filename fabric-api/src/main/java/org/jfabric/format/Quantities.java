package org.jfabric.format;

import com.google.common.math.LongMath;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Sizes, counts, times and switches as people type them, in any case and with space around them.
 * Each method returns nothing for a text that is not of its kind.
 */
public final class Quantities {
  private static final Pattern NUMBER =
      Pattern.compile(
          "(-?(?:0|[1-9][0-9_]{0,24}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,6})(?:\\.[0-9]{1,2})?(?:e[0-9]{1,2})?)"
              + " ?([a-z]*)");
  private static final Pattern BYTES = Pattern.compile("([kmg]?)(i?b?)");

  private Quantities() {}

  /** {@code 4k} and {@code 4KiB} are 4096, and {@code 4kB} is 4000. */
  public static Optional<Long> bytes(String text) {
    return scaled(
        text,
        unit -> {
          Matcher parts = BYTES.matcher(unit);
          return parts.matches()
              ? LongMath.pow(parts.group(2).equals("b") ? 1000 : 1024, power(parts.group(1)))
              : 0;
        });
  }

  /** {@code 1M} is a million. */
  public static Optional<Long> count(String text) {
    return scaled(text, unit -> unit.matches("[kmg]?") ? LongMath.pow(1000, power(unit)) : 0);
  }

  /** Only 0 needs no unit: whether 5 means seconds or milliseconds would be a guess. */
  public static Optional<Duration> time(String text) {
    return text.strip().equals("0")
        ? Optional.of(Duration.ZERO)
        : scaled(text, Quantities::millisIn).map(Duration::ofMillis);
  }

  public static Optional<Boolean> truth(String text) {
    return switch (plain(text)) {
      case "true", "on", "yes", "1" -> Optional.of(true);
      case "false", "off", "no", "0" -> Optional.of(false);
      default -> Optional.empty();
    };
  }

  private static long millisIn(String unit) {
    return switch (unit) {
      case "ms", "millis", "milliseconds" -> 1;
      case "s", "sec", "secs", "second", "seconds" -> 1000;
      case "m", "min", "mins", "minute", "minutes" -> 60_000;
      case "h", "hour", "hours" -> 3_600_000;
      default -> 0;
    };
  }

  private static int power(String prefix) {
    return prefix.isEmpty() ? 0 : "kmg".indexOf(prefix) + 1;
  }

  private static String plain(String text) {
    return text.strip().toLowerCase(Locale.ROOT);
  }

  /** The factor is 0 for an unknown unit. The result must be a whole long. */
  private static Optional<Long> scaled(String text, ToLongFunction<String> factorOfUnit) {
    Matcher parts = NUMBER.matcher(plain(text));
    long factor = parts.matches() ? factorOfUnit.applyAsLong(parts.group(2)) : 0;
    if (factor == 0) {
      return Optional.empty();
    }
    BigDecimal value =
        new BigDecimal(parts.group(1).replaceAll("[_,]", ""))
            .multiply(BigDecimal.valueOf(factor))
            .stripTrailingZeros();
    return value.scale() <= 0 && value.toBigInteger().bitLength() < Long.SIZE
        ? Optional.of(value.longValue())
        : Optional.empty();
  }
}
