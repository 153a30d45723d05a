package org.jfabric.engine.message;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.progress.Mailbox;
import org.jspecify.annotations.Nullable;

/**
 * Pulls offered payloads into arrays of their own length, as fast as the heap allows. An offer that
 * has to wait stays at its sender.
 *
 * <p>The arrays count against the budget for unexpected messages. So that no message is too long
 * for that, and no stalled sender uses it up, each line may have one fetch beyond it: a small one
 * always, and a large one while those take under half of the heap. A large one that stalls gives
 * its array up to one that waits, so its sender keeps the payload until it is delivered.
 */
final class Fetches {
  /** Enough to keep a link busy, and so little that one stalled sender leaves room for others. */
  private static final long LINE_BYTES = 4 << 20;

  private static final long SMALL_BYTES = 1 << 20;
  private static final long MOST_BEYOND_BUDGET = Runtime.getRuntime().maxMemory() / 2;

  /** Zeroing a longer array would hold the lock for too long. */
  private static final int MOST_UNDER_THE_LOCK = 4 << 20;

  private static final long STALL_NANOS = 500_000_000;
  private static final long LONGEST_REST_NANOS = 8_000_000_000L;

  /** A large fetch beyond the budget, and when it last made headway. */
  private static final class LargeFetch {
    private final ArrivalLine line;
    private long arrived;
    private long headwayAt = System.nanoTime();

    LargeFetch(ArrivalLine line) {
      this.line = line;
    }

    boolean hasStalled(Message message) {
      if (message.state() != Message.ARRIVING || message.arrived() != arrived) {
        arrived = message.arrived();
        headwayAt = System.nanoTime();
      }
      return System.nanoTime() - headwayAt >= STALL_NANOS;
    }
  }

  private final MessageStore messages;
  private final HeapArrays heap;
  private final ControlLoop control;
  private final Mailbox mailbox;
  private final Runnable onStarved;

  /** Lines whose next offer found no memory, the longest waiting first. */
  private final Set<ArrivalLine> starved = new LinkedHashSet<>();

  private final Map<Message, LargeFetch> beyondBudget = new HashMap<>();
  private long bytesBeyondBudget;

  Fetches(
      MessageStore messages,
      HeapArrays heap,
      ControlLoop control,
      Mailbox mailbox,
      Runnable onStarved) {
    this.messages = messages;
    this.heap = heap;
    this.control = control;
    this.mailbox = mailbox;
    this.onStarved = onStarved;
  }

  /** Starts as many of a line's fetches as it may have. */
  void start(ArrivalLine line) {
    for (Message offer = ArrivalLine.first(line.unfetched());
        offer != null && line.comingBytes() < LINE_BYTES;
        offer = ArrivalLine.first(line.unfetched())) {
      if (!tryStart(line, offer)) {
        starved.add(line);
        onStarved.run();
        return;
      }
      starved.remove(line);
    }
  }

  /** Tries the starved lines again, and returns whether any is left. */
  boolean feedStarved() {
    if (!starved.isEmpty()) {
      List<ArrivalLine> lines = List.copyOf(starved);
      starved.clear();
      lines.forEach(this::start);
    }
    return !starved.isEmpty();
  }

  private boolean tryStart(ArrivalLine line, Message offer) {
    int length = (int) offer.length();
    if (line.isResting() || !heap.isWorthTrying(length) || !findRoom(line, offer)) {
      return false;
    }
    line.addComing(offer);
    line.unfetched().remove(offer);
    if (length <= MOST_UNDER_THE_LOCK) {
      return pull(line, offer, heap.tryAllocate(length));
    }
    long handle = offer.handle();
    control.execute(
        () -> {
          byte[] array = heap.tryAllocate(length);
          mailbox.run(
              () -> {
                boolean isStillWanted =
                    offer.handle() == handle
                        && offer.state() == Message.OFFERED
                        && line.isComing(offer);
                if (isStillWanted && !pull(line, offer, array)) {
                  start(line);
                }
              });
        });
    return true;
  }

  private boolean findRoom(ArrivalLine line, Message offer) {
    if (messages.cover(offer)) {
      return true;
    }
    if (line.comingBytes() > 0 || offer.length() <= SMALL_BYTES) {
      return line.comingBytes() == 0;
    }
    if (bytesBeyondBudget > 0 && bytesBeyondBudget + offer.length() > MOST_BEYOND_BUDGET) {
      return false;
    }
    beyondBudget.put(offer, new LargeFetch(line));
    bytesBeyondBudget += offer.length();
    return true;
  }

  private boolean pull(ArrivalLine line, Message offer, byte @Nullable [] array) {
    if (array == null) {
      postpone(line, offer);
      return false;
    }
    if (beyondBudget.containsKey(offer)) {
      offer.requireConfirmation();
    }
    messages.startArriving(offer, array);
    requireNonNull(offer.sender().link()).fetch(offer);
    return true;
  }

  private void postpone(ArrivalLine line, Message offer) {
    end(line, offer);
    if (offer.arrayReceive() != null || offer == line.awaited()) {
      line.putFirst(offer);
    }
  }

  /** Takes the arrays of large fetches that have stalled, if another line waits for memory. */
  void evictStalled() {
    boolean isAnyWaiting =
        starved.stream().anyMatch(line -> !line.isResting() && line.comingBytes() == 0);
    for (Message message : List.copyOf(beyondBudget.keySet())) {
      LargeFetch fetch = requireNonNull(beyondBudget.get(message));
      if (fetch.hasStalled(message) && isAnyWaiting) {
        requireNonNull(message.sender().link()).unfetch(message);
        messages.stopArriving(message);
        postpone(fetch.line, message);
        fetch.line.rest(Math.min(2 * STALL_NANOS * message.rewinds(), LONGEST_REST_NANOS));
      }
    }
  }

  /** Notes that a message is whole, or no longer goes into an array by this way. */
  void end(ArrivalLine line, Message message) {
    line.unfetched().remove(message);
    if (line.removeComing(message) && message.state() == Message.OFFERED) {
      messages.uncover(message);
    }
    if (beyondBudget.remove(message) != null) {
      bytesBeyondBudget -= message.length();
    }
  }
}
