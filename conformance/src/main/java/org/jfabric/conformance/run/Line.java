package org.jfabric.conformance.run;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.Fabric;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;

/** Notes between two hosts, over the tcp provider. Any thread may send, and one receives. */
final class Line implements AutoCloseable {
  private static final int CHUNK_BYTES = Endpoint.MAX_INJECT_BYTES;

  private final Domain domain = Fabric.open("tcp");
  private final CompletionQueue queue = domain.openCompletionQueue();
  private final MemoryRegion chunk = domain.allocate(CHUNK_BYTES);
  private final Completions done = new Completions(1);
  private final Endpoint endpoint;
  private volatile Peer peer = Peer.ANY;

  Line(EndpointOptions options) {
    try {
      endpoint = domain.openEndpoint(queue, options);
    } catch (RuntimeException e) {
      domain.close();
      throw e;
    }
  }

  Address address() {
    return endpoint.address();
  }

  void call(Address other) {
    peer = endpoint.addressVector().insert(other);
  }

  /** A note goes in chunks, of which a short one is the last. */
  synchronized void send(Note note) {
    byte[] bytes = note.encode().getBytes(UTF_8);
    for (int at = 0; at <= bytes.length; at += CHUNK_BYTES) {
      while (!endpoint
          .inject(peer, bytes, at, Math.min(CHUNK_BYTES, bytes.length - at))
          .accepted()) {
        LockSupport.parkNanos(1_000_000);
      }
    }
  }

  /** Waits for the next note; the first to send one becomes the peer. Throws if that has gone. */
  Note receive() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    byte[] part;
    do {
      checkState(endpoint.receive(peer, chunk, 0, CHUNK_BYTES, 0).accepted());
      while (queue.read(done, Duration.ofDays(1)) == 0) {
        checkState(
            !Thread.currentThread().isInterrupted(),
            "The wait for the other host was interrupted.");
      }
      if (done.status(0) != Status.OK) {
        throw new FabricException(done.message(0));
      }
      peer = done.source(0);
      part = new byte[(int) done.length(0)];
      chunk.get(0, part);
      bytes.writeBytes(part);
    } while (part.length == CHUNK_BYTES);
    return Note.decode(bytes.toString(UTF_8));
  }

  @Override
  public void close() {
    domain.close();
  }
}
