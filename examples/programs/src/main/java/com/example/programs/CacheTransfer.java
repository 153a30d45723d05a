package com.example.programs;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jfabric.api.Access;
import org.jfabric.api.Event;
import org.jfabric.api.EventQueue;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;
import org.jfabric.async.AsyncEndpoint;
import org.jfabric.async.Outcome;
import org.jfabric.async.Pending;

/**
 * Hands a request's cache from one inference server to another. The decoder lends free pages of its
 * pool; a prefiller writes them all with one operation, whose notification says that they are
 * there. With no argument this is the decoder, which prefillers join and leave while others are at
 * work.
 */
public final class CacheTransfer {
  private static final int PAGE_BYTES = 128 * 1024;
  private static final int PAGES = 8;
  private static final int PREFILLERS = 5;
  private static final int AT_ONCE = 2;
  private static final int REQUESTS = 40;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private CacheTransfer() {}

  public static void main(String[] args) throws Exception {
    if (args.length == 0) {
      decode();
    } else {
      prefill(args[0], Integer.parseInt(args[1]));
    }
  }

  private static byte[] page(long request, int number) {
    byte[] page = new byte[PAGE_BYTES];
    new Random(request * PAGES + number).nextBytes(page);
    return page;
  }

  private static void decode() throws Exception {
    List<Process> prefillers = new ArrayList<>();
    try (AsyncEndpoint decoder = AsyncEndpoint.open()) {
      MemoryRegion pool = decoder.domain().allocate((long) AT_ONCE * PAGES * PAGE_BYTES);
      Deque<Long> free =
          LongStream.range(0, AT_ONCE)
              .map(slot -> slot * PAGES * PAGE_BYTES)
              .boxed()
              .collect(Collectors.toCollection(ArrayDeque::new));
      Map<Peer, Loan> loans = new HashMap<>();
      EventQueue events = decoder.domain().openEventQueue();
      decoder.endpoint().report(events);
      Pending<Outcome> write = decoder.nextWrite();
      int received = 0;
      for (int left = 0; left < PREFILLERS; ) {
        if (prefillers.size() < Math.min(left + AT_ONCE, PREFILLERS)) {
          prefillers.add(Children.start(CacheTransfer.class, decoder.address(), prefillers.size()));
        }
        if (write.isDone()) {
          Outcome written = write.await();
          Loan loan = requireNonNull(loans.get(written.peer()));
          loan.takeBack();
          check(pool, loan.offset, written.data());
          received++;
          loans.put(written.peer(), lend(decoder, pool, loan.offset, written.peer()));
          write = decoder.nextWrite();
        }
        Event event = events.read(Duration.ofMillis(1)).orElse(null);
        if (event != null && event.kind() == Event.Kind.CONNECTED) {
          loans.put(event.peer(), lend(decoder, pool, free.remove(), event.peer()));
        } else if (event != null) {
          Children.check(
              event.kind() == Event.Kind.LEFT, "a prefiller left in good order: " + event.cause());
          Loan loan = requireNonNull(loans.remove(event.peer()));
          loan.takeBack();
          free.add(loan.offset);
          left++;
        }
      }
      Children.check(received == PREFILLERS * REQUESTS, "all caches came");
      System.out.println(
          received
              + " caches came intact, from "
              + PREFILLERS
              + " prefillers that joined and left.");
    } finally {
      prefillers.forEach(Process::destroyForcibly);
    }
  }

  /** Pages of the pool under a key of their own, which is dead once they are taken back. */
  private record Loan(long offset, MemoryRegion pages) {
    void takeBack() {
      pages.close();
      pages.released().join();
    }
  }

  private static Loan lend(AsyncEndpoint decoder, MemoryRegion pool, long offset, Peer prefiller)
      throws InterruptedException {
    MemoryRegion pages = pool.window(offset, (long) PAGES * PAGE_BYTES, Access.REMOTE_WRITE);
    decoder.send(prefiller, pages.remoteKey().toBytes()).await();
    return new Loan(offset, pages);
  }

  private static void check(MemoryRegion pool, long offset, long request) {
    byte[] page = new byte[PAGE_BYTES];
    for (int number = 0; number < PAGES; number++) {
      pool.get(offset + (long) number * PAGE_BYTES, page);
      Children.check(
          Arrays.equals(page, page(request, number)),
          "page " + number + " of request " + request + " is intact");
    }
  }

  /** Its own pages lie in the opposite order, as scattered ones would. */
  private static void prefill(String address, int rank)
      throws InterruptedException, TimeoutException {
    try (AsyncEndpoint prefiller = AsyncEndpoint.open()) {
      Peer decoder = prefiller.peer(address);
      MemoryRegion cache = prefiller.domain().allocate((long) PAGES * PAGE_BYTES);
      for (long request = (long) rank * REQUESTS; request < (rank + 1L) * REQUESTS; request++) {
        RemoteKey key = RemoteKey.fromBytes(prefiller.receive(decoder).await(PATIENCE).bytes());
        Pieces pages = new Pieces();
        for (int number = 0; number < PAGES; number++) {
          long at = (PAGES - 1L - number) * PAGE_BYTES;
          cache.put(at, page(request, number));
          pages.add(cache, at, PAGE_BYTES, (long) number * PAGE_BYTES);
        }
        prefiller.writeData(decoder, pages, key, request).await(PATIENCE);
      }
      prefiller
          .receive(decoder)
          .await(PATIENCE); // The next loan shows that the last cache was taken.
    }
  }
}
