package org.jfabric.conformance;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.function.Consumer;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.conformance.run.Agent;
import org.jfabric.conformance.run.RemoteHost;

/**
 * A second host that lends the kit its far side. The two talk over the tcp provider, so each must
 * have it, and both need the same secret. For one thread at a time.
 */
public final class OtherHost implements AutoCloseable {
  final RemoteHost host;
  private final String localAddress;

  private OtherHost(RemoteHost host, String localAddress) {
    this.host = host;
    this.localAddress = localAddress;
  }

  /** Connects to a host that runs {@link #serve}. */
  public static OtherHost connect(Address address) {
    try (DatagramSocket route = new DatagramSocket()) {
      route.connect(InetAddress.getByName(address.host()), address.port()); // Sends nothing.
      return new OtherHost(new RemoteHost(address), route.getLocalAddress().getHostAddress());
    } catch (IOException | UncheckedIOException e) {
      throw new FabricException(
          "There is no route to " + address + " (" + e.getMessage() + "). Check the host's name.",
          e);
    }
  }

  /**
   * Lends this host to one client, and returns the summary that the client gave at its end.
   *
   * @throws FabricException if the client goes away before that
   */
  public static String serve(
      EndpointOptions listening, String classpath, Consumer<Address> onListening) {
    return Agent.serve(listening, classpath, onListening);
  }

  String localAddress() {
    return localAddress;
  }

  /** Tells the other host how the run went, which ends its service. */
  public void finish(String summary) {
    host.finish(summary);
  }

  @Override
  public void close() {
    host.close();
  }
}
