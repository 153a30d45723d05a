package org.jfabric.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.List;
import org.jfabric.api.EndpointOptions;
import org.junit.jupiter.api.Test;

/** The choice among ports, which Soft-RoCE cannot all show. */
class RouteTest {
  private static final InetAddress LOCAL = InetAddress.getLoopbackAddress();
  private static final long LINK_LOCAL = 0xfe80L << 48;
  private static final Port INFINIBAND =
      port("ib", false, new Port.Gid(0, LINK_LOCAL, 1, false, 0));

  private static Port port(String name, boolean ethernet, Port.Gid... gids) {
    return new Port(name, 1, ethernet, 7, ethernet, 5, 1024, 16, 16, List.of(gids));
  }

  private static Port roce(int interfaceIndex) {
    return port(
        "roce",
        true,
        new Port.Gid(0, LINK_LOCAL, 1, false, interfaceIndex),
        new Port.Gid(1, LINK_LOCAL, 1, true, interfaceIndex),
        new Port.Gid(2, 0, 0xffff0a000001L, false, interfaceIndex),
        new Port.Gid(3, 0, 0xffff0a000001L, true, interfaceIndex));
  }

  private static String choose(EndpointOptions options, Port... ports) throws IOException {
    return Route.choose(
            new Survey(List.of(ports), List.of("other port 1: it is down")), options, LOCAL)
        .toString();
  }

  @Test
  void roceV2OnTheEndpointsInterfaceComesFirstAndThenInfiniBand() throws IOException {
    int own = NetworkInterface.getByInetAddress(LOCAL).getIndex();
    assertThat(choose(EndpointOptions.defaults(), INFINIBAND, roce(own)))
        .isEqualTo("roce port 1 GID 3 (RoCE v2, 10.0.0.1)");
    assertThat(choose(EndpointOptions.defaults(), roce(own + 1), INFINIBAND))
        .isEqualTo("ib port 1 GID 0 (InfiniBand, LID 7)");
  }

  @Test
  void optionsOverrideTheChoice() throws IOException {
    EndpointOptions options =
        EndpointOptions.defaults()
            .with(VerbsProvider.DEVICE, " RoCE\n")
            .with(VerbsProvider.GID_INDEX, 2);
    assertThat(choose(options, INFINIBAND, roce(99)))
        .isEqualTo("roce port 1 GID 2 (RoCE v1, 10.0.0.1)");
    assertThatThrownBy(() -> choose(options.with(VerbsProvider.PORT, 2), INFINIBAND))
        .hasMessageContainingAll("Choose from [ib port 1 GID 0", "other port 1: it is down");
  }

  @Test
  void withNoDeviceTheRemedyIsTheDriver() {
    assertThatThrownBy(
            () -> Route.choose(new Survey(List.of(), List.of()), EndpointOptions.defaults(), LOCAL))
        .hasMessageContainingAll("there is no RDMA device", "ibverbs-providers");
  }

  @Test
  void infiniBandNeedsAGidOnlyAcrossSubnets() throws IOException {
    LinkName own =
        LinkName.decode(new LinkName(false, false, 7, LINK_LOCAL, 1, 5, 16, 1, 2, 3).encode());
    assertThat(own.needsGidTo(new LinkName(false, false, 8, LINK_LOCAL, 2, 5, 16, 1, 2, 3)))
        .isFalse();
    assertThat(own.needsGidTo(new LinkName(false, false, 8, LINK_LOCAL + 1, 2, 5, 16, 1, 2, 3)))
        .isTrue();
    assertThatThrownBy(() -> own.checkCanTalkTo(new LinkName(true, true, 0, 0, 2, 5, 16, 1, 2, 3)))
        .hasMessageContaining("InfiniBand and the other's RoCE");
  }
}
