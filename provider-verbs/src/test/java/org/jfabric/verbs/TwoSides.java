package org.jfabric.verbs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jfabric.Fabric;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;

/** Two endpoints of one domain, linked through the device. */
final class TwoSides implements AutoCloseable {
  final Domain domain = Fabric.open("verbs");
  final CompletionQueue queue = domain.openCompletionQueue();
  final Completions done = new Completions(1);
  final Endpoint client = domain.openEndpoint(queue);
  final Endpoint server;
  Peer peer;

  TwoSides(EndpointOptions servers) {
    server = domain.openEndpoint(queue, servers);
    peer = client.addressVector().insert(server.address());
  }

  /** Waits for one completion. */
  Status finish(PostResult posted) {
    assertTrue(posted.accepted());
    assertEquals(1, queue.read(done, Duration.ofMinutes(1)));
    return done.status(0);
  }

  static long pinnedBytes() throws IOException {
    Matcher line =
        Pattern.compile("VmPin:\\s*(\\d+) kB")
            .matcher(Files.readString(Path.of("/proc/self/status")));
    assertTrue(line.find());
    return Long.parseLong(line.group(1)) << 10;
  }

  @Override
  public void close() {
    domain.close();
  }
}
