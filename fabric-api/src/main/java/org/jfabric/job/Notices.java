package org.jfabric.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.Envelope;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;

/**
 * What ranks tell each other beside the steps of collectives, in untagged messages: why one cannot
 * go on, and what one that has waited for long is doing. The second shows ranks that disagree and
 * so wait for each other.
 */
final class Notices {
  /** The context of its receives, whose completions mean nothing to a step. */
  static final long CONTEXT = 1;

  private static final byte FAILURE = '!';
  private static final byte WAITING = '?';
  private static final int WAITING_BYTES = 1 + 2 * Long.BYTES;

  /** More calls than credit lets a rank get ahead of another. */
  private static final int REMEMBERED = 1 << 15;

  private final int rank;
  private final Endpoint endpoint;
  private final List<Peer> peers;
  private final MemoryRegion incoming;
  private final long[] tags = new long[REMEMBERED];
  private long calls;

  Notices(int rank, Domain domain, Endpoint endpoint, List<Peer> peers) {
    this.rank = rank;
    this.endpoint = endpoint;
    this.peers = peers;
    incoming = domain.allocate(Endpoint.MAX_INJECT_BYTES);
  }

  long calls() {
    return calls;
  }

  void onCall(long tag) {
    tags[slot(calls++)] = tag;
  }

  void tellOfWait(int other) {
    tell(
        other,
        ByteBuffer.allocate(WAITING_BYTES)
            .put(WAITING)
            .putLong(calls - 1)
            .putLong(tags[slot(calls - 1)])
            .array());
  }

  /** Every step's partners lie a power of two away. */
  void tellOfFailure(String why) {
    byte[] notice =
        Ascii.truncate(
                (char) FAILURE + CharMatcher.ascii().negate().replaceFrom(why, '?'),
                Endpoint.MAX_INJECT_BYTES,
                "...")
            .getBytes(UTF_8);
    int size = peers.size();
    IntStream.iterate(1, distance -> distance < size, distance -> 2 * distance)
        .flatMap(
            distance -> IntStream.of((rank + distance) % size, (rank - distance + size) % size))
        .distinct()
        .forEach(neighbour -> tell(neighbour, notice));
  }

  /** Takes those that have come, and returns the first reason why the job cannot go on. */
  Optional<String> read() {
    for (Optional<Envelope> next = endpoint.peek(Peer.ANY);
        next.isPresent();
        next = endpoint.peek(Peer.ANY)) {
      // It is here, so this is done at once.
      endpoint.receive(Peer.ANY, incoming, 0, incoming.size(), CONTEXT).orThrow();
      int sender = peers.indexOf(next.get().source());
      byte[] notice = new byte[(int) Math.min(next.get().length(), incoming.size())];
      incoming.get(0, notice);
      Optional<String> failure =
          sender < 0 || notice.length == 0 ? Optional.empty() : failureIn(notice, sender);
      if (failure.isPresent()) {
        return failure;
      }
    }
    return Optional.empty();
  }

  String disagreement(long ownTag, int other, long otherTag) {
    return "The ranks disagree: rank "
        + rank
        + " is in "
        + Call.describe(ownTag)
        + ", and rank "
        + other
        + " in "
        + Call.describe(otherTag)
        + ".";
  }

  private Optional<String> failureIn(byte[] notice, int sender) {
    if (notice[0] == FAILURE) {
      return Optional.of(new String(notice, 1, notice.length - 1, UTF_8));
    }
    if (notice[0] != WAITING || notice.length != WAITING_BYTES) {
      return Optional.empty(); // A rank that is joining the next job.
    }
    long call = ByteBuffer.wrap(notice).getLong(1);
    long tag = ByteBuffer.wrap(notice).getLong(1 + Long.BYTES);
    return call < calls && call >= calls - REMEMBERED && tags[slot(call)] != tag
        ? Optional.of(disagreement(tags[slot(call)], sender, tag))
        : Optional.empty();
  }

  /**
   * A rank that is too far behind to be told hears a later notice, or sees that this one has left.
   */
  @CanIgnoreReturnValue
  private boolean tell(int other, byte[] notice) {
    return endpoint.inject(peers.get(other), notice, 0, notice.length).accepted();
  }

  private static int slot(long call) {
    return (int) call & (REMEMBERED - 1);
  }
}
