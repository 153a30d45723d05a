package org.jfabric.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;

/** Where a rank listens, and how it finds rank 0: by the root's address, or else through a file. */
final class Venue {
  private final Launch launch;
  private final Path file;

  Venue(Launch launch) {
    this.launch = launch;
    file =
        Path.of(
            System.getProperty("java.io.tmpdir"),
            "jfabric-job-"
                + Hashing.sha256()
                    .hashString(System.getProperty("user.name") + "/" + launch.localId(), UTF_8)
                    .toString()
                    .substring(0, 32));
  }

  /** Returns the options with the address that the other ranks can reach, unless they name one. */
  EndpointOptions listening(EndpointOptions options) {
    if (launch.root().isEmpty()
        || !options.get(EndpointOptions.HOST).equals(EndpointOptions.HOST.defaultValue())) {
      return options;
    }
    Address root = launch.root().get();
    try (DatagramSocket route = new DatagramSocket()) {
      route.connect(InetAddress.getByName(root.host()), root.port()); // Sends nothing.
      // On its own host, a name often means loopback.
      boolean meantForOthers =
          !root.host().equals("localhost") && !InetAddresses.isInetAddress(root.host());
      return options.with(
          EndpointOptions.HOST,
          route.getLocalAddress().isLoopbackAddress() && meantForOthers
              ? "0.0.0.0"
              : route.getLocalAddress().getHostAddress());
    } catch (IOException | UncheckedIOException e) {
      throw new JobException(
          "There is no route to "
              + root
              + ", which "
              + Launch.ROOT
              + " names ("
              + e.getMessage()
              + "). Check the host's name.",
          e);
    }
  }

  /** Returns the options for the endpoint through which ranks join. */
  EndpointOptions forJoining(EndpointOptions listening) {
    int port = launch.rank() == 0 ? launch.root().map(Address::port).orElse(0) : 0;
    return listening
        .with(EndpointOptions.PORT, port)
        .with(EndpointOptions.ADVERTISED_PORT, 0)
        .with(EndpointOptions.CONNECT_TIMEOUT, launch.timeout());
  }

  void publish(Address root) {
    if (launch.root().isEmpty()) {
      try {
        Path draft = Files.writeString(Files.createTempFile("jfabric-job", null), root.toString());
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      } catch (IOException e) {
        throw new JobException(
            file
                + " cannot be written ("
                + e
                + "). Set java.io.tmpdir to a folder that all ranks share, or set "
                + Launch.ROOT
                + ".",
            e);
      }
    }
  }

  void retract() {
    if (launch.root().isEmpty()) {
      file.toFile().delete();
    }
  }

  /** Returns rank 0's address, which may be that of an earlier job that was killed. */
  Optional<Address> findRoot() {
    try {
      return launch.root().isPresent()
          ? launch.root()
          : Optional.of(Address.parse(Files.readString(file)));
    } catch (IOException | IllegalArgumentException notYet) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    return launch.root().map(Address::toString).orElse("the address in " + file);
  }
}
