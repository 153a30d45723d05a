package org.jfabric.async;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jfabric.api.Endpoint;
import org.jfabric.api.FabricException;
import org.jfabric.api.Operation;
import org.jfabric.api.Peer;
import org.jspecify.annotations.Nullable;

/**
 * Takes claimed requests through their handlers to their replies. No thread waits for a client: one
 * that takes no replies gets no further request started. Called under the lock, except where a
 * method takes it.
 */
final class Answering {
  /**
   * The heap for requests that have no reply yet. One client gets an eighth of it, or one request.
   */
  private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 2;

  /** A request this short is always worth its memory. */
  private static final long SMALL_BYTES = 64 * 1024;

  private final Object lock;
  private final Dispatcher dispatcher;
  private final Posting posting;
  private final Copies copies;
  private final Map<Peer, Client> clients = new HashMap<>();
  private long heldBytes;

  Answering(Object lock, Dispatcher dispatcher, Posting posting, Copies copies) {
    this.lock = lock;
    this.dispatcher = dispatcher;
    this.posting = posting;
    this.copies = copies;
  }

  void accept(Request request) {
    clients.computeIfAbsent(request.peer, Client::new).backlog.add(request);
    if (request.deadline == null) {
      request.deadline =
          dispatcher.timeouts.add(CallTag.nanosOf(request.tag), () -> abandon(request));
    }
  }

  /** Returns those that a caller may still wait for. */
  Stream<Request> open() {
    return clients.values().stream()
        .flatMap(client -> Stream.concat(client.backlog.stream(), client.admitted.stream()))
        .filter(request -> !request.isOver);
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
      Stream.concat(client.backlog.stream(), client.admitted.stream())
          .toList()
          .forEach(this::finish);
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
      Request answered = client.nextReply();
      Request next = Iterables.getFirst(client.backlog, null);
      if (answered != null) {
        if (!tryReply(answered)) {
          return false;
        }
        client.removeReply(answered);
      } else if (next != null && (next.isOver || client.mayStartAnother())) {
        if (!tryStart(client, next)) {
          return false;
        }
        client.backlog.remove(next);
      } else {
        return true;
      }
    }
  }

  private boolean tryStart(Client client, Request request) {
    boolean isTooLong =
        request.length > Math.min(Endpoint.MAX_ARRAY_BYTES, Runtime.getRuntime().maxMemory());
    if (!request.isOver && request.service != null && !isTooLong) {
      return hasHeapFor(client, request) && tryReceive(client, request, request.service);
    }
    // A receive with no memory discards it, and its completion is no future's.
    if (!dispatcher.endpoint.post(new Operation().receiveClaimed(request.claim)).accepted()) {
      return false;
    }
    client.backlog.remove(request);
    if (!request.isOver) {
      client.admitted.add(request);
      queueReply(
          client,
          request,
          Request.Reply.text(
              CallTag.NOT_SERVED,
              request.service == null
                  ? "It serves no such name, or has stopped. Check the name, or call another peer."
                  : "The request is longer than its heap. Send less, or raise its -Xmx."));
    }
    return true;
  }

  private boolean hasHeapFor(Client client, Request request) {
    return request.length <= SMALL_BYTES
        || heldBytes == 0
        || (heldBytes + request.length <= MOST_BYTES
            && (client.heldBytes == 0 || client.heldBytes + request.length <= MOST_BYTES / 8));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
  private boolean tryReceive(Client client, Request request, Service service) {
    ArrayReceive receive = service.owner.adopt(new ArrayReceive(dispatcher));
    receive.whenComplete((message, failure) -> handle(client, request, service, message));
    Operation post = new Operation().receiveClaimed(request.claim).intoArray();
    if (posting.tryPost(receive, post) != null) {
      return false;
    }
    client.backlog.remove(request);
    client.running.add(request);
    client.admitted.add(request);
    if (request.length > SMALL_BYTES) {
      request.holdsBytes = true;
      client.heldBytes += request.length;
      heldBytes += request.length;
    }
    request.receive = receive;
    return true;
  }

  /** Runs on the service's executor. The message is null if its sender gave up or died. */
  private void handle(Client client, Request request, Service service, @Nullable Message message) {
    boolean isWanted;
    synchronized (lock) {
      if (message == null) {
        finish(request);
      }
      isWanted = !request.isOver;
      request.thread = Thread.currentThread();
    }
    try {
      if (isWanted) {
        callHandler(service, requireNonNull(message).asRequest())
            .whenComplete((bytes, failure) -> answer(client, request, bytes, failure));
      }
    } finally {
      synchronized (lock) {
        request.thread = null;
        client.running.remove(request);
        advance(client.peer);
      }
    }
  }

  private static CompletionStage<byte[]> callHandler(Service service, Message message) {
    try {
      return requireNonNull(service.handler.handle(message), "The handler returned no stage.");
    } catch (Throwable failure) {
      return CompletableFuture.failedFuture(failure);
    }
  }

  private void answer(
      Client client, Request request, byte @Nullable [] bytes, @Nullable Throwable failure) {
    Request.Reply reply = Request.Reply.of(bytes, failure);
    // The copy is made here if it can be, outside the lock.
    ArraySend send = toSend(request, reply);
    boolean isCopied = tryCopy(send);
    if (!isCopied) {
      send.guardArray();
    }
    synchronized (lock) {
      request.receive = null;
      releaseBytes(client, request);
      if (request.isOver) {
        send.release();
        return;
      }
      request.send = send;
      (isCopied ? client.copied : client.uncopied).add(request);
      advance(client.peer);
    }
  }

  private static boolean tryCopy(ArraySend send) {
    try {
      return send.prepare() == null;
    } catch (FabricException | IllegalStateException tooLongOrClosed) {
      return false; // The post meets the same cause, and deals with it.
    }
  }

  private void queueReply(Client client, Request request, Request.Reply reply) {
    request.send = toSend(request, reply);
    client.uncopied.add(request);
  }

  private ArraySend toSend(Request request, Request.Reply reply) {
    ArraySend send =
        new ArraySend(dispatcher, copies, request.describeReply(reply.tag()), reply.bytes());
    send.whenEnded(() -> onReplied(request));
    return send;
  }

  private boolean tryReply(Request request) {
    ArraySend send = requireNonNull(request.send);
    try {
      return posting.tryPost(send, send::post) == null;
    } catch (FabricException tooLongOrChanged) {
      send.release();
      request.send = toSend(request, Request.Reply.of(null, tooLongOrChanged));
      return false;
    }
  }

  private void onReplied(Request request) {
    synchronized (lock) {
      finish(request);
      advance(request.peer);
    }
  }

  /** Ends a request that its caller no longer waits for. Takes the lock. */
  void abandon(Request request) {
    ArraySend posted;
    synchronized (lock) {
      finish(request);
      posted = request.send;
      advance(request.peer);
    }
    if (posted != null) {
      posted.giveUp();
    }
  }

  /** One in the backlog stays there until its message is discarded. */
  private void finish(Request request) {
    request.isOver = true;
    request.receive = null;
    dispatcher.timeouts.cancel(request.deadline);
    Client client = clients.get(request.peer);
    if (client != null) {
      releaseBytes(client, request);
      client.admitted.remove(request);
      if (client.removeReply(request)) {
        requireNonNull(request.send).release();
        request.send = null;
      }
    }
  }

  private void releaseBytes(Client client, Request request) {
    if (request.holdsBytes) {
      request.holdsBytes = false;
      client.heldBytes -= request.length;
      heldBytes -= request.length;
    }
  }
}
