package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import org.jfabric.Fabric;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.Backing;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Side;

/**
 * One seeded trial: threads post transfers between two domains while others close their parts. Each
 * accepted operation must complete once, and no byte outside a window, or in a released one,
 * change.
 */
final class RandomCloses {
  private static final int WINDOWS = 6;
  private static final int WINDOW_BYTES = 300_000;
  private static final int GUARD = 64;
  private static final int STRIDE = WINDOW_BYTES + GUARD;
  private static final int MOST_POSTS = 4000;
  private static final int[] SIZES = {8, 300, 20_000, WINDOW_BYTES};

  private final class Party {
    final Domain domain = Fabric.open(side.provider());
    final CompletionQueue queue = domain.openCompletionQueue();
    final Endpoint endpoint = domain.openEndpoint(queue, side.options());
    final ByteBuffer memory = ByteBuffer.allocateDirect(WINDOWS * STRIDE + GUARD);
    final List<MemoryRegion> windows = new ArrayList<>();
    final List<RemoteKey> keys = new ArrayList<>();
    final List<CompletableFuture<Void>> reused = new ArrayList<>();

    Party() {
      Patterns.fill(memory, 0, memory.capacity(), 0);
      MemoryRegion whole = domain.wrap(List.of(memory), Backing.NOT_A_FILE);
      for (int i = 0; i < WINDOWS; i++) {
        int start = GUARD + i * STRIDE;
        MemoryRegion window = whole.window(start, WINDOW_BYTES, Access.values());
        Patterns.fill(window, 0, WINDOW_BYTES, 1000L + i);
        windows.add(window);
        keys.add(window.remoteKey());
        reused.add(
            window.released().thenRun(() -> Patterns.fill(memory, start, WINDOW_BYTES, start)));
      }
    }
  }

  private final Side side;
  private final long seed;
  private final AtomicInteger transferred = new AtomicInteger();
  private final AtomicInteger contexts = new AtomicInteger();
  private final AtomicIntegerArray accepted = new AtomicIntegerArray(MOST_POSTS);
  private final AtomicIntegerArray completed = new AtomicIntegerArray(MOST_POSTS);

  RandomCloses(Side side, long seed) {
    this.side = side;
    this.seed = seed;
  }

  void run() {
    List<Party> parties = List.of(new Party(), new Party());
    List<Peer> peers =
        List.of(
            parties.get(0).endpoint.addressVector().insert(parties.get(1).endpoint.address()),
            parties.get(1).endpoint.addressVector().insert(parties.get(0).endpoint.address()));
    side.inParallel(
        6,
        thread -> {
          Random random = new Random(seed * 6 + thread);
          Party own = parties.get(thread % 2);
          if (thread < 4) {
            postUntilClosed(random, own, peers.get(thread % 2), parties.get(1 - thread % 2));
          } else {
            closeAtRandom(random, own, peers.get(thread % 2));
          }
        });
    Completions batch = new Completions(64);
    for (Party party : parties) {
      while (party.queue.read(batch) > 0) {
        count(batch);
      }
      party.reused.forEach(CompletableFuture::join);
      assertEquals(
          -1,
          Patterns.mismatch(party.memory, 0, party.memory.capacity(), 0),
          "With seed " + seed + ", the first byte that changed in a guard or a released window");
    }
    for (int context = 0; context < MOST_POSTS; context++) {
      assertEquals(
          accepted.get(context),
          completed.get(context),
          "With seed " + seed + ", the completions of operation " + context);
    }
  }

  private void postUntilClosed(Random random, Party own, Peer peer, Party other) {
    Completions batch = new Completions(8);
    for (int context = contexts.getAndIncrement();
        context < MOST_POSTS;
        context = contexts.getAndIncrement()) {
      try {
        if (post(random, own, peer, other.keys.get(random.nextInt(WINDOWS)), context).accepted()) {
          accepted.incrementAndGet(context);
        }
        own.queue.read(batch, Duration.ofNanos(random.nextInt(3) * 20_000L));
        count(batch);
      } catch (IllegalStateException closed) {
        assertTrue(String.valueOf(closed.getMessage()).contains("closed"), closed.toString());
      }
    }
  }

  private static PostResult post(Random random, Party own, Peer peer, RemoteKey key, long context) {
    MemoryRegion local = own.windows.get(random.nextInt(WINDOWS));
    int size = SIZES[random.nextInt(SIZES.length)];
    long offset = random.nextBoolean() ? 0 : WINDOW_BYTES - size + random.nextInt(20) / 19;
    return switch (random.nextInt(8)) {
      case 0 -> own.endpoint.send(peer, local, 0, size, context);
      case 1 -> own.endpoint.sendDelivered(peer, local, 0, size, context);
      case 2, 3 ->
          own.endpoint.receive(
              random.nextBoolean() ? peer : Peer.ANY, local, WINDOW_BYTES - size, size, context);
      case 4 -> own.endpoint.read(peer, local, WINDOW_BYTES - size, size, key, offset, context);
      case 5 -> own.endpoint.write(peer, local, 0, size, key, offset, context);
      case 6 ->
          own.endpoint.atomic(
              peer, AtomicOp.ADD, AtomicType.LONG, 1, key, offset + size - 8, context);
      default -> {
        own.endpoint.cancel(context - 1 - random.nextInt(5));
        yield own.endpoint.flush(peer, context);
      }
    };
  }

  private void closeAtRandom(Random random, Party own, Peer peer) {
    List<Runnable> closes =
        new ArrayList<>(
            List.of(
                own.endpoint::close,
                own.queue::close,
                own.domain::close,
                () -> own.endpoint.addressVector().remove(peer)));
    own.windows.forEach(window -> closes.add(0, window::close));
    // Some windows go first, since any of the other closes ends all traffic.
    Collections.shuffle(closes.subList(random.nextInt(WINDOWS), closes.size()), random);
    side.until(
        () -> contexts.get() >= MOST_POSTS || seed % 4 == 0 || transferred.get() > 20,
        () -> "Nothing was transferred");
    for (Runnable close : closes) {
      side.idle(Duration.ofNanos(random.nextInt(3_000_000)));
      close.run();
    }
  }

  private void count(Completions batch) {
    for (int i = 0; i < batch.size(); i++) {
      completed.incrementAndGet((int) batch.context(i));
      transferred.addAndGet(batch.status(i) == Status.OK ? 1 : 0);
      side.pulse();
    }
  }
}
