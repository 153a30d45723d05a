package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jfabric.api.Status;

/**
 * Holds what one side's numbered operations did at the other against how they completed: once if
 * they succeeded, never if they were cancelled, and at most once if they are in doubt.
 */
final class Effects {
  private final List<String> untold = new ArrayList<>();
  private final Set<Long> seen = new HashSet<>();
  private final Set<Long> succeeded = new HashSet<>();
  private final Set<Long> inDoubt = new HashSet<>();

  /** Notes how one of this side's operations ended. */
  void onCompleted(long number, Status status) {
    untold.add(number + "=" + status);
  }

  /** Returns the completions since the last call, for the other side's {@link #learn}. */
  String report() {
    String report = String.join(" ", untold);
    untold.clear();
    return report;
  }

  void learn(String report) {
    if (report.isEmpty()) {
      return;
    }
    Splitter.on(' ')
        .withKeyValueSeparator('=')
        .split(report)
        .forEach(
            (number, status) -> {
              if (Status.valueOf(status) != Status.CANCELLED) {
                (Status.valueOf(status) == Status.OK ? succeeded : inDoubt)
                    .add(Long.parseLong(number));
              }
            });
  }

  /** Notes that one of the other side's operations has taken effect here. */
  void onEffect(long number) {
    assertFalse(seen.contains(number), () -> "Operation " + number + " took effect twice");
    seen.add(number);
  }

  /** Returns the other side's successful operations that have had no effect yet. */
  Set<Long> missing() {
    return Sets.difference(succeeded, seen);
  }

  /** For when the other side has reported all that it has posted. */
  void check() {
    assertTrue(missing().isEmpty(), () -> "These succeeded and had no effect: " + missing());
    Set<Long> unlawful = Sets.difference(seen, Sets.union(succeeded, inDoubt));
    assertTrue(unlawful.isEmpty(), () -> "These were cancelled and took effect: " + unlawful);
  }
}
