package org.jfabric.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.Envelope;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/**
 * The steps of collectives, on an endpoint of their own. A pair's messages match in order whatever
 * their tags, and the tag says what its sender is doing, so ranks that disagree find out.
 *
 * <p>A rank that cannot go on tells its neighbours why, in an untagged message, and closes. They
 * see it go, read the reason, and do the same.
 */
final class Exchange {
  static final int NOBODY = -1;
  private static final Duration A_MOMENT = Duration.ofMillis(1);
  private static final Duration FOREVER = Duration.ofDays(365);

  final int rank;
  final int size;
  private final Domain domain;
  private final Endpoint endpoint;
  private final CompletionQueue queue;
  private final List<Peer> peers;
  private final Completions done = new Completions(2);
  private MemoryRegion out;
  private MemoryRegion in;
  private long tag;
  private long calls;
  private volatile @Nullable String failure;
  private volatile boolean closed;

  Exchange(int rank, Domain domain, Endpoint endpoint, CompletionQueue queue, List<Peer> peers) {
    this.rank = rank;
    this.size = peers.size();
    this.domain = domain;
    this.endpoint = endpoint;
    this.queue = queue;
    this.peers = peers;
    out = domain.allocate(Endpoint.MAX_INJECT_BYTES);
    in = domain.allocate(Endpoint.MAX_INJECT_BYTES);
  }

  /** Waits for a completion. An interrupt ends the job, which cannot take a step back. */
  static void read(CompletionQueue queue, Completions into) {
    while (queue.read(into, FOREVER) == 0) {
      if (Thread.currentThread().isInterrupted()) {
        throw new JobException("The thread was interrupted while it waited for other ranks.");
      }
    }
  }

  void onClose() {
    closed = true;
    failure = "The job was closed.";
  }

  /** Starts a collective, in which no step moves more than {@code mostBytes}. */
  void begin(Call call, int variant, long elements, long mostBytes) {
    if (failure != null) {
      throw new JobException(failure);
    }
    if (mostBytes > out.size()) {
      MemoryRegion moreOut = domain.allocate(mostBytes);
      MemoryRegion moreIn = domain.allocate(mostBytes);
      out.close();
      in.close();
      out = moreOut;
      in = moreIn;
    }
    tag = call.tag(variant, elements, calls++);
  }

  /** Returns the bytes of the next step's send. */
  MemoryRegion out() {
    return out;
  }

  /** Returns the bytes of the last step's receive. */
  MemoryRegion in() {
    return in;
  }

  /**
   * Sends to one rank and receives from another at the same time. Either may be {@link #NOBODY}.
   */
  void step(int to, MemoryRegion source, long bytes, int from) {
    int due = 0;
    if (to != NOBODY) {
      due += send(to, source, bytes);
    }
    if (from != NOBODY) {
      endpoint.receiveTagged(peers.get(from), in, 0, in.size(), 0, -1, 0).orThrow();
      due++;
    }
    if (due == 0) {
      check(queue.read(done)); // Else the next inject would wait to be gathered.
    }
    for (; due > 0; due -= done.size()) {
      try {
        read(queue, done);
      } catch (JobException interrupted) {
        throw fail("Rank " + rank + " was interrupted in a collective.");
      }
      check(done.size());
    }
  }

  /** Returns how many completions it will have. */
  private int send(int to, MemoryRegion source, long bytes) {
    Peer peer = peers.get(to);
    // A rank that only sends can get so far ahead that it is refused.
    boolean injects = bytes <= Endpoint.MAX_INJECT_BYTES;
    while (!(injects
            ? endpoint.injectTagged(peer, source, 0, (int) bytes, tag)
            : endpoint.sendTagged(peer, source, 0, bytes, tag, 0))
        .accepted()) {
      check(queue.read(done, A_MOMENT));
    }
    return injects ? 0 : 1;
  }

  private void check(int count) {
    for (int i = 0; i < count; i++) {
      Status status = done.status(i);
      if (status != Status.OK && status != Status.TRUNCATED) {
        throw fail(whyGone(done.source(i), status, done.message(i)));
      }
      if (done.kind(i) == OperationKind.RECEIVE && done.tag(i) != tag) {
        throw fail(
            "The ranks disagree: rank "
                + rank
                + " is in "
                + Call.describe(tag)
                + ", and rank "
                + peers.indexOf(done.source(i))
                + " in "
                + Call.describe(done.tag(i))
                + ".");
      }
    }
  }

  private String whyGone(Peer peer, Status status, String message) {
    if (status == Status.CANCELLED) {
      return "The job was closed.";
    }
    long length = endpoint.peek(peer).map(Envelope::length).orElse(-1L);
    if (length >= 0 && length <= Endpoint.MAX_INJECT_BYTES) {
      try (MemoryRegion text = domain.allocate(length)) {
        byte[] bytes = new byte[(int) length];
        endpoint
            .receive(peer, text, 0, length, 0)
            .orThrow(); // It is here, so this is done at once.
        text.get(0, bytes);
        return new String(bytes, UTF_8);
      }
    }
    return "Rank "
        + peers.indexOf(peer)
        + (status == Status.PEER_CLOSED ? " has left the job. " : " has failed. ")
        + message;
  }

  /** A neighbour that is too far behind to be told sees only that this rank has left. */
  @CanIgnoreReturnValue
  private boolean tell(Peer neighbour, byte[] notice) {
    return endpoint.inject(neighbour, notice, 0, notice.length).accepted();
  }

  private JobException fail(String why) {
    failure = why;
    byte[] notice =
        Ascii.truncate(
                CharMatcher.ascii().negate().replaceFrom(why, '?'),
                Endpoint.MAX_INJECT_BYTES,
                "...")
            .getBytes(UTF_8);
    if (!closed) {
      // Every step's partners lie a power of two away.
      IntStream.iterate(1, distance -> distance < size, distance -> 2 * distance)
          .flatMap(
              distance -> IntStream.of((rank + distance) % size, (rank - distance + size) % size))
          .distinct()
          .forEach(neighbour -> tell(peers.get(neighbour), notice));
      endpoint.close();
    }
    return new JobException(why);
  }
}
