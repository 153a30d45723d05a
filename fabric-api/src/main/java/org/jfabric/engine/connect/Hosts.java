package org.jfabric.engine.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jfabric.api.Address;
import org.jfabric.api.FabricException;

/** Host names, interfaces and this machine's place in the network. Look-ups may block. */
public final class Hosts {
  /** Tells this kernel and network namespace from others; 0 where the system does not say. */
  static final int NETWORK = fingerprint();

  /** Tells this kernel from others, whatever their host names. */
  static final String MACHINE = Integer.toHexString(bootId().hashCode());

  private Hosts() {}

  /** Returns where to dial an address. */
  public static List<InetSocketAddress> resolve(Address address) {
    try {
      return Arrays.stream(InetAddress.getAllByName(address.host()))
          .map(host -> new InetSocketAddress(host, address.port()))
          .toList();
    } catch (UnknownHostException e) {
      throw new FabricException(
          "The host \""
              + address.host()
              + "\" is unknown. Check its spelling, or give its IP address.",
          e);
    }
  }

  /** Returns whether the address is on the loopback of another host or network namespace. */
  public static boolean isForeignLoopback(Address address, InetSocketAddress resolved) {
    return resolved.getAddress().isLoopbackAddress()
        && address.network() != 0
        && NETWORK != 0
        && address.network() != NETWORK;
  }

  static StandardProtocolFamily family(InetAddress address) {
    return address instanceof Inet4Address
        ? StandardProtocolFamily.INET
        : StandardProtocolFamily.INET6;
  }

  /** Returns the address of an interface or of a host name. */
  static InetAddress local(String name) {
    try {
      NetworkInterface device = name.isEmpty() ? null : NetworkInterface.getByName(name);
      if (device == null) {
        return InetAddress.getByName(name);
      }
      return preferred(device.inetAddresses())
          .orElseThrow(
              () ->
                  new FabricException(
                      "The interface "
                          + name
                          + " has no usable address. Give it one, or name another."));
    } catch (IOException e) {
      throw new FabricException(
          "\""
              + name
              + "\" is neither an interface nor a known host. Give one of this machine's"
              + " interfaces, names or IP addresses.",
          e);
    }
  }

  /** Returns an address that peers can dial to reach one that was bound, perhaps a wildcard. */
  static InetAddress dialable(InetAddress bound) throws IOException {
    if (!bound.isAnyLocalAddress()) {
      return bound;
    }
    List<NetworkInterface> devices = new ArrayList<>(NetworkInterface.networkInterfaces().toList());
    devices.sort(Comparator.comparingInt(NetworkInterface::getIndex));
    List<InetAddress> candidates = new ArrayList<>();
    for (NetworkInterface device : devices) {
      if (device.isUp() && !device.isLoopback()) {
        device
            .inetAddresses()
            .filter(address -> bound instanceof Inet6Address || address instanceof Inet4Address)
            .forEach(candidates::add);
      }
    }
    return preferred(candidates.stream()).orElse(InetAddress.getLoopbackAddress());
  }

  private static Optional<InetAddress> preferred(Stream<InetAddress> addresses) {
    return addresses
        .filter(address -> !(address instanceof Inet6Address && address.isLinkLocalAddress()))
        .min(Comparator.comparing(address -> address instanceof Inet6Address));
  }

  private static int fingerprint() {
    try {
      return (bootId() + Files.readSymbolicLink(Path.of("/proc/self/ns/net"))).hashCode();
    } catch (IOException | UnsupportedOperationException notLinux) {
      return 0;
    }
  }

  private static String bootId() {
    try (InputStream id = new FileInputStream("/proc/sys/kernel/random/boot_id")) {
      return new String(id.readAllBytes(), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }
}
