package org.jfabric.engine.message;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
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
 * always, and a large one while those take under half of the heap.
 */
final class Fetches {
  /** Enough to keep a link busy, and so little that one stalled sender leaves room for others. */
  private static final long LINE_BYTES = 4 << 20;

  private static final long SMALL_BYTES = 1 << 20;
  private static final long MOST_BEYOND_BUDGET = Runtime.getRuntime().maxMemory() / 2;

  /** Zeroing a longer array would hold the lock for too long. */
  private static final int MOST_UNDER_THE_LOCK = 4 << 20;

  private final MessageStore messages;
  private final HeapArrays heap;
  private final ControlLoop control;
  private final Mailbox mailbox;
  private final Runnable onStarved;

  /** Lines whose next offer found no memory, the longest waiting first. */
  private final Set<ArrivalLine> starved = new LinkedHashSet<>();

  private final Set<Message> beyondBudget = new HashSet<>();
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
    if (!heap.isWorthTrying(length) || !findRoom(line, offer)) {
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
    if (line.comingBytes() > 0
        || (offer.length() > SMALL_BYTES
            && bytesBeyondBudget > 0
            && bytesBeyondBudget + offer.length() > MOST_BEYOND_BUDGET)) {
      return false;
    }
    beyondBudget.add(offer);
    bytesBeyondBudget += offer.length();
    return true;
  }

  private boolean pull(ArrivalLine line, Message offer, byte @Nullable [] array) {
    if (array == null) {
      end(line, offer);
      if (offer.arrayReceive() != null || offer == line.awaited()) {
        List<Message> later = List.copyOf(line.unfetched());
        line.unfetched().clear();
        line.unfetched().add(offer);
        line.unfetched().addAll(later);
      }
      return false;
    }
    messages.startArriving(offer, array);
    requireNonNull(offer.sender().link()).fetch(offer);
    return true;
  }

  /** Notes that a message is whole, or no longer goes into an array by this way. */
  void end(ArrivalLine line, Message message) {
    line.unfetched().remove(message);
    if (line.removeComing(message) && message.state() == Message.OFFERED) {
      messages.uncover(message);
    }
    if (beyondBudget.remove(message)) {
      bytesBeyondBudget -= message.length();
    }
  }
}
