package org.jfabric.async;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jfabric.api.Endpoint;
import org.jfabric.api.FabricException;
import org.jfabric.api.Operation;
import org.jfabric.api.Peer;
import org.jfabric.async.ServedCall.Reply;
import org.jfabric.callback.Callbacks;

/**
 * Takes claimed requests through their handlers to their replies. No thread waits for a client: one
 * that takes no replies gets no further request started. Called under the lock, except where a
 * method takes it.
 */
final class Answering {
  /** No large request is started while all clients' arrays take this much of the heap. */
  private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 2;

  private static final long SMALL_BYTES = 64 * 1024;
  private static final long LOOK_EVERY_NANOS = 250_000_000;
  private static final int LOOKS_TO_STALL = 4;

  private final Object lock;
  private final Dispatcher dispatcher;
  private final Posting posting;
  private final Copies copies;
  private final Map<Peer, Client> clients = new HashMap<>();

  /** Of the clients' bytes, those that are here. The engine bounds those that are arriving. */
  private long arrivedBytes;

  private boolean looks;

  Answering(Object lock, Dispatcher dispatcher, Posting posting, Copies copies) {
    this.lock = lock;
    this.dispatcher = dispatcher;
    this.posting = posting;
    this.copies = copies;
  }

  void accept(ServedCall call) {
    Client client = clients.computeIfAbsent(call.peer, Client::new);
    client.backlog.add(call);
    if (call.tag == CallTag.CANCEL) {
      call.isOver = true;
      ServedCall cancelled = client.open.get(call.number);
      if (cancelled != null) {
        dispatcher.timeouts.add(0, () -> abandon(cancelled));
      }
    } else if (call.deadline == null) {
      client.open.put(call.number, call);
      call.deadline = dispatcher.timeouts.add(call.dueAt - System.nanoTime(), () -> abandon(call));
    }
    keepLooking();
  }

  /** Returns those that a caller may still wait for. */
  Stream<ServedCall> open() {
    return clients.values().stream().flatMap(client -> client.open.values().stream());
  }

  /** Sends a client's replies, and starts its requests, as far as there is room. */
  void advance(Peer peer) {
    Client client = clients.get(peer);
    if (client == null) {
      return;
    }
    try {
      if (!tryAdvance(client) && !client.retries) {
        dispatcher.timeouts.add(Posting.RETRY_NANOS, () -> retry(client));
        client.retries = true;
      }
    } catch (IllegalStateException endpointIsClosed) {
      List.copyOf(client.open.values()).forEach(this::finish);
      client.backlog.clear();
    }
    if (client.isIdle()) {
      clients.remove(peer);
    }
  }

  private void retry(Client client) {
    synchronized (lock) {
      client.retries = false;
      advance(client.peer);
    }
  }

  /** Returns false if it met a limit whose end no completion of this client's will tell. */
  private boolean tryAdvance(Client client) {
    while (true) {
      ServedCall answered = client.nextReply();
      ServedCall next = Iterables.getFirst(client.backlog, null);
      if (answered != null) {
        if (!tryReply(client, answered)) {
          return false;
        }
      } else if (next == null || !(next.isOver || client.mayStart(next))) {
        return true;
      } else if (!tryStart(client, next)) {
        return false;
      }
    }
  }

  private boolean tryStart(Client client, ServedCall call) {
    if (call.length > Math.min(Endpoint.MAX_ARRAY_BYTES, Runtime.getRuntime().maxMemory())) {
      call.service = null;
      call.refusal = "The request is longer than its heap. Send less, or raise its -Xmx.";
    }
    if (!call.isOver && call.service != null) {
      return (call.length <= SMALL_BYTES
              || arrivedBytes == 0
              || arrivedBytes + call.length <= MOST_BYTES)
          && tryReceive(client, call, call.service);
    }
    // A receive with no memory discards it, and its completion is no future's.
    if (!dispatcher.endpoint.post(new Operation().receiveClaimed(call.claim)).accepted()) {
      return false;
    }
    client.backlog.remove(call);
    if (!call.isOver) {
      client.admitted.add(call);
      replace(client, call, Reply.text(CallTag.NOT_SERVED, call.refusal));
    }
    return true;
  }

  private boolean tryReceive(Client client, ServedCall call, Service service) {
    ArrayReceive receive = new ArrayReceive(dispatcher);
    receive.whenEnded(() -> onReceived(client, call, service, receive));
    if (posting.tryPost(receive, new Operation().receiveClaimed(call.claim).intoArray()) != null) {
      return false;
    }
    client.backlog.remove(call);
    client.running.add(call);
    client.admitted.add(call);
    hold(client, call, call.length);
    return true;
  }

  /** Takes the lock. The receive has failed if the caller gave up or died. */
  private void onReceived(Client client, ServedCall call, Service service, ArrayReceive receive) {
    synchronized (lock) {
      if (receive.failure() != null || call.isOver) {
        finish(call);
        client.running.remove(call);
        advance(client.peer);
        return;
      }
      if (!call.hasArrived) {
        call.request = new Request(call.peer, receive.value().bytes(), call.dueAt);
        call.hasArrived = true;
        arrivedBytes += call.heldBytes;
      }
    }
    Runnable task = () -> handle(client, call, service);
    Executor executor = service.owner.executor();
    try {
      if (executor == null) {
        Callbacks.run(task);
      } else {
        executor.execute(task);
      }
    } catch (RuntimeException rejected) {
      answer(
          client,
          call,
          Reply.text(CallTag.NOT_SERVED, "Its executor rejected the request. Call again later."));
      onHandled(client, call);
    }
  }

