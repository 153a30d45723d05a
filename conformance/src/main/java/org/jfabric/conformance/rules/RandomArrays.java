package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Peer;
import org.jfabric.async.AsyncEndpoint;
import org.jfabric.async.Message;
import org.jfabric.async.Outcome;
import org.jfabric.async.Pending;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Valve;

/** Senders that stall and retract at random, and a window of array receives from any of them. */
final class RandomArrays {
  private static final int SENDERS = 3;
  private static final int[] SIZES = {8, 8, 300, 20_000, 20_000, 600_000, 600_000, 5_000_000};

  private static final class Sender {
    final Valve valve;
    final AsyncEndpoint endpoint;
    final Peer server;
    final List<Pending<Outcome>> sends = new ArrayList<>();
    final BitSet received = new BitSet();

    Sender(Side side, AsyncEndpoint to) {
      valve = new Valve(side.provider());
      endpoint = ArrayRules.open(valve, side.options());
      server = endpoint.peer(to.address());
    }
  }

  private final Random random;
  private final boolean givesUp;
  private final AsyncEndpoint server;
  private final List<Sender> senders = new ArrayList<>();
  private final Deque<Pending<Message>> window = new ArrayDeque<>();

  private RandomArrays(Random random, boolean givesUp, AsyncEndpoint server) {
    this.random = random;
    this.givesUp = givesUp;
    this.server = server;
  }

  static void run(Side side, Random random, boolean givesUp, boolean hasSmallBudget) {
    EndpointOptions options =
        hasSmallBudget
            ? side.options().with(EndpointOptions.UNMATCHED_TOTAL_BYTES, 1 << 20)
            : side.options();
    try (AsyncEndpoint server = ArrayRules.open(new Valve(side.provider()), options)) {
      RandomArrays run = new RandomArrays(random, givesUp, server);
      try {
        while (run.senders.size() < SENDERS) {
          run.senders.add(new Sender(side, server));
        }
        for (int step = 0; step < side.count(150, 1000); step++) {
          side.pulse();
          run.step();
        }
        run.drain(side);
      } finally {
        run.senders.forEach(sender -> sender.valve.open());
        run.senders.forEach(sender -> sender.endpoint.close());
      }
    }
  }

  private static byte[] content(int size, int sender, int number) {
    byte[] bytes = Patterns.of(size, number).array();
    ByteBuffer.wrap(bytes).putInt(sender).putInt(number);
    return bytes;
  }

  private void step() {
    int index = random.nextInt(SENDERS);
    Sender sender = senders.get(index);
    switch (random.nextInt(12)) {
      case 0 -> sender.valve.shutAfter(random.nextInt(400_000));
      case 1, 2 -> sender.valve.open();
      case 3 -> LockSupport.parkNanos(random.nextInt(20_000_000));
      case 4 -> {
        if (!sender.sends.isEmpty()) {
          sender.sends.get(random.nextInt(sender.sends.size())).cancel(false);
        }
      }
      case 5, 6 -> {
        if (givesUp && !window.isEmpty()) {
          List.copyOf(window).get(random.nextInt(window.size())).cancel(false);
        }
      }
      default ->
          sender.sends.add(
              sender.endpoint.send(
                  sender.server,
                  content(SIZES[random.nextInt(SIZES.length)], index, sender.sends.size())));
    }
    takeReceived(1 + random.nextInt(4));
  }

  private void takeReceived(int windowSize) {
    while (!window.isEmpty() && window.element().isDone()) {
      Pending<Message> receive = window.remove();
      if (!receive.isCancelled()) {
        check(receive.join().bytes());
      }
    }
    while (window.size() < windowSize) {
      window.add(server.receive());
    }
  }

  private void check(byte[] bytes) {
    int index = ByteBuffer.wrap(bytes).getInt(0);
    int number = ByteBuffer.wrap(bytes).getInt(Integer.BYTES);
    BitSet received = senders.get(index).received;
    assertArrayEquals(content(bytes.length, index, number), bytes);
    assertFalse(received.get(number), "A message came twice");
    assertTrue(number >= received.length(), "A message was overtaken");
    received.set(number);
  }

  private void drain(Side side) {
    senders.forEach(sender -> sender.valve.open());
    side.until(
        () -> {
          takeReceived(1);
          return senders.stream().allMatch(RandomArrays::isSettled);
        },
        server.endpoint()::dump);
    side.until(
        () -> server.endpoint().statistics().unmatchedMessages() == 0, server.endpoint()::dump);
    assertEquals(0, server.endpoint().statistics().unmatchedBytes());
  }

  private static boolean isSettled(Sender sender) {
    for (int number = 0; number < sender.sends.size(); number++) {
      Pending<Outcome> send = sender.sends.get(number);
      if (send.isCancelled()) {
        assertTrue(send.isInDoubt() || !sender.received.get(number), "A cancelled send arrived");
      } else if (!send.isDone() || !sender.received.get(number)) {
        return false;
      }
    }
    return true;
  }
}
