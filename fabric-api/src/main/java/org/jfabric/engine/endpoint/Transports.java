package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.spi.TransportContext;

/** An endpoint's transports, each opened when a link first needs it. Called under the lock. */
final class Transports {
  private record Context(EndpointOptions options, InetAddress localAddress, Reactor reactor)
      implements TransportContext {
    @Override
    public void wakeUp() {
      reactor.wakeUp();
    }
  }

  /** For the link from the endpoint to itself. */
  final OpenTransport local =
      new OpenTransport(
          "self",
          link -> {
            throw new IOException("it has no links");
          });

  private final Context context;
  private final Map<Carrier, OpenTransport> opened = new HashMap<>();

  Transports(EndpointOptions options, InetAddress localAddress, Reactor reactor) {
    context = new Context(options, localAddress, reactor);
  }

  @CanIgnoreReturnValue
  OpenTransport of(Carrier carrier) throws IOException {
    OpenTransport transport = opened.get(carrier);
    if (transport == null) {
      try {
        transport = new OpenTransport(carrier.name, requireNonNull(carrier.provider.open(context)));
      } catch (IOException | RuntimeException | LinkageError e) {
        throw new IOException(carrier.name + " cannot open an endpoint: " + Closing.describe(e), e);
      }
      opened.put(carrier, transport);
      context.reactor.addTransport(transport);
    }
    return transport;
  }

  void failLinks(Throwable cause) {
    all().forEach(transport -> transport.wires.forEach(wire -> wire.breakInput(cause)));
  }

  void close() {
    opened.values().forEach(context.reactor::removeTransport);
    all().forEach(OpenTransport::close);
  }

  private Stream<OpenTransport> all() {
    return Stream.concat(Stream.of(local), opened.values().stream());
  }
}
