package org.jfabric.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jfabric.Fabric;
import org.jfabric.api.Access;
import org.jfabric.api.Domain;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only the emulated guest can show. {@code scripts/test-on-soft-roce} runs it there. */
@Timeout(600)
class SoftRoceChecks {
  private static final int SIZE = 64 * 1024;
  private static final int PACKET_BYTES = 1024;

  /** Some of these change the machine, so they refuse any other. */
  @BeforeAll
  static void needTheGuest() {
    assertThat(new File("/sys/class/infiniband").list())
        .containsExactlyInAnyOrder("rxe0", "rxe_down");
  }

  private static long counter(String name) throws IOException, InterruptedException {
    Thread.sleep(50); // The kernel keeps the counters for 10 ms.
    return Long.parseLong(
        Files.readString(Path.of("/sys/class/infiniband/rxe0/ports/1/hw_counters", name)).strip());
  }

  private static String shell(String script) throws Exception {
    ProcessBuilder builder = new ProcessBuilder("bash", "-ec", script).redirectErrorStream(true);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private static String runWithout(String capabilities, String setUp) throws Exception {
    return shell(
        setUp
            + "; setpriv --bounding-set "
            + capabilities
            + " "
            + System.getProperty("java.home")
            + "/bin/java "
            + RestrictedProgram.class.getName());
  }

  @Test
  void theLiveDeviceIsChosenAndTheOtherExplained() {
    try (Domain domain = Fabric.open("verbs")) {
      assertThat(domain.info().devices())
          .containsExactly(
              "rxe0 port 1 GID 1 (RoCE v2, 10.77.0.1): the default",
              "passed over rxe_down port 1: it is down. Bring its interface up");
      assertThatThrownBy(
              () ->
                  domain.openEndpoint(
                      domain.openCompletionQueue(),
                      EndpointOptions.defaults().with(VerbsProvider.DEVICE, "rxe_down")))
          .hasMessageContaining("rxe_down port 1: it is down");
    }
  }

  /** The device counts packets of every kind, and sends and receives apart. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1024})
  void underALeaseReadsAndWritesAreRdmaOperations(int leases) throws Exception {
    try (TwoSides sides =
        new TwoSides(EndpointOptions.defaults().with(EndpointOptions.LEASES, leases))) {
      MemoryRegion local = sides.domain.allocate(SIZE);
      RemoteKey key = sides.domain.allocate(SIZE, Access.values()).remoteKey();
      assertEquals(Status.OK, sides.finish(sides.client.read(sides.peer, local, 0, 8, key, 0, 1)));
      long packets = counter("sent_pkts");
      long receives = counter("rdma_recvs");
      long notReady = counter("rcvd_rnr_err");
      for (int i = 0; i < 50; i++) {
        assertEquals(
            Status.OK, sides.finish(sides.client.write(sides.peer, local, 0, SIZE, key, 0, 1)));
        assertEquals(
            Status.OK, sides.finish(sides.client.read(sides.peer, local, 0, SIZE, key, 0, 1)));
      }
      packets = counter("sent_pkts") - packets;
      receives = counter("rdma_recvs") - receives;
      System.out.println(
          "With "
              + leases
              + " leases, 100 transfers took "
              + packets
              + " packets and "
              + receives
              + " receives.");
      assertThat(packets).isGreaterThanOrEqualTo(100 * SIZE / PACKET_BYTES);
      assertThat(receives).isBetween(leases == 0 ? 100L : 0L, leases == 0 ? 1000L : 0L);
      assertThat(counter("rcvd_rnr_err")).as("sends that found no receive").isEqualTo(notReady);
    }
  }

  @Test
  void postsAndPollsMakeNoGarbage() {
    int rounds = 2000;
    try (TwoSides sides = new TwoSides(EndpointOptions.defaults())) {
      MemoryRegion region = sides.domain.allocate(SIZE, Access.values());
      RemoteKey key = region.remoteKey();
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      long allocated = 0;
      for (int pass = 0; pass < 2; pass++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < rounds; i++) {
          int size = i % 100 == 0 ? SIZE : 8;
          assertTrue(
              sides.server.receive(Peer.ANY, region, 0, size, 1).accepted()
                  && sides.client.send(sides.peer, region, 0, size, 1).accepted()
                  && sides.client.read(sides.peer, region, 0, 8, key, 8, 1).accepted());
          for (int due = 3; due > 0; due -= sides.queue.read(sides.done)) {
            assertFalse(sides.done.hasErrors());
          }
        }
        allocated = threads.getCurrentThreadAllocatedBytes() - before;
      }
      assertThat(allocated).as("bytes in %s rounds", rounds).isLessThan(rounds);
    }
  }

  @Test
  void anIdlePeerPinsLittleMemory() throws IOException {
    try (TwoSides sides = new TwoSides(EndpointOptions.defaults())) {
      assertEquals(Status.OK, sides.finish(sides.client.flush(sides.peer, 1)));
      assertThat(TwoSides.pinnedBytes() / 2).isBetween((long) Messages.BLOCK_BYTES, 160L << 10);
    }
    assertThat(TwoSides.pinnedBytes()).isZero();
  }

  @Test
  void aPortThatGoesDownFailsItsPeersAndComesBack() throws Exception {
    try (TwoSides sides = new TwoSides(EndpointOptions.defaults())) {
      assertEquals(Status.OK, sides.finish(sides.client.flush(sides.peer, 1)));
      PostResult posted = sides.client.receive(sides.peer, sides.domain.allocate(8), 0, 8, 1);
      Peer client = sides.server.addressVector().insert(sides.client.address());
      PostResult opposite = sides.server.receive(client, sides.domain.allocate(8), 0, 8, 2);
      try {
        shell("ip link set roce0 down");
        // The side that hears it from the device second may have heard it from the other before.
        assertEquals(Status.PEER_FAILED, sides.finish(posted));
        String first = sides.done.message(0);
        assertEquals(Status.PEER_FAILED, sides.finish(opposite));
        assertThat(first + sides.done.message(0)).contains("rxe0 port 1 reports \"port error\"");
        assertThatThrownBy(() -> Fabric.open("verbs"))
            .hasMessageContaining("no RDMA port can be used: rxe0 port 1: it is down");
      } finally {
        shell(
            "ip link set roce0 up; until ibv_devinfo -v -d rxe0 | grep -q 10.77.0.1; do sleep 0.1;"
                + " done");
      }
      sides.peer = sides.client.addressVector().insert(sides.server.address());
      assertEquals(Status.OK, sides.finish(sides.client.flush(sides.peer, 1)));
    }
  }

  @Test
  void pastTheLockLimitRegionsAreCopiedAndPeersRefusedWithTheRemedy() throws Exception {
    assertThat(runWithout("-ipc_lock", "ulimit -l 3072"))
        .containsSubsequence(
            "bytes are copied", "ulimit -l", "OK 42", "No link to", "ulimit -l", "pinned: 0");
  }

  @Test
  void aLockLimitBelowOneLinkMakesItUnusable() throws Exception {
    assertThat(runWithout("-ipc_lock", "ulimit -l 64"))
        .containsSubsequence("verbs is not usable", "ulimit -l", "pinned: 0");
  }

  @Test
  void noPermissionNamesTheFiles() throws Exception {
    assertThat(
            runWithout(
                "-dac_override",
                "trap 'chmod 666 /dev/infiniband/uverbs*' EXIT; chmod 0 /dev/infiniband/uverbs*"))
        .containsSubsequence(
            "verbs is not usable",
            "opening it failed",
            "/dev/infiniband/uverbs*",
            "read and write access");
  }
}
