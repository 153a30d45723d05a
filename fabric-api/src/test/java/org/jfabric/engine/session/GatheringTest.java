package org.jfabric.engine.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Option;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.progress.Reactor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When the first message since a poll waits for the next. */
class GatheringTest {
  private final Tally tally = new Tally();
  private Reactor reactor;

  @BeforeEach
  void open() throws IOException {
    reactor = new Reactor(new DomainLock());
  }

  @AfterEach
  void close() throws IOException {
    reactor.close();
  }

  /** Sends each count with a poll after it, and returns for each whether its first waited. */
  private String firstWaited(EndpointOptions options, int... counts) {
    Gathering gathering =
        new Gathering(
            reactor,
            tally,
            options.get(EndpointOptions.GATHER),
            options.get(EndpointOptions.AUTOMATIC_PROGRESS));
    StringBuilder waited = new StringBuilder();
    for (int count : counts) {
      boolean waits = gathering.takesShortMessage();
      if (!waits) {
        gathering.begin();
      }
      assertThat(gathering.takesShortMessage()).isEqualTo(options.get(EndpointOptions.GATHER));
      tally.sent(count, 0);
      reactor.poll();
      waited.append(waits ? 'W' : '-');
    }
    return waited.toString();
  }

  @Test
  void onlyAfterSeveralBurstsInARowAndOnlyOnceInVain() {
    assertThat(firstWaited(EndpointOptions.defaults(), 64, 64, 64, 64, 64, 64, 1, 1, 64, 1))
        .isEqualTo("-----WW---");
    assertThat(firstWaited(EndpointOptions.defaults(), 64, 1, 64, 1, 64, 1, 64, 1, 64, 1, 64, 1))
        .doesNotContain("W");
    assertThat(firstWaited(EndpointOptions.defaults(), 15, 15, 15, 15, 15, 15, 15, 15))
        .doesNotContain("W");
  }

  @Test
  void neverWithoutGatheringOrAutomaticProgress() {
    for (Option<Boolean> off :
        List.of(EndpointOptions.GATHER, EndpointOptions.AUTOMATIC_PROGRESS)) {
      assertThat(
              firstWaited(EndpointOptions.defaults().with(off, false), 64, 64, 64, 64, 64, 64, 64))
          .doesNotContain("W");
    }
  }
}
