package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jfabric.conformance.stage.LinkEnd;
import org.jfabric.conformance.stage.LinkPair;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Rule;
import org.jfabric.conformance.stage.Script;
import org.jfabric.conformance.stage.Side;
import org.jfabric.conformance.stage.Usage;
import org.jfabric.spi.Link;

/** A provider alone, with no engine, so that a failure names the link's own fault. */
final class LinkRules {
  private static final int FRAMES = 3000;
  private static final long MOST_BUFFERED_BYTES = 128 << 20;
  private static final Duration MOMENT = Duration.ofMillis(20);

  private interface Check {
    void run(Side side, LinkPair pair) throws IOException;
  }

  private LinkRules() {}

  private static Script onLink(Check check) {
    return Script.alone(
        side -> {
          try (LinkPair pair = new LinkPair(side)) {
            check.run(side, pair);
          }
        });
  }

  @Rule("LINK-1")
  static Script aLinkCarriesFramesOfEveryAllowedLength() {
    return onLink(
        (side, pair) -> {
          for (LinkEnd from : pair.ends()) {
            assertTrue(
                from.link().name().length <= Link.MAX_NAME_BYTES, "Your link's name is too long");
            List<Integer> arrived = new ArrayList<>();
            pair.other(from).onFrame = (buffer, offset, length) -> arrived.add(length);
            int longest = Link.MIN_FRAME_BYTES;
            for (int i = 1; i <= 100; i++) {
              assertTrue(
                  from.link().maxFrameBytes() >= longest,
                  "Your link's maxFrameBytes() is below "
                      + longest
                      + ", the least allowed or an earlier answer");
              longest = from.link().maxFrameBytes();
              int length = i <= 70 ? i : longest - i % 10;
              arrived.clear();
              pair.send(from, i, length);
              assertTrue(
                  pair.runUntil(() -> !arrived.isEmpty()),
                  "Your link did not deliver a frame of " + length + " bytes");
              assertEquals(
                  List.of(length), arrived, "The lengths that your link delivered for one frame");
            }
          }
        });
  }

  @Rule("LINK-2")
  static Script noFrameIsLost() {
    return onTraffic(
        (numbers, damage) -> {
          Set<Integer> seen = new HashSet<>(numbers);
          for (int number = 0; number < FRAMES; number++) {
            assertTrue(seen.contains(number), "Your link lost frame " + number + " of " + FRAMES);
          }
        });
  }

  @Rule("LINK-3")
  static Script noFrameComesTwice() {
    return onTraffic(
        (numbers, damage) -> {
          Set<Integer> seen = new HashSet<>();
          numbers.forEach(
              number ->
                  assertTrue(seen.add(number), "Your link delivered frame " + number + " twice"));
        });
  }

  @Rule("LINK-4")
  static Script framesComeInOrder() {
    return onTraffic(
        (numbers, damage) -> {
          for (int i = 1; i < numbers.size(); i++) {
            assertTrue(
                numbers.get(i - 1) <= numbers.get(i),
                "Your link reordered frames " + numbers.get(i) + " and " + numbers.get(i - 1));
          }
        });
  }

  @Rule("LINK-5")
  static Script framesComeIntact() {
    return onTraffic((numbers, damage) -> assertTrue(damage.isEmpty(), () -> damage.get(0)));
  }

