package org.jfabric.async;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.conformance.stage.Programs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A receiver with a small heap, in a process of its own. */
@Timeout(120)
@SuppressWarnings("FutureReturnValueIgnored")
class ShortHeapTest {
  private static final int LARGE = 8 << 20;
  private static final int LARGE_ONES = 20;
  private static final int SMALL_ONES = 300;

  static final class Receiver {
    static volatile Object[] hog;

    public static void main(String[] args) throws Exception {
      try (AsyncEndpoint endpoint = AsyncEndpoint.open()) {
        System.out.println(endpoint.address());
        Deque<Pending<Message>> large =
            new ArrayDeque<>(Stream.generate(endpoint::receive).limit(LARGE_ONES).toList());
        CountDownLatch small = new CountDownLatch(SMALL_ONES);
        List<Pending<Message>> smallOnes = new ArrayList<>();
        for (int i = 0; i < SMALL_ONES; i++) {
          smallOnes.add(endpoint.receiveTagged(Peer.ANY, 0, -1));
          smallOnes.get(i).whenComplete((message, failure) -> small.countDown());
        }
        large.element().await();
        Thread.sleep(300); // The arrays pile up until the heap has no room for another.
        for (int i = 0; i < LARGE_ONES; i++) {
          if (large.remove().await().bytes()[LARGE - 1] != 7) {
            throw new AssertionError();
          }
        }
        System.out.println("filling");
        smallOnes.get(0).await();
        fillHeapForAMoment();
        for (int i = 0; i < SMALL_ONES; i++) {
          if (smallOnes.get(i).get(60, TimeUnit.SECONDS).tag() != i) {
            throw new AssertionError();
          }
        }
        System.out.println("all came");
        System.in.read();
      }
    }

    private static void fillHeapForAMoment() {
      long until = System.nanoTime() + 400_000_000;
      for (int size = 1 << 16; size > 1 || System.nanoTime() < until; ) {
        try {
          Object[] more = new Object[size];
          more[0] = hog;
          hog = more;
        } catch (OutOfMemoryError e) {
          size = Math.max(1, size / 16);
        }
      }
      hog = null;
    }
  }

  @Test
  void receivesWaitForHeapAndLoseNothing() throws Exception {
    Process receiver =
        new ProcessBuilder(
                Programs.java(
                    List.of("-Xmx48m"), System.getProperty("java.class.path"), Receiver.class))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (AsyncEndpoint sender = AsyncEndpoint.open()) {
      Peer peer = sender.peer(receiver.inputReader(UTF_8).readLine());
      MemoryRegion region = sender.domain().allocate(LARGE);
      region.putByte(LARGE - 1, (byte) 7);
      for (int i = 0; i < LARGE_ONES; i++) {
        sender.submit(
            (endpoint, context) -> endpoint.sendDelivered(peer, region, 0, LARGE, context));
      }
      assertThat(receiver.inputReader(UTF_8).readLine()).isEqualTo("filling");
      for (int i = 0; i < SMALL_ONES; i++) {
        sender.sendTagged(peer, new byte[100], i).await();
        Thread.sleep(1);
      }
      assertThat(receiver.inputReader(UTF_8).readLine()).isEqualTo("all came");
      sender.flush().await();
    } finally {
      receiver.destroyForcibly();
    }
  }
}
