package org.jfabric.ucx;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Keeps UCX, which would listen on every interface, to the one that the endpoint was given. With no
 * names, UCX chooses.
 */
record NetDevices(List<String> names, boolean hasRdma) {
  /** A port of an RDMA device, as UCX names it; InfiniBand ones have no interface. */
  record RdmaPort(String name, String overInterface) {}

  private static final File RDMA_DEVICES = new File("/sys/class/infiniband");

  static NetDevices any() {
    return new NetDevices(List.of(), !rdmaPorts().isEmpty());
  }

  static NetDevices of(InetAddress local, String asked) throws IOException {
    if (local.isAnyLocalAddress()) {
      return any();
    }
    if (local.isLoopbackAddress()) {
      // Its peers are on this host, so a cluster-wide setting that leaves loopback out is no error.
      return choose(
          "lo", rdmaPorts(), asked.contains("^") ? "lo" : "lo," + asked.replace("all", ""));
    }
    NetworkInterface own = NetworkInterface.getByInetAddress(local);
    if (own == null) {
      throw new IOException(
          "no interface has the address "
              + local.getHostAddress()
              + ". Listen on one that ip address shows");
    }
    return choose(own.getName(), rdmaPorts(), asked);
  }

  /** Narrows the value of UCX_NET_DEVICES to the interface and to RDMA ports. */
  static NetDevices choose(String own, List<RdmaPort> ports, String asked) throws IOException {
    boolean excludes = asked.strip().startsWith("^");
    List<String> named =
        Splitter.on(CharMatcher.anyOf(",^")).trimResults().omitEmptyStrings().splitToList(asked);
    boolean picks = !excludes && !named.isEmpty() && !named.contains("all");
    List<String> chosen =
        Stream.concat(
                Stream.of(own),
                ports.stream()
                    .filter(
                        port ->
                            picks || port.overInterface.isEmpty() || port.overInterface.equals(own))
                    .map(RdmaPort::name))
            .filter(
                name ->
                    picks == (named.contains(name) || named.contains(name.replaceFirst(":.*", ""))))
            .toList();
    if (chosen.isEmpty()) {
      throw new IOException(
          "UCX_NET_DEVICES="
              + asked
              + " leaves no device for an endpoint on "
              + own
              + ". Listen on an interface that it allows, or change it");
    }
    return new NetDevices(chosen, !chosen.equals(List.of(own)));
  }

  private static List<RdmaPort> rdmaPorts() {
    List<RdmaPort> ports = new ArrayList<>();
    for (File device : list(RDMA_DEVICES)) {
      for (File port : list(new File(device, "ports"))) {
        ports.add(new RdmaPort(device.getName() + ":" + port.getName(), interfaceOf(port)));
      }
    }
    return ports;
  }

  private static String interfaceOf(File port) {
    try (InputStream name = new FileInputStream(new File(port, "gid_attrs/ndevs/0"))) {
      return new String(name.readAllBytes(), UTF_8).strip();
    } catch (IOException infiniBand) {
      return "";
    }
  }

  private static File[] list(File folder) {
    return Objects.requireNonNullElse(folder.listFiles(), new File[0]);
  }
}