  /** Sends numbered frames both ways at once, and checks each way's arrivals and their damage. */
  private static Script onTraffic(BiConsumer<List<Integer>, List<String>> check) {
    return onLink(
        (side, pair) -> {
          int longest =
              Math.min(pair.dialer.link().maxFrameBytes(), pair.acceptor.link().maxFrameBytes());
          Random random = new Random(17);
          int[] lengths =
              IntStream.range(0, FRAMES)
                  .map(i -> 4 + random.nextInt(i % 7 == 6 ? longest - 3 : 200))
                  .toArray();
          List<List<Integer>> arrivals = List.of(new ArrayList<>(), new ArrayList<>());
          List<String> damage = new ArrayList<>();
          for (int way = 0; way < 2; way++) {
            List<Integer> numbers = arrivals.get(way);
            pair.ends().get(way).onFrame =
                (buffer, offset, length) ->
                    inspect(buffer, offset, length, lengths, numbers, damage);
          }
          for (int number = 0; number < FRAMES; number++) {
            for (LinkEnd from : pair.ends()) {
              pair.send(from, number, lengths[number]);
              if (random.nextInt(10) == 0) {
                from.link().flush();
              }
            }
          }
          boolean ended =
              pair.runUntil(
                  () ->
                      arrivals.stream().allMatch(numbers -> numbers.lastIndexOf(FRAMES - 1) >= 0));
          pair.settle();
          arrivals.forEach(numbers -> check.accept(numbers, damage));
          assertTrue(ended, "Your link never delivered its last frame");
        });
  }

  private static void inspect(
      ByteBuffer buffer,
      int offset,
      int length,
      int[] lengths,
      List<Integer> numbers,
      List<String> damage) {
    int number = length < Integer.BYTES ? -1 : LinkPair.number(buffer, offset);
    if (number < 0 || number >= FRAMES) {
      damage.add(
          "Your link delivered "
              + length
              + " bytes that are no frame, after "
              + numbers.size()
              + " frames");
      return;
    }
    numbers.add(number);
    int wrong =
        Patterns.mismatch(
            buffer, offset + Integer.BYTES, length - Integer.BYTES, (long) number + Integer.BYTES);
    if (length != lengths[number]) {
      damage.add(
          "Your link changed the length of frame "
              + number
              + " from "
              + lengths[number]
              + " to "
              + length);
    } else if (wrong >= 0) {
      damage.add("Your link corrupted byte " + (wrong + Integer.BYTES) + " of frame " + number);
    }
  }

  @Rule("LINK-6")
  static Script aLinkBecomesFullAndThenClears() {
    return onLink(
        (side, pair) -> {
          pair.warmUp();
          AtomicInteger arrived = new AtomicInteger();
          pair.acceptor.onFrame = (buffer, offset, length) -> arrived.incrementAndGet();
          int sent = fill(side, pair.dialer);
          pair.send(pair.dialer, sent, 8);
          assertTrue(
              pair.runUntil(() -> arrived.get() > sent),
              () ->
                  "Your link delivered "
                      + arrived
                      + " of "
                      + (sent + 1)
                      + " frames after it had been full");
        });
  }

  /** Sends with the other end unpolled until the link stays full, and returns the frames sent. */
  private static int fill(Side side, LinkEnd from) throws IOException {
    int length = Math.min(from.link().maxFrameBytes(), 4096);
    int sent = 0;
    for (int refusals = 0; refusals < 50; ) {
      assertTrue(
          (long) sent * length < MOST_BUFFERED_BYTES,
          "Your link took 128 MiB while its other end read nothing, so it buffers without bound");
      if (LinkPair.trySend(from, sent, length)) {
        sent++;
        refusals = 0;
      } else {
        refusals++;
        side.idle(Duration.ofMillis(1));
      }
      from.link().flush();
      from.poll();
    }
    return sent;
  }

  @Rule("LINK-7")
  static Script aFrameWakesAnArmedLink() {
    return onLink(
        (side, pair) -> {
          pair.warmUp();
          for (int number = 0; number < 200; number++) {
            LinkEnd from = pair.ends().get(number / 3 % 2);
            LinkEnd sleeper = pair.other(from);
            AtomicBoolean arrived = new AtomicBoolean();
            sleeper.onFrame = (buffer, offset, length) -> arrived.set(true);
            if (number % 5 == 4) {
              sleeper.disarm();
            }
            boolean sendsFirst = number % 4 == 3;
            boolean hasWork = !sendsFirst && sleeper.arm();
            assertTrue(
                pair.tryUntil(() -> !from.poll() && LinkPair.trySend(from, 0, 8)),
                "Your link is full although all was delivered");
            assertTrue(
                pair.tryUntil(() -> !from.poll() && from.link().flush()),
                "Your link's flush never finishes");
            hasWork |= sendsFirst && sleeper.arm();
            while (!arrived.get()) {
              assertTrue(
                  hasWork || sleeper.sleep(side.deadline()),
                  "Your link lost a wake-up: it was armed, and frame "
                      + number
                      + " made no watched channel ready");
              sleeper.poll();
              hasWork = !arrived.get() && sleeper.arm();
            }
          }
        });
  }

