package org.jfabric.engine.connect;

import com.google.common.base.CharMatcher;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Longs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.HexFormat;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;

/** An endpoint's listening socket, bound as its options say, and the address that it advertises. */
public final class Listener implements AutoCloseable {
  private static final int BACKLOG = 4096;

  private final ServerSocketChannel socket;
  private final InetAddress bound;
  private final Address address;

  private Listener(ServerSocketChannel socket, InetAddress bound, Address address) {
    this.socket = socket;
    this.bound = bound;
    this.address = address;
  }

  /** Binds, which may look up a name and so must not be done under the lock. */
  public static Listener bind(String provider, EndpointOptions options) {
    InetAddress host = Hosts.local(unbracketed(options.get(EndpointOptions.HOST)));
    int port = options.get(EndpointOptions.PORT);
    ServerSocketChannel socket = null;
    try {
      socket = ServerSocketChannel.open(Hosts.family(host));
      socket.bind(new InetSocketAddress(host, port), BACKLOG).configureBlocking(false);
      Listener listener =
          new Listener(
              socket, host, advertise(provider, options, host, socket.socket().getLocalPort()));
      socket = null;
      return listener;
    } catch (IOException | UnsupportedOperationException e) {
      throw new FabricException(
          "Cannot listen on "
              + HostAndPort.fromParts(InetAddresses.toAddrString(host), port)
              + ": "
              + Closing.describe(e)
              + (socket == null && e instanceof IOException
                  ? ". Raise the limit on open files (ulimit -n), or close other endpoints."
                  : ". Choose a free port (0 takes any) and an address of this machine."),
          e);
    } finally {
      Closing.quietly(socket);
    }
  }

  private static Address advertise(
      String provider, EndpointOptions options, InetAddress bound, int boundPort)
      throws IOException {
    String host = unbracketed(options.get(EndpointOptions.ADVERTISED_HOST));
    int port = options.get(EndpointOptions.ADVERTISED_PORT);
    HostAndPort place =
        HostAndPort.fromParts(
            host.isEmpty()
                ? InetAddresses.toAddrString(
                    InetAddress.getByAddress(Hosts.dialable(bound).getAddress()))
                : host,
            port == 0 ? boundPort : port);
    long incarnation = Longs.fromByteArray(Secret.randomBytes(Long.BYTES)) | 1;
    return Address.parse(
        provider
            + "://"
            + place
            + "/"
            + HexFormat.of().toHexDigits(incarnation)
            + "-"
            + HexFormat.of().toHexDigits(Hosts.NETWORK));
  }

  private static String unbracketed(String host) {
    return CharMatcher.anyOf("[]").trimFrom(host.strip());
  }

  ServerSocketChannel socket() {
    return socket;
  }

  public InetAddress boundAddress() {
    return bound;
  }

  public Address address() {
    return address;
  }

  @Override
  public void close() {
    Closing.quietly(socket);
  }
}
