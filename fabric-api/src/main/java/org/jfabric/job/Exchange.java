package org.jfabric.job;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.FabricException;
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
  private static final Duration A_WHILE = Duration.ofMillis(500);
  private static final String CLOSED = "The job was closed.";

  /** A rank that never waits reads the notices all the same, so that they do not pile up. */
  private static final int CALLS_PER_LOOK = 256;

  final int rank;
  final int size;
  private final Domain domain;
  private final Endpoint endpoint;
  private final CompletionQueue queue;
  private final List<Peer> peers;
  private final Notices notices;
  private final Completions done = new Completions(2);
  private MemoryRegion out;
  private MemoryRegion in;
  private long tag;
  private int due;
  private long quietMillis;
  private volatile @Nullable String failure;
  private volatile boolean closed;

  Exchange(int rank, Domain domain, Endpoint endpoint, CompletionQueue queue, List<Peer> peers) {
    this.rank = rank;
    this.size = peers.size();
    this.domain = domain;
    this.endpoint = endpoint;
    this.queue = queue;
    this.peers = peers;
    notices = new Notices(rank, domain, endpoint, peers);
    out = domain.allocate(Endpoint.MAX_INJECT_BYTES);
    in = domain.allocate(Endpoint.MAX_INJECT_BYTES);
  }

  void onClose() {
    closed = true;
    failure = CLOSED;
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
    tag = call.tag(variant, elements, notices.calls());
    notices.onCall(tag);
    try {
      if (notices.calls() % CALLS_PER_LOOK == 0) {
        readNotices();
      }
    } catch (IllegalStateException e) {
      throw unlessClosed(e);
    }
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
    try {
      swap(to, source, bytes, from);
    } catch (IllegalStateException e) {
      throw unlessClosed(e);
    }
  }

  private void swap(int to, MemoryRegion source, long bytes, int from) {
    quietMillis = 0;
    if (to != NOBODY) {
      send(to, source, bytes);
    }
    if (from != NOBODY) {
      endpoint.receiveTagged(peers.get(from), in, 0, in.size(), 0, -1, 0).orThrow();
      due++;
    }
    if (due == 0) {
      check(queue.read(done)); // Else the next inject would wait to be gathered.
    }
    while (due > 0) {
      await(A_WHILE, to, from);
    }
  }

  private void send(int to, MemoryRegion source, long bytes) {
    Peer peer = peers.get(to);
    // A rank that only sends can get so far ahead that it is refused.
    boolean injects = bytes <= Endpoint.MAX_INJECT_BYTES;
    while (!(injects
            ? endpoint.injectTagged(peer, source, 0, (int) bytes, tag)
            : endpoint.sendTagged(peer, source, 0, bytes, tag, 0))
        .accepted()) {
      await(A_MOMENT, to, NOBODY);
    }
    due += injects ? 0 : 1;
  }

  private void await(Duration time, int to, int from) {
    int count = queue.read(done, time);
    if (count > 0) {
      check(count);
    } else {
      onQuiet(time.toMillis(), to, from);
    }
  }

  /**
   * Tells of its wait each time that has doubled, so that a rank that computes for hours gets few
   * notices.
   */
  private void onQuiet(long millis, int to, int from) {
    if (Thread.currentThread().isInterrupted()) {
      throw fail("Rank " + rank + " was interrupted in a collective.");
    }
    long before = Long.highestOneBit(quietMillis / A_WHILE.toMillis());
    quietMillis += millis;
    readNotices();
    if (Long.highestOneBit(quietMillis / A_WHILE.toMillis()) != before) {
      IntStream.of(to, from)
          .filter(other -> other != NOBODY)
          .distinct()
          .forEach(notices::tellOfWait);
    }
  }

  private void readNotices() {
    Optional<String> why = notices.read();
    if (why.isPresent()) {
      throw fail(why.get());
    }
  }

  /** Another thread may close the job at any moment. */
  private RuntimeException unlessClosed(IllegalStateException misuse) {
    return closed ? new JobException(CLOSED, misuse) : misuse;
  }

  private void check(int count) {
    for (int i = 0; i < count; i++) {
      // A notice fails when its rank has finished and left, which is no failure of the job.
      if (done.context(i) == Notices.CONTEXT
          || (done.kind(i) == OperationKind.SEND && done.tag(i) == 0)) {
        continue;
      }
      Status status = done.status(i);
      if (status != Status.OK && status != Status.TRUNCATED) {
        readNotices();
        throw fail(
            status == Status.CANCELLED
                ? CLOSED
                : "Rank "
                    + peers.indexOf(done.source(i))
                    + (status == Status.PEER_CLOSED ? " has left the job. " : " has failed. ")
                    + done.message(i));
      }
      if (done.kind(i) == OperationKind.RECEIVE && done.tag(i) != tag) {
        throw fail(notices.disagreement(tag, peers.indexOf(done.source(i)), done.tag(i)));
      }
      due--;
    }
  }

  private JobException fail(String why) {
    failure = why;
    JobException failed = new JobException(why);
    if (!closed) {
      notices.tellOfFailure(why);
      try {
        endpoint.close();
      } catch (FabricException undelivered) {
        failed.addSuppressed(undelivered);
      }
    }
    return failed;
  }
}
