package org.jfabric.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.jfabric.Fabric;
import org.jfabric.api.Capability;
import org.jfabric.api.Domain;
import org.jfabric.api.Hints;
import org.jfabric.api.Info;
import org.junit.jupiter.api.Test;

/** Discovery by hints, here because this module has all providers on its class path. */
class DiscoveryTest {
  @Test
  void hintsNarrowTheProvidersAndTheBestComesFirst() {
    assertThat(Fabric.getInfo(Hints.any().require(Capability.TAGGED)))
        .map(Info::name)
        .containsSubsequence("tcp", "shm");
    assertThat(Fabric.getInfo(Hints.any().require(Capability.REMOTE_HOSTS).require(Capability.RMA)))
        .map(Info::name)
        .contains("tcp")
        .doesNotContain("shm");
    assertThat(Fabric.getInfo(Hints.any().provider(" SHM ")))
        .map(Info::name)
        .containsExactly("shm");
    assertThat(Fabric.getInfo(Hints.any().provider("shm").require(Capability.BULK))).isEmpty();
  }

  @Test
  void aDomainOpensFromWhatWasFoundOrFromTheBest() {
    try (Domain best = Fabric.open();
        Domain found = Fabric.open(Fabric.getInfo(Hints.any().provider("shm")).get(0))) {
      assertThat(List.of(best.info().name(), found.info().name())).containsExactly("auto", "shm");
    }
  }
}
