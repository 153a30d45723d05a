package org.jfabric.job;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;

/**
 * Every rank tells rank 0 its two addresses, and hears everybody's, or why there is no job. The
 * messages are untagged lines of text.
 */
final class Joining {
  /** A rank's endpoint for collectives, and the application's. */
  record Member(Address collectives, Address application) {}

  private static final String REFUSAL = "refused: ";
  private static final int HELLO_BYTES = 2048;
  private static final long RETRY_NANOS = 20_000_000;
  private static final int MISSING_SHOWN = 10;
  private static final Duration ANSWER_MARGIN = Duration.ofSeconds(5);

  private final Launch launch;
  private final Venue venue;
  private final Domain domain;
  private final Endpoint endpoint;
  private final CompletionQueue queue;
  private final Member self;
  private final Completions done = new Completions(1);
  private final long deadline;

  Joining(
      Launch launch,
      Venue venue,
      Domain domain,
      Endpoint endpoint,
      CompletionQueue queue,
      Address application) {
    this.launch = launch;
    this.venue = venue;
    this.domain = domain;
    this.endpoint = endpoint;
    this.queue = queue;
    self = new Member(endpoint.address(), application);
    deadline = System.nanoTime() + launch.timeout().toNanos();
  }

  /** Returns all ranks, in order. */
  List<Member> run() {
    if (launch.size() == 1) {
      return List.of(self);
    }
    if (launch.rank() != 0) {
      return ask();
    }
    venue.publish(endpoint.address());
    try {
      return gather();
    } finally {
      venue.retract();
    }
  }

  private String jobTag() {
    return Hashing.sha256().hashString(launch.id(), UTF_8).toString();
  }

  private List<Member> ask() {
    while (true) {
      Peer root = venue.findRoot().map(endpoint.addressVector()::insert).orElse(null);
      if (root != null
          && send(
              root,
              String.join(
                  " ",
                  jobTag(),
                  Integer.toString(launch.size()),
                  Integer.toString(launch.rank()),
                  line(self)))) {
        awaitAnswer(root);
        if (done.status(0) != Status.PEER_CLOSED) {
          return readAnswer();
        }
      }
      // The root's port may still be that of the job before, which is ending.
      if (root != null
          && done.status(0) != Status.UNREACHABLE
          && done.status(0) != Status.PEER_CLOSED
          && !done.message(0).contains("is closing")) {
        throw new JobException("Rank 0 cannot be joined. " + done.message(0));
      }
      if (System.nanoTime() - deadline > 0) {
        throw new JobException(
            "Rank 0 did not come within "
                + within()
                + ", at "
                + venue
                + ". Check that it was started"
                + (root == null ? "." : ". " + done.message(0)));
      }
      checkInterrupt();
      LockSupport.parkNanos(RETRY_NANOS);
    }
  }

  /** Rank 0 answers by its own deadline, unless its job has formed without this process. */
  private void awaitAnswer(Peer root) {
    if (!claim(root, launch.timeout().plus(ANSWER_MARGIN))) {
      throw new JobException(
          "Rank 0, at "
              + root
              + ", did not answer within "
              + within()
              + ". It may be another job's: give each its own "
              + Launch.ROOT
              + ".");
    }
  }

  private List<Member> readAnswer() {
    if (done.status(0) != Status.OK) {
      throw new JobException("Rank 0 went away while the ranks were joining. " + done.message(0));
    }
    String answer = claimed(HELLO_BYTES * (long) launch.size());
    if (answer.startsWith(REFUSAL) || answer.lines().count() != launch.size()) {
      throw new JobException(
          answer.startsWith(REFUSAL)
              ? answer.substring(REFUSAL.length())
              : "Rank 0 went away while the ranks were joining.");
    }
    return answer.lines().map(line -> member(Splitter.on(' ').splitToList(line))).toList();
  }

