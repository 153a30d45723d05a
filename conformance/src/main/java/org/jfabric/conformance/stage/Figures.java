package org.jfabric.conformance.stage;

import java.time.Duration;

/**
 * How big and how patient the rules are.
 *
 * @param full whether to use the full counts and pauses
 * @param slowdown how many times slower than a real machine this one is: it divides the counts of
 *     repetitions and multiplies the deadlines
 */
public record Figures(boolean full, int slowdown, long patienceMillis) {
  public Duration patience() {
    return Duration.ofMillis(patienceMillis * slowdown);
  }
}
