package org.jfabric;

import static com.google.common.base.Preconditions.checkState;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Another part of a program fills its heap for a while. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FullHeapTest {
  private static final int POSTED = 400;
  private static final int MESSAGES = 600;
  private static final int MORE_THAN_THE_HEAP = 48 << 20;
  private static final long UNUSED_TAG = -1;
  private static final Duration LONG = Duration.ofSeconds(30);

  @ParameterizedTest
  @ValueSource(strings = {"tcp", "shm"})
  void nothingIsLostAndEverythingEnds(String provider, @TempDir Path folder) throws IOException {
    try (Child server = new Child(folder, 1024, Server.class, provider);
        Domain domain = Fabric.open(provider)) {
      CompletionQueue queue = domain.openCompletionQueue();
      Endpoint sender = domain.openEndpoint(queue);
      Endpoint newcomer = domain.openEndpoint(queue);
      Peer peer = sender.addressVector().insert(server.address());
      sender.flush(peer, 0).orThrow();
      awaitSuccesses(queue, 1);

      server.order('f');
      MemoryRegion region = domain.allocate(MESSAGES);
      for (int i = 0; i < MESSAGES; i++) {
        sender.sendTagged(peer, region, 0, i, i, 0).orThrow();
      }
      sender.flush(peer, 0).orThrow();
      newcomer.flush(newcomer.addressVector().insert(server.address()), 0).orThrow();
      server.order('a');
      server.order('r');

      awaitSuccesses(queue, MESSAGES + 2);
      server.order('c');
      assertThat(server.log()).noneMatch(line -> line.contains("Exception in thread"));
    }
  }

  @Test
  void anAbortWithNoRoomForAStalledMessageEndsAndKeepsIt(@TempDir Path folder) throws IOException {
    try (Child server = new Child(folder, 1024, Aborting.class, "tcp");
        Domain domain = Fabric.open("tcp")) {
      CompletionQueue queue = domain.openCompletionQueue();
      Endpoint sender =
          domain.openEndpoint(
              queue, EndpointOptions.defaults().with(EndpointOptions.AUTOMATIC_PROGRESS, false));
      Peer peer = sender.addressVector().insert(server.address());
      MemoryRegion region = domain.allocate(MORE_THAN_THE_HEAP);
      sender.send(peer, region, 0, MORE_THAN_THE_HEAP, 0).orThrow();
      sender.receive(peer, region, 0, 0, 0).orThrow();
      awaitSuccesses(queue, 1); // It follows the pull, and nothing moves until the next read.
      server.order('a');
      awaitSuccesses(queue, 1);
      server.order('r');
    }
  }

  /** Aborts a receive whose message it would have to put in an array. */
  static final class Aborting {
    private Aborting() {}

    public static void main(String[] arguments) throws IOException {
      Domain domain = Fabric.open(arguments[0]);
      CompletionQueue queue = domain.openCompletionQueue();
      Endpoint endpoint =
          domain.openEndpoint(
              queue,
              EndpointOptions.defaults()
                  .with(EndpointOptions.UNMATCHED_TOTAL_BYTES, 1 << 30)
                  .with(EndpointOptions.ABORT_TIMEOUT, Duration.ofMillis(100)));
      MemoryRegion region = domain.allocate(MORE_THAN_THE_HEAP);
      System.out.println(endpoint.address());
      Completions done = new Completions(1);
      while (endpoint.peek(Peer.ANY).isEmpty()) {
        checkState(queue.read(done, Duration.ofMillis(1)) == 0);
      }
      Peer sender = endpoint.peek(Peer.ANY).orElseThrow().source();
      endpoint.receive(Peer.ANY, region, 0, MORE_THAN_THE_HEAP, 1).orThrow();
      checkState(queue.read(done) == 0);
      endpoint.send(sender, region, 0, 0, 2).orThrow();
      checkState(queue.read(done, LONG) == 1 && done.context(0) == 2);

      int order = System.in.read();
      try {
        endpoint.abort(1);
      } catch (OutOfMemoryError e) {
        checkState(String.valueOf(e.getMessage()).contains("raise -Xmx"), e);
        System.out.write(order);
        System.out.flush();
        checkState(queue.read(done, LONG) == 1 && done.status(0) == Status.OK, done.message(0));
        System.out.write(System.in.read());
        System.out.flush();
      }
    }
  }

  private static void awaitSuccesses(CompletionQueue queue, int count) {
    Completions done = new Completions(1);
    for (int i = 0; i < count; i++) {
      assertThat(queue.read(done, LONG)).isOne();
      assertThat(done.status(0)).as(done.message(0)).isEqualTo(Status.OK);
    }
  }

  /** Has receives for some of the messages, and reads none until the heap is free again. */
  static final class Server {
    private static Object @Nullable [] hog;

    private Server() {}

    public static void main(String[] arguments) throws IOException {
      Domain domain = Fabric.open(arguments[0]);
      CompletionQueue queue = domain.openCompletionQueue();
      Endpoint endpoint =
          domain.openEndpoint(
              queue,
              EndpointOptions.defaults()
                  .with(EndpointOptions.ABORT_TIMEOUT, Duration.ofMillis(300)));
      MemoryRegion region = domain.allocate(MESSAGES);
      endpoint.receiveTagged(Peer.ANY, region, 0, 1, UNUSED_TAG, 0, UNUSED_TAG).orThrow();
      post(endpoint, region, 0, POSTED);
      InputStream orders = new FileInputStream(FileDescriptor.in);
      OutputStream answers = new FileOutputStream(FileDescriptor.out);
      for (char letter : (endpoint.address() + "\n").toCharArray()) {
        answers.write(letter);
      }
      for (int order = orders.read(); order >= 0; order = orders.read()) {
        switch (order) {
          case 'f' -> fillHeap();
          case 'a' -> tryAbort(endpoint);
          case 'r' -> {
            hog = null;
            receiveAll(endpoint, queue, region);
          }
          default -> {
            List<String> threads =
                Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toList();
            checkState(threads.containsAll(List.of("jfabric-control", "jfabric-progress")));
            domain.close();
          }
        }
        answers.write(order);
      }
    }

    private static void post(Endpoint endpoint, MemoryRegion region, int from, int to) {
      for (int i = from; i < to; i++) {
        endpoint.receiveTagged(Peer.ANY, region, 0, MESSAGES, i, 0, i).orThrow();
      }
    }

    private static void fillHeap() {
      for (int size = 1 << 16; size > 0; ) {
        try {
          Object[] more = new Object[size];
          more[0] = hog;
          hog = more;
        } catch (OutOfMemoryError e) {
          size /= 16;
        }
      }
    }

    private static void tryAbort(Endpoint endpoint) {
      try {
        endpoint.abort(UNUSED_TAG);
      } catch (OutOfMemoryError e) {
        // It has ended, and the receive must still complete once.
      }
    }

    private static void receiveAll(Endpoint endpoint, CompletionQueue queue, MemoryRegion region) {
      endpoint.abort(UNUSED_TAG);
      Completions done = new Completions(1);
      int received = 0;
      int cancelled = 0;
      while (received < MESSAGES || cancelled == 0) {
        checkState(queue.read(done, LONG) == 1, "Only %s messages came.", received);
        if (done.context(0) == UNUSED_TAG) {
          checkState(done.status(0) == Status.CANCELLED && ++cancelled == 1, done.message(0));
        } else {
          checkState(
              done.status(0) == Status.OK && done.length(0) == done.context(0), done.message(0));
          received++;
          post(endpoint, region, POSTED, received == POSTED ? MESSAGES : POSTED);
        }
      }
    }
  }
}
