package org.jfabric.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jfabric.api.FabricException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.opentest4j.TestAbortedException;

/** The kit must catch each fault with the rule that names it. */
class KitTest {
  private static Kit kit(String provider) {
    return Kit.onThisHost(Settings.of(provider).withPatience(Duration.ofSeconds(4)));
  }

  @ParameterizedTest
  @CsvSource({
    "drops, LINK-2, lost frame 17",
    "duplicates, LINK-3, frame 17 twice",
    "reorders, LINK-4, reordered frames 17 and 18",
    "corrupts, LINK-5, of frame 17",
    "hoards, LINK-6, without bound",
    "oversleeps, LINK-7, lost a wake-up",
    "stays-disarmed, LINK-7, lost a wake-up",
    "ignores-room, LINK-8, it was full and armed",
    "never-rests, LINK-9, keeps its domain awake",
    "hides-death, LINK-10, never reported",
    "leaks, LINK-12, leaks",
    "sends-early, BULK-2, bulk send early",
    "receives-early, BULK-3, bulk receive early",
    "hides-bulk, BULK-5, took the bulk path",
    "keeps-reading, BULK-6, read from the wrong memory",
    "keeps-writing, BULK-6, wrote to memory that it no longer had",
    "denies-redirect, BULK-6, wrote to memory that it no longer had",
    "never-rests, CQ-3, of processor time",
    "writes-early, LEASE-1, write of 1 bytes early",
    "writes-after-deregistration, LEASE-4, after it was taken back",
    "denies-bulk, BULK-1, does not declare"
  })
  void aBrokenProviderFailsTheRuleThatNamesItsFault(String provider, String rule, String words) {
    try (Kit kit = kit(provider)) {
      Result result = kit.run(rule);
      assertThat(result.outcome()).isEqualTo(Result.Outcome.FAILED);
      assertThat(result.reason()).contains(words);
    }
  }

  /** The rule also passes a link that refuses every redirect. */
  @Test
  void tcpRedirectsBothWays() {
    try (Kit kit = kit("tcp")) {
      Result result = kit.run("BULK-6");
      assertThat(result.outcome()).as(result.reason()).isEqualTo(Result.Outcome.PASSED);
      assertThat(result.details()).containsPattern("[1-9]\\d* sends and [1-9]\\d* receives");
    }
  }

  @Test
  void theOneSidedPathThatThoseBreakPassesTheRulesOfOneProcess() {
    try (Kit kit = kit("sound")) {
      assertThat(Stream.of(1, 2, 3, 4).map(number -> kit.run("LEASE-" + number)))
          .allMatch(result -> result.outcome() == Result.Outcome.PASSED);
    }
  }

  @Test
  void theRulesWithManualProgressPassAProviderThatSendsLate() {
    try (Kit kit = kit("dawdles")) {
      assertThat(
              Kit.select(List.of("MANY-2, MANY-3, FAIL-2, FAIL-3, LIFE-3, LIFE-4")).stream()
                  .map(kit::run))
          .allMatch(result -> result.outcome() == Result.Outcome.PASSED);
    }
  }

  @Test
  void aHungRuleShowsBothSidesQueues() {
    try (Kit kit = kit("drops")) {
      Result result = kit.run("PING-1");
      assertThat(result.reason()).contains("hung");
      assertThat(result.details())
          .containsSubsequence(
              "near side",
              "LINKED",
              "1 receives posted",
              "far side",
              "LINKED",
              "1 receives posted");
    }
  }

  @Test
  void aCrashFailsItsRuleAndTheRunGoesOn() {
    try (Kit kit = kit("crashes")) {
      Result result = kit.run("LINK-1");
      assertThat(result.reason()).contains("exit status 134");
      assertThat(result.details()).contains("last words");
      assertThat(kit.run("KEY-2").outcome()).isEqualTo(Result.Outcome.PASSED);
    }
  }

  @Test
  void anUnusableProviderIsSkippedWithItsReasonUnlessItIsRequired() {
    ProviderConformance suite = new ProviderConformance("unusable") {};
    assertThatThrownBy(suite::rules)
        .isInstanceOf(TestAbortedException.class)
        .hasMessageContaining("no device");
    String before = System.getProperty("jfabric.require", "");
    System.setProperty("jfabric.require", "tcp, Unusable");
    try {
      assertThatThrownBy(suite::rules)
          .isInstanceOf(FabricException.class)
          .hasMessageContaining("no device");
    } finally {
      System.setProperty("jfabric.require", before);
    }
  }
}
