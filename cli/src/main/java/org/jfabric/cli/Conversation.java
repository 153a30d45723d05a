package org.jfabric.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.Serial;
import java.time.Duration;
import org.jfabric.Fabric;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;

/** One endpoint and its one peer, with posts that wait for room and a count of what is due. */
final class Conversation implements AutoCloseable {
  /** An operation failed because of the other side. */
  static final class PeerLost extends RuntimeException {
    @Serial private static final long serialVersionUID = 1;

    final Status status;

    PeerLost(Status status, String message) {
      super(message);
      this.status = status;
    }
  }

  static final int WINDOW = 64;

  private static final long TAG = 7;
  private static final Duration PATIENCE = Duration.ofMillis(250);
  private static final String GREETING = "jfabric 1";
  private static final int NOTE_BYTES = Endpoint.MAX_INJECT_BYTES;

  final Domain domain;
  final Endpoint endpoint;
  private final CompletionQueue queue;
  private final Completions done = new Completions(WINDOW);
  private final MemoryRegion note;
  private Peer peer = Peer.ANY;
  private Runnable whileIdle = this::probe;
  private int outstanding;
  private boolean probing;

  Conversation(String provider, EndpointOptions options) {
    domain = Fabric.open(provider);
    try {
      queue = domain.openCompletionQueue();
      endpoint = domain.openEndpoint(queue, options);
      note = domain.allocate(NOTE_BYTES);
    } catch (RuntimeException e) {
      domain.close();
      throw e;
    }
  }

  Peer peer() {
    return peer;
  }

  void greet(Address address) {
    peer = endpoint.addressVector().insert(address);
    tell(GREETING);
  }

  /** Takes the first side that greets as the peer, making a check while none has. */
  void awaitGreeting(Runnable check) {
    whileIdle = check;
    if (!hear().equals(GREETING)) {
      throw new FabricException(
          "The other side is not this release's jfabric command. Run the same one on both hosts.");
    }
    whileIdle = this::probe;
  }

  /** A flush is answered by a living peer, and fails for a dead one. */
  private void probe() {
    if (!probing) {
      probing = posted(endpoint.flush(peer, 0));
    }
  }

  /** Sends a short text, apart from the tagged messages that are measured. */
  void tell(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    while (!endpoint.inject(peer, bytes, 0, bytes.length).accepted()) {
      poll();
    }
  }

  String hear() {
    while (!posted(endpoint.receive(peer, note, 0, NOTE_BYTES, 0))) {
      poll();
    }
    byte[] bytes = new byte[(int) drainReceiving()];
    note.get(0, bytes);
    return new String(bytes, UTF_8);
  }

  void send(MemoryRegion region, long size) {
    if (size <= Endpoint.MAX_INJECT_BYTES) {
      while (!endpoint.injectTagged(peer, region, 0, (int) size, TAG).accepted()) {
        poll();
      }
    } else {
      while (!posted(endpoint.sendTagged(peer, region, 0, size, TAG, 0))) {
        poll();
      }
    }
  }

  /** From any source, as the C benchmarks do; so {@link #probe} has to notice a dead peer. */
  void receive(MemoryRegion region, long size) {
    while (!posted(endpoint.receiveTagged(Peer.ANY, region, 0, size, TAG, 0, 0))) {
      poll();
    }
  }

  /** Counts a post if it was accepted, and returns whether it was. */
  boolean posted(PostResult result) {
    if (!result.accepted()) {
      return false;
    }
    outstanding++;
    return true;
  }

  /** Reads every completion that is due. */
  void drain() {
    while (outstanding > 0) {
      await();
    }
  }

  void poll() {
    check(queue.read(done));
  }

  /** Reads every completion that is due, and returns the length of the one receive among them. */
  long drainReceiving() {
    long length = -1;
    while (outstanding > 0) {
      for (int i = await() - 1; i >= 0; i--) {
        if (done.kind(i) == OperationKind.RECEIVE) {
          length = done.length(i);
          peer = done.source(i);
        }
      }
    }
    return length;
  }

  @CanIgnoreReturnValue
  private int await() {
    int count = check(queue.read(done, PATIENCE));
    if (count == 0) {
      whileIdle.run();
    }
    return count;
  }

  @CanIgnoreReturnValue
  private int check(int count) {
    outstanding -= count;
    for (int i = 0; (probing || done.hasErrors()) && i < count; i++) {
      boolean isProbe = done.kind(i) == OperationKind.FLUSH;
      probing &= !isProbe;
      // A peer that has sent all that was due may leave without answering a probe.
      if (done.status(i) != Status.OK && (!isProbe || outstanding > 0)) {
        throw new PeerLost(done.status(i), done.message(i));
      }
    }
    return count;
  }

  @Override
  public void close() {
    domain.close();
  }
}
