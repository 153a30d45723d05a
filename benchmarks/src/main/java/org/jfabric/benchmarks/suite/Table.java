package org.jfabric.benchmarks.suite;

import java.util.List;
import java.util.Locale;

/** A table in Markdown. */
final class Table {
  private final StringBuilder text = new StringBuilder();

  Table(String title, List<String> columns) {
    text.append("### ").append(title).append("\n\n");
    add(columns);
    text.append("|---".repeat(columns.size())).append("|\n");
  }

  /** Returns three significant digits, or all of a whole number. */
  static String figure(double value) {
    return String.format(Locale.ROOT, value >= 100 ? "%,.0f" : "%.3g", value);
  }

  static String ratio(double value) {
    return String.format(Locale.ROOT, "%.2f×", value);
  }

  void add(List<String> cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }

  void add(String... cells) {
    add(List.of(cells));
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
