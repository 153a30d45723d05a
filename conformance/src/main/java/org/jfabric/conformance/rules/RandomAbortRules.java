package org.jfabric.conformance.rules;

import org.jfabric.api.EndpointOptions;
import org.jfabric.conformance.fault.Faults;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.spi.Provider;

/** {@link RandomAborts} under the conditions that change the engine's ways. */
final class RandomAbortRules {
  private static final int SEVERAL_MIB = 3_200_000;

  /** Few enough that a credit which does not come back is soon missed. */
  private static final int CREDIT = 8;

  private RandomAbortRules() {}

  @Rule("ABORT-14")
  static Script abortsAtRandomMomentsOnBothSidesHarmNothingElse() {
    return Script.both(
        side -> {
          long seed = Long.getLong("jfabric.abort.seed", 1);
          EndpointOptions tight =
              side.options()
                  .with(EndpointOptions.UNMATCHED_MESSAGES, CREDIT)
                  .with(EndpointOptions.REMOTE_REQUESTS, CREDIT);
          run(side, side.provider(), side.options(), seed, SEVERAL_MIB);
          run(
              side,
              side.provider(),
              tight.with(EndpointOptions.UNMATCHED_TOTAL_BYTES, 1 << 16),
              seed + 1,
              SEVERAL_MIB);
          Faults faults = Faults.seeded(seed).withTinyFrames().withFullLinks(0.3);
          run(side, faults.wrap(side.provider()), tight, seed + 2, 200_000);
        });
  }

  private static void run(
      Side side, Provider provider, EndpointOptions options, long seed, int mostBytes) {
    try (Node node = side.join(provider, options)) {
      node.greet();
      long requests = node.endpoint.statistics().credits().requests();
      new RandomAborts(side, node, seed, mostBytes).run(side.count(3, 100));
      side.until(
          () -> node.endpoint.statistics().credits().requests() == requests,
          () -> "Credit for requests did not come back:\n" + node.endpoint.dump());
      side.meet();
      if (options.get(EndpointOptions.UNMATCHED_MESSAGES) == CREDIT) {
        for (int i = 0; i < CREDIT; i++) {
          node.sendPattern(8, 1, i);
        }
        side.until(
            () -> node.endpoint.statistics().unmatchedMessages() == CREDIT,
            () -> "Credit for messages did not come back:\n" + node.endpoint.dump());
      }
      side.meet();
    } catch (AssertionError | RuntimeException e) {
      AssertionError seeded = new AssertionError("With seed " + seed + ": " + e, e);
      seeded.setStackTrace(e.getStackTrace());
      throw seeded;
    }
  }
}
