package org.jfabric.async;

import static com.google.common.base.Preconditions.checkState;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.jfabric.api.Operation;
import org.jfabric.api.Peer;

/**
 * An endpoint's services: it claims each request, finds its service, and stops them. Any thread may
 * call it.
 */
final class Services {
  private static final int CLAIMS = 16;
  private static final long LOOK_AGAIN_NANOS = 2_000_000;
  private static final long LEAST_LINGER_NANOS = 1_000_000_000;

  private final Dispatcher dispatcher;
  private final Posting posting;
  private final long lingerNanos;
  private final Answering answering;
  private final Map<Integer, Service> byName = new HashMap<>();
  private final Set<Request.Claim> claims = new HashSet<>();

  /** Threads that are stopping a service, whose own requests therefore cannot end. */
  private final Set<Thread> stopping = new HashSet<>();

  private boolean retries;
  private boolean closed;

  Services(Dispatcher dispatcher, Posting posting, Copies copies, Duration linger) {
    this.dispatcher = dispatcher;
    this.posting = posting;
    lingerNanos = Math.max(LEAST_LINGER_NANOS, TimeUnit.NANOSECONDS.convert(linger));
    answering = new Answering(this, dispatcher, posting, copies);
  }

  synchronized Service add(
      String name, Handler<? extends CompletionStage<byte[]>> handler, Caller owner) {
    checkState(!closed, "The endpoint is closed. Open another one.");
    Service service = new Service(name, handler, owner, this);
    Service earlier = byName.putIfAbsent(CallTag.serviceOf(name), service);
    if (earlier != null) {
      throw new IllegalStateException(
          "The endpoint serves \""
              + earlier.name
              + "\" already, which \""
              + name
              + "\" cannot be told from. Close that service, or choose another name.");
    }
    postClaims();
    return service;
  }

  private void postClaims() {
    try {
      while (claims.size() < CLAIMS && !retries) {
        Request.Claim claim = new Request.Claim(dispatcher);
        claim.whenEnded(() -> onClaimed(claim));
        Operation post =
            new Operation()
                .claim(Peer.ANY)
                .sideChannel()
                .tag(CallTag.REQUEST, CallTag.ALL_OF_A_KIND);
        if (!posting.tryPostAmong(claims, claim, post)) {
          dispatcher.timeouts.add(Posting.RETRY_NANOS, this::retry);
          retries = true;
        }
      }
    } catch (IllegalStateException endpointIsClosed) {
      closed = true;
    }
  }

  private synchronized void retry() {
    retries = false;
    postClaims();
  }

  private synchronized void onClaimed(Request.Claim claim) {
    if (claim.failure() == null) {
      Request request = claim.value();
      if (claims.contains(claim)) {
        request.service = byName.get(CallTag.serviceOf(request.tag));
        answering.accept(request);
      }
      claims.remove(claim);
      answering.advance(request.peer);
    }
    claims.remove(claim);
    postClaims();
  }

  void close() {
    synchronized (this) {
      closed = true;
    }
    stop(service -> true);
  }

  /** Stops the services that are chosen, and waits for their requests. */
  void stop(Predicate<Service> chosen) {
    boolean interrupted = Thread.interrupted();
    synchronized (this) {
      byName.values().removeIf(chosen);
      stopping.add(Thread.currentThread());
    }
    try {
      long headwayAt = System.nanoTime();
      List<Long> before = List.of();
      for (List<Request> open = open(chosen); !open.isEmpty(); open = open(chosen)) {
        List<Long> now = List.of((long) open.size(), unsentBytes(open));
        if (!now.equals(before) || isAnyWithHandler(open)) {
          before = now;
          headwayAt = System.nanoTime();
        } else if (System.nanoTime() - headwayAt >= lingerNanos) {
          open.forEach(answering::abandon);
        }
        dispatcher.keepReading();
        LockSupport.parkNanos(this, LOOK_AGAIN_NANOS * (1 + open.size() / 1000));
        interrupted |= Thread.interrupted();
      }
    } finally {
      synchronized (this) {
        stopping.remove(Thread.currentThread());
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private synchronized List<Request> open(Predicate<Service> chosen) {
    return answering
        .open()
        .filter(request -> request.service != null && chosen.test(request.service))
        .filter(request -> !stopping.contains(request.thread))
        .toList();
  }

  private synchronized boolean isAnyWithHandler(List<Request> requests) {
    return requests.stream().anyMatch(Request::isWithHandler);
  }

  private long unsentBytes(List<Request> requests) {
    return requests.stream()
        .map(request -> request.peer)
        .distinct()
        .mapToLong(peer -> dispatcher.endpoint.statistics(peer).unsentBytes())
        .sum();
  }
}
