package org.jfabric.api;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jfabric.format.Quantities;
import org.jfabric.format.Setting;

/**
 * One named setting of an endpoint, with its default and its limits. Immutable. The engine's are
 * constants of {@link EndpointOptions}; a provider declares its own, named {@code provider.thing}.
 */
public final class Option<T> {
  private static final Duration LONGEST = Duration.ofDays(365);

  private final String name;
  private final Class<T> type;
  private final T defaultValue;
  private final String description;
  private final Predicate<T> allowed;
  private final String allowedText;

  private final Function<String, Optional<T>> parser;

  private Option(
      String name,
      Class<T> type,
      T defaultValue,
      String description,
      Predicate<T> allowed,
      String allowedText,
      Function<String, Optional<T>> parser) {
    this.name = name;
    this.type = type;
    this.defaultValue = defaultValue;
    this.description = description;
    this.allowed = allowed;
    this.allowedText = allowedText;
    this.parser = parser;
  }

  /**
   * Declares a whole number from {@code min} to {@code max}. It is a size if its name ends in
   * "bytes".
   */
  public static Option<Integer> ofInt(
      String name, int defaultValue, int min, int max, String description) {
    boolean isSize = name.endsWith("bytes");
    return new Option<>(
        name,
        Integer.class,
        defaultValue,
        description,
        value -> value >= min && value <= max,
        "from " + min + " to " + max + (isSize ? ", written like 65536 or 64k" : ""),
        text ->
            (isSize ? Quantities.bytes(text) : Quantities.count(text))
                .filter(value -> value >= min && value <= max)
                .map(Long::intValue));
  }

  /** Declares a length of time from zero to a year. */
  public static Option<Duration> ofDuration(
      String name, Duration defaultValue, String description) {
    return ofDuration(name, defaultValue, 0, description);
  }

  static Option<Duration> ofDuration(
      String name, Duration defaultValue, long leastMillis, String description) {
    Duration least = Duration.ofMillis(leastMillis);
    return new Option<>(
        name,
        Duration.class,
        defaultValue,
        description,
        value -> value.compareTo(least) >= 0 && value.compareTo(LONGEST) <= 0,
        "from "
            + (leastMillis == 0 ? "zero" : leastMillis + "ms")
            + " to a year, with its unit, such as 30s",
        Quantities::time);
  }

  /** Declares a switch. */
  public static Option<Boolean> ofBoolean(String name, boolean defaultValue, String description) {
    return new Option<>(
        name,
        Boolean.class,
        defaultValue,
        description,
        value -> true,
        "of true or false",
        Quantities::truth);
  }

  /** Declares a text. */
  public static Option<String> ofText(String name, String defaultValue, String description) {
    return new Option<>(
        name, String.class, defaultValue, description, value -> true, "", Optional::of);
  }

  /** Returns the name that messages and {@code jfabric info} use. */
  public String name() {
    return name;
  }

  /** Returns the value that applies unless another is set. */
  public T defaultValue() {
    return defaultValue;
  }

  /** Returns what the option sets, in a line. */
  public String description() {
    return description;
  }

  /** Returns what a system property or a variable sets, or else the default. */
  T fromOutside() {
    Setting setting = Setting.find(name).orElse(null);
    if (setting == null) {
      return defaultValue;
    }
    Optional<T> value = parser.apply(setting.text()).filter(allowed);
    checkArgument(
        value.isPresent(),
        "%s cannot be \"%s\". Give a value %s.",
        setting.origin(),
        setting.text(),
        allowedText);
    return value.get();
  }

  /** The default always passes, since one outside the limits can stand for "not set". */
  T checked(Object value) {
    T typed = type.cast(requireNonNull(value, name));
    checkArgument(
        allowed.test(typed) || typed.equals(defaultValue),
        "The option %s cannot be %s. Give a value %s.",
        name,
        value,
        allowedText);
    return typed;
  }

  @Override
  public String toString() {
    return name;
  }
}