  private List<Member> gather() {
    Map<Integer, Member> members = new TreeMap<>(Map.of(0, self));
    List<Peer> peers = new ArrayList<>();
    try {
      while (members.size() < launch.size()) {
        if (!claim(Peer.ANY, Duration.ofNanos(deadline - System.nanoTime()))) {
          throw new JobException(
              missing(members.keySet())
                  + " did not join within "
                  + within()
                  + ". Check that all were started, and reach "
                  + endpoint.address()
                  + ".");
        }
        Peer peer = done.source(0);
        List<String> words = Splitter.on(' ').splitToList(claimed(HELLO_BYTES));
        if (words.size() != 5 || !words.get(0).equals(jobTag())) {
          send(
              peer,
              REFUSAL
                  + "Another job has its root at "
                  + endpoint.address()
                  + ". Give each job a port of its own in "
                  + Launch.ROOT
                  + ".");
          continue;
        }
        peers.add(peer);
        admit(words, members);
      }
    } catch (JobException e) {
      peers.forEach(peer -> send(peer, REFUSAL + e.getMessage()));
      throw e;
    }
    String table = members.values().stream().map(Joining::line).collect(Collectors.joining("\n"));
    peers.forEach(peer -> send(peer, table)); // One that has died since is found by its neighbours.
    return List.copyOf(members.values());
  }

  private void admit(List<String> words, Map<Integer, Member> members) {
    int rank = Integer.parseInt(words.get(2));
    if (!words.get(1).equals(Integer.toString(launch.size()))) {
      throw new JobException(
          "Rank "
              + rank
              + " was told of "
              + words.get(1)
              + " ranks, and rank 0 of "
              + launch.size()
              + ". Start all with one launcher.");
    }
    if (members.putIfAbsent(rank, member(words.subList(3, 5))) != null) {
      throw new JobException(
          "Two processes are rank "
              + rank
              + ". Give each its own rank, and each job its own "
              + Launch.ROOT
              + " or name.");
    }
  }

  /** Returns false if the claim has not completed in time. */
  private boolean claim(Peer from, Duration time) {
    endpoint.claim(from, 0).orThrow();
    if (queue.read(done, time) == 1) {
      return true;
    }
    boolean cancelled = endpoint.cancel(0);
    checkState(queue.read(done) == 1);
    checkInterrupt();
    return !cancelled;
  }

  private String missing(Set<Integer> present) {
    List<Integer> absent =
        IntStream.range(0, launch.size()).filter(rank -> !present.contains(rank)).boxed().toList();
    return (absent.size() == 1 ? "Rank " : "Ranks ")
        + absent.stream()
            .limit(MISSING_SHOWN)
            .map(Object::toString)
            .collect(Collectors.joining(", "))
        + (absent.size() > MISSING_SHOWN
            ? " and " + (absent.size() - MISSING_SHOWN) + " more"
            : "");
  }

  private String within() {
    return launch.timeout().toSeconds() + " s (" + Launch.TIMEOUT + ")";
  }

  private static String line(Member member) {
    return member.collectives + " " + member.application;
  }

  private static Member member(List<String> words) {
    return new Member(Address.parse(words.get(0)), Address.parse(words.get(1)));
  }

  @CanIgnoreReturnValue
  private boolean send(Peer to, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    try (MemoryRegion region = domain.allocate(bytes.length)) {
      region.put(0, bytes);
      await(endpoint.send(to, region, 0, bytes.length, 0));
      return done.status(0) == Status.OK;
    }
  }

  /** Receives the message that has just been claimed; nothing if it is too long or lost. */
  private String claimed(long mostBytes) {
    byte[] bytes = new byte[(int) Math.min(done.length(0), mostBytes)];
    try (MemoryRegion region = domain.allocate(bytes.length)) {
      await(endpoint.receiveClaimed(done.claim(0), region, 0, bytes.length, 0));
      region.get(0, bytes);
      return done.status(0) == Status.OK ? new String(bytes, UTF_8) : "";
    }
  }

  private void await(PostResult posted) {
    posted.orThrow();
    while (queue.read(done, launch.timeout()) == 0) {
      checkInterrupt();
    }
  }

  private static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new JobException("The thread was interrupted while it waited for other ranks.");
    }
  }
}
