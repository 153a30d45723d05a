package org.jfabric.conformance.rules;

import java.time.Duration;
import java.util.List;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Status;
import org.jfabric.conformance.fault.Faults;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;

/** The whole stack over links with injected faults. */
final class FaultRules {
  private FaultRules() {}

  @Rule("FAULT-1")
  static Script delaysTinyFramesAndFullLinksChangeNoResult() {
    return Script.both(
        side -> {
          Faults slow =
              Faults.seeded(side.isNear() ? 1 : 2)
                  .withDelays(0.01, Duration.ofNanos(300_000))
                  .withFullLinks(0.3);
          for (Faults faults : List.of(slow, slow.withTinyFrames())) {
            MixedTraffic.run(
                side,
                side.join(faults.wrap(side.provider()), side.options()),
                side.count(100, 2000));
          }
        });
  }

  @Rule("FAULT-2")
  static Script aCutLinkCompletesEachOperationOnceAndDeliversAPrefix() {
    int[] sizes = {8, 5000, 100_000};
    return Script.both(
        side -> {
          for (int seed = 0; seed < side.count(10, 200); seed++) {
            try (Node node =
                side.join(
                    Faults.seeded(seed).withCuts(side.isNear() ? 0.02 : 0).wrap(side.provider()),
                    side.options())) {
              MemoryRegion region = node.domain.allocate(100_000);
              Status status = Status.OK;
              for (int i = 0; status == Status.OK; i++) {
                int size = sizes[i % 3];
                Patterns.fill(region, 0, size, side.isNear() ? i : -1);
                status =
                    node.ends(
                            side.isNear()
                                ? node.send(region, size, 1)
                                : node.receive(region, size, 1),
                            Status.OK,
                            Status.PEER_FAILED)
                        .status();
                Patterns.check(region, 0, status == Status.OK ? size : 0, i);
              }
              side.meet();
            }
          }
        });
  }
}
