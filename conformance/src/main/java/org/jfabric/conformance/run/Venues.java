package org.jfabric.conformance.run;

import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.jfabric.conformance.stage.Programs;
import org.jfabric.conformance.stage.Venue;

/** The two hosts for a rule that needs more than two plain JVMs. */
public final class Venues implements AutoCloseable {
  private static final String NEAR_ADDRESS = "198.51.100.1";
  private static final String FAR_ADDRESS = "198.51.100.2";

  public final Host near;
  public final Host far;
  private final String namespace = "jfabric-" + UUID.randomUUID();
  private final Venue venue;

  /** Throws if the venue cannot be had here. */
  public Venues(Venue venue, String classpath) throws IOException {
    this.venue = venue;
    ThisHost plain = new ThisHost(classpath, "127.0.0.1", UUID.randomUUID().toString());
    if (venue == Venue.NAMESPACES) {
      makeNamespaces();
      near = plain.under(enter("near"), NEAR_ADDRESS);
      far = plain.under(enter("far"), FAR_ADDRESS);
    } else {
      near =
          switch (venue) {
            case SMALL_HEAP -> plain.withFlags(List.of("-Xmx64m", "-XX:MaxDirectMemorySize=256m"));
            case FEW_DESCRIPTORS -> plain.under("ulimit -n 256; exec", "127.0.0.1");
            default -> plain;
          };
      far = near;
    }
  }

  private String enter(String side) {
    return "PATH=$PATH:/usr/sbin:/sbin; exec ip netns exec " + namespace + "-" + side;
  }

  private void makeNamespaces() throws IOException {
    try {
      Programs.shell(
          """
          ip netns add %1$s-near; ip netns add %1$s-far
          ip netns exec %1$s-near nft list ruleset
          ip -n %1$s-near link add wire type veth peer name wire netns %1$s-far
          ip -n %1$s-near address add %2$s/24 dev wire; ip -n %1$s-far address add %3$s/24 dev wire
          for side in near far; do ip -n %1$s-$side link set lo up; ip -n %1$s-$side link set wire up; done
          for side in near far; do timeout 20 sh -c "until ip -n %1$s-$side link show wire | grep -q 'state UP'; do sleep 0.1; done"; done
          """
              .formatted(namespace, NEAR_ADDRESS, FAR_ADDRESS));
    } catch (IOException e) {
      close();
      throw new IOException(
          "Network namespaces cannot be made, which needs root, iproute2 and nftables ("
              + e.getMessage()
              + ").",
          e);
    }
  }

  @Override
  public void close() throws IOException {
    if (venue == Venue.NAMESPACES) {
      Programs.shell("for side in near far; do ip netns delete " + namespace + "-$side || :; done");
    }
  }
}
