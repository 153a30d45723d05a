package org.jfabric.tcp;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jfabric.api.Capability;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;

/** Reaches any host, with nothing but the JDK's sockets. Any thread may call it. */
public final class TcpProvider implements Provider {
  /** For {@link java.util.ServiceLoader}. */
  public TcpProvider() {}

  @Override
  public String name() {
    return "tcp";
  }

  @Override
  public int rank() {
    return 100;
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.REMOTE_HOSTS, Capability.BULK);
  }

  @Override
  public boolean usesSocket() {
    return true;
  }

  @Override
  public List<String> probe() throws IOException {
    List<String> devices = new ArrayList<>();
    for (NetworkInterface device : NetworkInterface.networkInterfaces().toList()) {
      String addresses =
          device
              .inetAddresses()
              .map(InetAddress::getHostAddress)
              .sorted()
              .collect(Collectors.joining(", "));
      devices.add(device.getName() + ": " + addresses);
    }
    return devices;
  }

  @Override
  public Transport open(TransportContext context) {
    return new Transport() {
      @Override
      public Link openLink(LinkContext link) throws IOException {
        return new TcpLink(link, context);
      }

      @Override
      public boolean setsUpLinksInParallel() {
        return true;
      }
    };
  }
}
