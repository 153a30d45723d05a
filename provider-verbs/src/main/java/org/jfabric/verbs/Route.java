package org.jfabric.verbs;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.Comparator;
import java.util.List;
import org.jfabric.api.EndpointOptions;

/** The port and the GID through which an endpoint sends. */
record Route(Port port, Port.Gid gid) {
  /** Takes what the options allow, and of that what lies nearest to the endpoint's address. */
  static Route choose(Survey survey, EndpointOptions options, InetAddress local)
      throws IOException {
    String device = options.get(VerbsProvider.DEVICE).strip();
    int number = options.get(VerbsProvider.PORT);
    int index = options.get(VerbsProvider.GID_INDEX);
    NetworkInterface own = NetworkInterface.getByInetAddress(local);
    int ownIndex = own == null ? -1 : own.getIndex();
    List<Route> all =
        survey.ports().stream()
            .flatMap(port -> port.gids().stream().map(gid -> new Route(port, gid)))
            .toList();
    return all.stream()
        .filter(route -> device.isEmpty() || route.port.device().equalsIgnoreCase(device))
        .filter(route -> number == 0 || route.port.number() == number)
        .filter(route -> index < 0 || route.gid.index() == index)
        .max(
            Comparator.comparing((Route route) -> route.gid.interfaceIndex() == ownIndex)
                .thenComparing(route -> !route.port.ethernet())
                .thenComparing(route -> route.gid.roceV2())
                .thenComparing(route -> route.gid.address().equals(local))
                .thenComparing(route -> !route.gid.address().isLinkLocalAddress())
                .thenComparing(route -> route.gid.address() instanceof Inet4Address))
        .orElseThrow(() -> new IOException(whyNone(survey, all)));
  }

  private static String whyNone(Survey survey, List<Route> all) {
    String passedOver = String.join("; ", survey.passedOver());
    if (!all.isEmpty()) {
      return "no active port fits the options verbs.device, verbs.port and verbs.gid-index. Choose"
          + " from "
          + all
          + (passedOver.isEmpty() ? "" : ". Passed over: " + passedOver);
    }
    return passedOver.isEmpty()
        ? "there is no RDMA device. If rdma link shows one, install its driver (Debian: apt install"
            + " ibverbs-providers), and give a container /dev/infiniband"
        : "no RDMA port can be used: " + passedOver;
  }

  @Override
  public String toString() {
    return port
        + " GID "
        + gid.index()
        + " ("
        + (port.ethernet()
            ? (gid.roceV2() ? "RoCE v2, " : "RoCE v1, ") + InetAddresses.toAddrString(gid.address())
            : "InfiniBand, LID " + port.lid())
        + ")";
  }
}
