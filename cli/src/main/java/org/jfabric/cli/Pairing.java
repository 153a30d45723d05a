package org.jfabric.cli;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Consumer;
import org.jfabric.Fabric;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** Brings the two sides of a run together: on this host, or by --listen and --connect. */
final class Pairing {
  private static final Duration DEATH_NOTICE = Duration.ofSeconds(1);

  @CommandLine.Option(
      names = "--provider",
      paramLabel = "P",
      description = "shm by default; tcp with --listen or --connect.")
  @Nullable String provider;

  @Mixin Sides sides = new Sides();
  @Mixin Plugins plugins = new Plugins();

  boolean listens() {
    return !sides.isLocal() && sides.listen != null;
  }

  /** Serves one client, and returns the outcome that it told. */
  String serve() {
    plugins.load();
    try (Conversation talk =
        new Conversation(provider == null ? "tcp" : provider, sides.listenOptions())) {
      Address address = talk.endpoint.address();
      System.err.println(
          "Listening. On the other side, add: --provider "
              + address.provider()
              + " --connect "
              + HostAndPort.fromParts(address.host(), address.port()));
      talk.awaitGreeting(() -> {});
      return Server.serve(talk);
    }
  }

  /** Runs the client's part against a server, which it starts unless told where one is. */
  void drive(Consumer<Conversation> client) {
    plugins.load();
    if (!sides.isLocal()) {
      Address server = Address.parse(requireNonNull(sides.connect));
      String name =
          provider != null ? provider : server.provider().isEmpty() ? "tcp" : server.provider();
      checkArgument(
          provider != null
              || server.provider().isEmpty()
              || Fabric.providers().stream().anyMatch(info -> info.name().equals(name)),
          "%s names no provider that is here. Write --connect HOST:PORT.",
          server);
      try (Conversation talk = new Conversation(name, EndpointOptions.defaults())) {
        talk.greet(server);
        System.err.println(
            "Connecting to "
                + server
                + ", for up to "
                + EndpointOptions.CONNECT_TIMEOUT.defaultValue().toSeconds()
                + " s.");
        client.accept(talk);
      }
      return;
    }
    String secret = UUID.randomUUID().toString();
    try (Conversation talk =
            new Conversation(
                provider == null ? "shm" : provider,
                EndpointOptions.defaults().with(EndpointOptions.SECRET, secret));
        SecondProcess second =
            new SecondProcess(plugins.fullClasspath(), talk.endpoint.address(), secret)) {
      try {
        talk.awaitGreeting(() -> second.checkAlive(Duration.ZERO));
        client.accept(talk);
      } catch (Conversation.PeerLost e) {
        second.checkAlive(DEATH_NOTICE);
        throw e;
      } finally {
        talk.close(); // Before the wait for the second process, whose own close waits for this one.
      }
    }
  }
}
