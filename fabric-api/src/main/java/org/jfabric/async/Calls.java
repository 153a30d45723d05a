package org.jfabric.async;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jfabric.api.Endpoint;
import org.jfabric.api.Operation;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's calls. Each peer that has been called keeps a receive for its replies posted, so
 * that late ones are dropped as they come, and its end is seen. Any thread may call it.
 */
final class Calls {
  private static final int MOST_RECEIVES_PER_PEER = 16;

  private static final class Callee {
    final Peer peer;
    final Set<Call> calls = new HashSet<>();
    final Set<ArrayReceive> receives = new HashSet<>();

    /** Set once a receive has failed with the peer. Its last replies may still wait here. */
    boolean hasEnded;

    /** Set once a receive that was posted after that has found none. */
    @Nullable RuntimeException lastWord;

    boolean retries;

    Callee(Peer peer) {
      this.peer = peer;
    }
  }

  private final Dispatcher dispatcher;
  private final Posting posting;
  private final Copies copies;
  private final AtomicLong lastNumber = new AtomicLong();
  private final Map<Long, Call> calls = new HashMap<>();
  private final Map<Peer, Callee> callees = new HashMap<>();

  Calls(Dispatcher dispatcher, Posting posting, Copies copies) {
    this.dispatcher = dispatcher;
    this.posting = posting;
    this.copies = copies;
  }

  Call call(Peer to, String service, byte[] bytes, Duration deadline, Caller caller) {
    checkArgument(
        bytes.length <= Endpoint.MAX_ARRAY_BYTES,
        "A request cannot have %s bytes; the limit is %s. Send a remote key, and let the handler"
            + " read the data.",
        bytes.length,
        Endpoint.MAX_ARRAY_BYTES);
    long start = System.nanoTime();
    long nanos = Math.max(0, TimeUnit.NANOSECONDS.convert(deadline));
    long number = lastNumber.incrementAndGet();
    Operation send =
        new Operation().send(to).sideChannel().tag(CallTag.request(service, nanos)).data(number);
    ArraySend request = new ArraySend(dispatcher, copies, send, bytes);
    Call call = caller.adopt(new Call(dispatcher, to, service, number, request, this::forget));
    if (nanos == 0) {
      call.timeOut(0);
      return call;
    }
    synchronized (this) {
      calls.put(number, call);
    }
    try {
      Duration patience = caller.patience();
      posting.submit(
          request, to, request::post, patience.compareTo(deadline) < 0 ? patience : deadline);
    } catch (RuntimeException | Error e) {
      forget(call);
      throw e;
    }
    call.await(nanos - (System.nanoTime() - start), nanos);
    Callee callee;
    synchronized (this) {
      callee = callees.computeIfAbsent(to, Callee::new);
      if (calls.containsKey(number)) {
        callee.calls.add(call);
      }
    }
    tend(callee);
    return call;
  }

  private synchronized void forget(Call call) {
    calls.remove(call.number);
    Callee callee = callees.get(call.peer);
    if (callee != null) {
      callee.calls.remove(call);
    }
  }

  /** Posts the receives that a peer needs, or fails its calls once no reply can come. */
  private void tend(Callee callee) {
    RuntimeException cause;
    List<Call> unanswered;
    synchronized (this) {
      postReceives(callee);
      cause = callee.lastWord;
      if (cause == null || !callee.receives.isEmpty()) {
        return;
      }
      unanswered = List.copyOf(callee.calls);
    }
    Status status = cause instanceof OperationException e ? e.status() : Status.CANCELLED;
    unanswered.forEach(call -> call.end(new OperationException(status, "" + cause.getMessage())));
    synchronized (this) {
      if (callee.calls.isEmpty()) {
        callees.remove(callee.peer, callee);
      }
    }
  }

  private void postReceives(Callee callee) {
    int wanted = Math.min(Math.max(1, callee.calls.size()), MOST_RECEIVES_PER_PEER);
    try {
      while (callee.lastWord == null && callee.receives.size() < wanted && !callee.retries) {
        if (!tryPostReceive(callee)) {
          dispatcher.timeouts.add(Posting.RETRY_NANOS, () -> retry(callee));
          callee.retries = true;
        }
      }
    } catch (IllegalStateException closed) {
      callee.lastWord = new OperationException(Status.CANCELLED, "The endpoint was closed.");
    }
  }

  private void retry(Callee callee) {
    synchronized (this) {
      callee.retries = false;
    }
    tend(callee);
  }

  private boolean tryPostReceive(Callee callee) {
    ArrayReceive receive = new ArrayReceive(dispatcher);
    boolean isAfterTheEnd = callee.hasEnded;
    receive.whenEnded(() -> onReceived(callee, receive, isAfterTheEnd));
    Operation post =
        new Operation()
            .receive(callee.peer)
            .intoArray()
            .sideChannel()
            .tag(CallTag.SUCCESS, CallTag.ALL_OF_A_KIND);
    return posting.tryPostAmong(callee.receives, receive, post);
  }

  private void onReceived(Callee callee, ArrayReceive receive, boolean isAfterTheEnd) {
    RuntimeException failure = receive.failure();
    if (failure == null) {
      Message reply = receive.value();
      Call call;
      synchronized (this) {
        call = calls.get(reply.data());
      }
      if (call != null && call.peer.address().equals(reply.source().address())) {
        call.onReply(reply);
      }
    }
    synchronized (this) {
      callee.receives.remove(receive);
      if (failure != null
          && !receive.failedWith(Status.RETRACTED)
          && !receive.failedWith(Status.TRUNCATED)) {
        callee.hasEnded = true;
        callee.lastWord = isAfterTheEnd ? failure : callee.lastWord;
      }
    }
    tend(callee);
  }

  /** Fails the calls that are left. The endpoint has been closed, and its timers have stopped. */
  void close() {
    List<Callee> all;
    synchronized (this) {
      all = List.copyOf(callees.values());
    }
    all.forEach(this::retry);
  }
}
