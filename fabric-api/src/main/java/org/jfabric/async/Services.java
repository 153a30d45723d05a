package org.jfabric.async;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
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

  /** A name that is unknown this soon after another was added may be about to follow. */
  private static final long START_NANOS = 1_000_000_000;

  private static final long LEAST_LINGER_NANOS = 1_000_000_000;

  private final Dispatcher dispatcher;
  private final Posting posting;
  private final long lingerNanos;
  private final Answering answering;
  private final Map<Integer, Service> byName = new HashMap<>();
  private final Set<ServedCall.Claim> claims = new HashSet<>();

  /** Threads that are stopping a service, whose own requests therefore cannot end. */
  private final Set<Thread> stopping = new HashSet<>();

  private final Set<Integer> stopped = new HashSet<>();
  private long lastAddedAt;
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
              + "\" already"
              + (earlier.name.equals(name) ? "" : ", whose checksum \"" + name + "\" shares")
              + ". Close that service, or choose another name.");
    }
    lastAddedAt = System.nanoTime();
    postClaims();
    return service;
  }

  private void postClaims() {
    try {
      while (claims.size() < CLAIMS && !retries) {
        ServedCall.Claim claim = new ServedCall.Claim(dispatcher);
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

  private synchronized void onClaimed(ServedCall.Claim claim) {
    if (claim.failure() == null) {
      ServedCall request = claim.value();
      if (claims.contains(claim)) {
        route(request);
      }
      claims.remove(claim);
      answering.advance(request.peer);
    }
    claims.remove(claim);
    postClaims();
  }

  private void route(ServedCall call) {
    int name = CallTag.serviceOf(call.tag);
    call.service = byName.get(name);
    if (call.service == null && call.tag != CallTag.CANCEL) {
      if (closed || stopped.contains(name)) {
        call.refusal = "It has stopped that service. Call another peer, or this one later.";
      } else if (System.nanoTime() - lastAddedAt >= START_NANOS) {
        call.refusal = "It has no service of that name. Check the name.";
      } else {
        dispatcher.timeouts.add(START_NANOS / 20, () -> routeAgain(call));
        return;
      }
    }
    answering.accept(call);
  }

  private synchronized void routeAgain(ServedCall call) {
    if (call.deadline == null) {
      route(call);
    }
    answering.advance(call.peer);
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
      stopped.addAll(Maps.filterValues(byName, chosen::test).keySet());
      byName.values().removeIf(chosen);
      stopping.add(Thread.currentThread());
    }
    try {
      long headwayAt = System.nanoTime();
      List<Long> before = List.of();
      for (List<ServedCall> open = open(chosen); !open.isEmpty(); open = open(chosen)) {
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

  private synchronized List<ServedCall> open(Predicate<Service> chosen) {
    return answering
        .open()
        .filter(request -> request.service != null && chosen.test(request.service))
        .filter(request -> !stopping.contains(request.thread))
        .toList();
  }

  private synchronized boolean isAnyWithHandler(List<ServedCall> requests) {
    return requests.stream().anyMatch(call -> call.request != null);
  }

  private long unsentBytes(List<ServedCall> requests) {
    return requests.stream()
        .map(request -> request.peer)
        .distinct()
        .mapToLong(peer -> dispatcher.endpoint.statistics(peer).unsentBytes())
        .sum();
  }
}