  /** Runs on the service's executor, and takes the lock. */
  private void handle(Client client, ServedCall call, Service service) {
    Request request;
    synchronized (lock) {
      if (call.hasStarted) {
        return;
      }
      call.hasStarted = true;
      call.thread = Thread.currentThread();
      request = call.request;
    }
    try {
      if (request != null) {
        callHandler(service, request)
            .whenComplete(
                (bytes, failure) ->
                    Pending.patiently(() -> answer(client, call, Reply.of(bytes, failure))));
      }
    } finally {
      onHandled(client, call);
    }
  }

  private void onHandled(Client client, ServedCall call) {
    synchronized (lock) {
      call.thread = null;
      client.running.remove(call);
      advance(client.peer);
    }
  }

  private static CompletionStage<byte[]> callHandler(Service service, Request request) {
    try {
      return requireNonNull(service.handler.handle(request), "The handler returned no stage.");
    } catch (Throwable failure) {
      System.getLogger("org.jfabric")
          .log(
              failure instanceof Error ? Level.ERROR : Level.DEBUG,
              () -> "The handler of a " + request + " failed.",
              failure);
      return CompletableFuture.failedFuture(failure);
    }
  }

  /** Takes the lock, after copying the reply if there is room for that. */
  private void answer(Client client, ServedCall call, Reply reply) {
    ArraySend send = toSend(call, reply);
    boolean isCopied = send.tryPrepareOrGuard();
    synchronized (lock) {
      if (call.isOver || call.send != null) {
        send.release();
      } else {
        (isCopied ? client.copied : client.uncopied).add(call);
        call.send = send;
        call.request = null;
        hold(client, call, isCopied ? 0 : reply.bytes().length);
        Service service = requireNonNull(call.service);
        service.replyBytes =
            Math.max(reply.bytes().length, service.replyBytes - service.replyBytes / 16);
      }
      advance(client.peer);
    }
  }

  /** Gives a call a short reply, in place of any that is waiting. */
  private void replace(Client client, ServedCall call, Reply reply) {
    dropWaitingReply(client, call);
    ArraySend send = toSend(call, reply);
    (send.tryPrepareOrGuard() ? client.copied : client.uncopied).add(call);
    call.send = send;
  }

  private ArraySend toSend(ServedCall call, Reply reply) {
    ArraySend send =
        new ArraySend(dispatcher, copies, call.describeReply(reply.tag()), reply.bytes());
    send.whenEnded(() -> onReplied(call));
    return send;
  }

  private boolean tryReply(Client client, ServedCall call) {
    ArraySend send = requireNonNull(call.send);
    try {
      if (posting.tryPost(send, send::post) != null) {
        return false;
      }
      client.removeReply(call);
      hold(client, call, 0);
    } catch (FabricException tooLongOrChanged) {
      replace(client, call, Reply.of(null, tooLongOrChanged));
    }
    return true;
  }

  private void onReplied(ServedCall call) {
    synchronized (lock) {
      finish(call);
      advance(call.peer);
    }
  }

  private void keepLooking() {
    if (!looks && !clients.isEmpty()) {
      dispatcher.timeouts.add(LOOK_EVERY_NANOS, this::look);
      looks = true;
    }
  }

  /** Gives up the calls of clients that have gone, and frees the heap of stalled ones. */
  private void look() {
    List<ServedCall> orphans;
    synchronized (lock) {
      looks = false;
      Set<Peer> present = Set.copyOf(dispatcher.endpoint.addressVector().peers());
      orphans = open().filter(call -> !present.contains(call.peer)).toList();
      clients.values().forEach(this::shedIfStalled);
      keepLooking();
    }
    orphans.forEach(this::abandon);
  }

  /** Handlers that were running when a client stopped can leave more than its share. */
  private void shedIfStalled(Client client) {
    if (client.heldBytes <= Client.MOST_BYTES) {
      client.stalledLooks = 0;
      return;
    }
    client.noteLook(dispatcher.endpoint.statistics(client.peer));
    if (client.stalledLooks >= LOOKS_TO_STALL) {
      for (ServedCall call : List.copyOf(client.uncopied)) {
        if (client.heldBytes > Client.MOST_BYTES && call.heldBytes > 0) {
          replace(
              client,
              call,
              Reply.text(
                  CallTag.REPLY_DROPPED,
                  "The caller took nothing for a second, and its replies exceeded its share of the"
                      + " heap. Ask for less at once."));
        }
      }
    }
  }

  /** Ends a call that its caller no longer waits for. Takes the lock. */
  void abandon(ServedCall call) {
    Request unanswered;
    ArraySend posted;
    synchronized (lock) {
      unanswered = call.request;
      finish(call);
      posted = call.send;
      advance(call.peer);
    }
    if (unanswered != null) {
      unanswered.abandon();
    }
    if (posted != null) {
      posted.giveUp();
    }
  }

  /** One in the backlog stays there until its message is discarded. */
  private void finish(ServedCall call) {
    call.isOver = true;
    call.request = null;
    dispatcher.timeouts.cancel(call.deadline);
    Client client = clients.get(call.peer);
    if (client != null) {
      client.open.remove(call.number, call);
      client.admitted.remove(call);
      dropWaitingReply(client, call);
    }
  }

  private void dropWaitingReply(Client client, ServedCall call) {
    hold(client, call, 0);
    if (client.removeReply(call)) {
      requireNonNull(call.send).release();
      call.send = null;
    }
  }

  private void hold(Client client, ServedCall call, long bytes) {
    client.heldBytes += bytes - call.heldBytes;
    arrivedBytes += call.hasArrived ? bytes - call.heldBytes : 0;
    call.heldBytes = bytes;
  }
}
