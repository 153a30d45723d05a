package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import org.jfabric.api.Completions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;
import org.jfabric.conformance.chaos.Chaos;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Usage;

/** Long runs, in which nothing may go wrong or grow. */
final class EnduranceRules {
  private static final int WINDOW = 64;

  private EnduranceRules() {}

  @Rule("LONG-1")
  static Script aLongStreamOfMessagesLeavesNoGrowth() {
    return Script.both(
        side -> {
          Node node = side.link();
          side.meet();
          long windows = side.count(2_000_000, 100_000_000) / WINDOW;
          stream(side, node, 0, windows / 100);
          Usage before = Usage.now();
          stream(side, node, windows / 100, windows);
          before.checkRegained(side, 2);
          side.remark(
              windows * WINDOW
                  + " messages. After a hundredth: "
                  + before
                  + ". At the end: "
                  + Usage.now()
                  + ".");
        });
  }

  /** Every message has a tag of its own. Half of the windows come before their receives. */
  private static void stream(Side side, Node node, long first, long end) {
    MemoryRegion region = node.domain.allocate((long) WINDOW * Long.BYTES);
    Completions batch = new Completions(WINDOW);
    for (long window = first; window < end; window++) {
      boolean sends = side.isNear() == (window % 2 == 0);
      for (int i = 0; i < WINDOW; i++) {
        long number = window * WINDOW + i;
        long at = (long) i * Long.BYTES;
        region.putLong(at, sends ? number : -1);
        assertEquals(
            PostResult.ACCEPTED,
            sends
                ? node.endpoint.sendTagged(node.peer, region, at, Long.BYTES, number, number)
                : node.endpoint.receiveTagged(
                    node.peer, region, at, Long.BYTES, number, 0, number));
      }
      for (int done = 0; done < WINDOW; done += batch.size()) {
        node.queue.read(batch, Duration.ofDays(1));
        for (int i = 0; i < batch.size(); i++) {
          long number = window * WINDOW + done + i;
          if (batch.status(i) != Status.OK
              || batch.context(i) != number
              || region.getLong((long) (done + i) * Long.BYTES) != number) {
            throw new AssertionError(
                "Message " + number + " is wrong or out of order: " + batch.describe(i));
          }
        }
      }
      side.pulse();
    }
  }

  @Rule("LONG-2")
  static Script fourProcessesSurviveKillsPausesAbortsAndClosedRegions() {
    return Script.alone(
        side -> {
          try (Chaos chaos = new Chaos(side, Long.getLong("jfabric.chaos.seed", 1))) {
            chaos.run(
                Duration.ofSeconds(
                    Integer.getInteger(
                        "jfabric.chaos.seconds", (int) side.millis(3, 120).toMillis())));
          }
        });
  }
}
