package org.jfabric.cli;

import com.google.gson.Gson;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jfabric.conformance.Result;

/** The outcome of a run of the kit, as JSON has it and as a table shows it. */
record ConformanceReport(
    long passed, long failed, long undeclared, long skipped, List<Row> rules, List<NotRun> notRun) {
  static final String PASSED = "passed";
  static final String FAILED = "failed";
  static final String UNDECLARED = "undeclared";
  static final String SKIPPED = "skipped";

  /** {@code repeat} is the command that runs this rule alone. */
  record Row(
      String provider,
      String id,
      String group,
      String title,
      String outcome,
      String reason,
      String details,
      double seconds,
      String repeat) {
    boolean isLeftOut() {
      return outcome.equals(UNDECLARED) || outcome.equals(SKIPPED);
    }

    static Row of(Result result, String repeat) {
      return new Row(
          result.provider(),
          result.id(),
          result.group(),
          result.title(),
          result.outcome().name().toLowerCase(Locale.ROOT),
          result.reason(),
          result.details(),
          result.seconds(),
          repeat);
    }
  }

  /** A provider that could not be tested, which fails the run if it was required. */
  record NotRun(String provider, String reason, boolean required) {}

  static ConformanceReport of(List<Row> rules, List<NotRun> notRun) {
    return new ConformanceReport(
        count(rules, PASSED),
        count(rules, FAILED),
        count(rules, UNDECLARED),
        count(rules, SKIPPED),
        rules,
        notRun);
  }

  static ConformanceReport fromJson(String json) {
    return new Gson().fromJson(json, ConformanceReport.class);
  }

  static long count(List<Row> rows, String outcome) {
    return rows.stream().filter(row -> row.outcome.equals(outcome)).count();
  }

  static Map<String, List<Row>> by(Function<Row, String> key, List<Row> rows) {
    return rows.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
  }

  String toJson() {
    return new Gson().toJson(this);
  }

  boolean isSuccess() {
    return failed == 0 && !rules.isEmpty() && notRun.stream().noneMatch(NotRun::required);
  }

  void print(Output output) {
    output.document(this);
    by(Row::provider, rules)
        .forEach(
            (provider, rows) -> {
              output.line(
                  "%-12s %6s %6s %10s %8s", provider, PASSED, FAILED, "left out", "seconds");
              by(Row::group, rows)
                  .forEach(
                      (group, members) ->
                          output.line(
                              "  %-10s %6d %6d %10d %8.1f",
                              group,
                              count(members, PASSED),
                              count(members, FAILED),
                              members.stream().filter(Row::isLeftOut).count(),
                              members.stream().mapToDouble(Row::seconds).sum()));
            });
    by(Row::reason, rules.stream().filter(Row::isLeftOut).toList())
        .forEach(
            (reason, rows) ->
                output.line(
                    "%s left out: %s",
                    rows.stream().map(Row::id).collect(Collectors.joining(" ")), reason));
    notRun.forEach(
        entry ->
            output.line(
                "%s was not tested%s: %s",
                entry.provider, entry.required ? ", which fails the run" : "", entry.reason));
    for (Row row : rules) {
      if (row.outcome.equals(PASSED) && !row.details.isEmpty()) {
        output.line("%s on %s: %s", row.id, row.provider, row.details);
      }
      if (row.outcome.equals(FAILED)) {
        output.line(
            "%nFAILED on %s: %s, %s%n%s  To repeat it: %s%n",
            row.provider,
            row.id,
            row.title,
            (row.reason + "\n" + row.details).indent(2),
            row.repeat);
      }
    }
    output.line("%d passed, %d failed", passed, failed);
  }
}