  @Rule("LINK-8")
  static Script roomWakesAnArmedLink() {
    return onLink(
        (side, pair) -> {
          pair.warmUp();
          LinkEnd from = pair.dialer;
          int length = Math.min(from.link().maxFrameBytes(), 4096);
          for (int round = 0; round < 3; round++) {
            fill(side, from);
            boolean hasWork = from.arm() || LinkPair.trySend(from, 0, length);
            assertTrue(
                hasWork || pair.tryUntil(() -> !pair.acceptor.poll() && from.sleep(MOMENT)),
                "Your link lost a wake-up: it was full and armed, and its other end's reading made"
                    + " no watched channel ready");
            pair.settle();
          }
        });
  }

  @Rule("LINK-9")
  static Script anIdleLinkLetsItsDomainSleep() {
    return onLink(
        (side, pair) -> {
          pair.warmUp();
          fill(side, pair.dialer);
          pair.dialer.arm();
          pair.send(pair.dialer, 0, 8);
          pair.settle();
          for (LinkEnd end : pair.ends()) {
            assertTrue(
                pair.tryUntil(() -> !end.poll() && !end.arm() && !end.sleep(MOMENT)),
                "Your link keeps its domain awake although nothing is happening");
          }
        });
  }

  @Rule("LINK-10")
  static Script aLinkThatSendsToADeadEndSaysSo() {
    return onLink(
        (side, pair) -> {
          pair.warmUp();
          pair.acceptor.closeLink();
          LinkEnd survivor = pair.dialer;
          assertThrows(
              IOException.class,
              () ->
                  pair.tryUntil(
                      () -> {
                        LinkPair.trySend(survivor, 0, 64);
                        survivor.link().flush();
                        pair.acceptor.poll();
                        survivor.poll();
                        if (!survivor.arm()) {
                          survivor.sleep(Duration.ofMillis(1));
                        }
                        return false;
                      }),
              "Your link never reported that its other end is gone");
        });
  }

  @Rule("LINK-11")
  static Script flushedFramesOutliveTheirSender() {
    return onLink(
        (side, pair) -> {
          pair.warmUp();
          AtomicInteger arrived = new AtomicInteger();
          pair.acceptor.onFrame = (buffer, offset, length) -> arrived.incrementAndGet();
          for (int number = 0; number < 20; number++) {
            pair.send(pair.dialer, number, 100);
          }
          assertTrue(
              pair.runUntil(() -> pair.dialer.link().flush()), "Your link's flush never finishes");
          pair.dialer.closeLink();
          try {
            pair.tryUntil(() -> !pair.acceptor.poll() && arrived.get() == 20);
          } catch (IOException gone) {
            side.pulse(); // Right, if the frames came first.
          }
          assertEquals(
              20,
              arrived.get(),
              "The frames that your link delivered of those flushed before its other end closed");
        });
  }

  @Rule("LINK-12")
  static Script closingFreesEverything() {
    return Script.alone(
        side -> {
          cycle(side, 2);
          Usage before = Usage.now();
          for (int i = 0; i < 10; i++) {
            cycle(side, 10);
          }
          try {
            before.checkRegained(side, 8);
          } catch (AssertionError e) {
            throw new AssertionError(
                "Your provider leaks when links or transports are closed. " + e.getMessage(), e);
          }
        });
  }

  private static void cycle(Side side, int links) throws IOException {
    try (LinkPair pair = new LinkPair(side)) {
      for (int i = 0; i < links; i++) {
        pair.warmUp();
        pair.ends().get(i % 2).closeLink();
        pair.ends().get(1 - i % 2).closeLink();
        pair.connect();
      }
    }
  }
}
