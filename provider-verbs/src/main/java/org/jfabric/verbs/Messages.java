package org.jfabric.verbs;

import java.io.IOException;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jfabric.natives.FrameBatch;
import org.jfabric.spi.LinkContext;
import org.jspecify.annotations.Nullable;

/**
 * A link's frames, in batches through two rings of registered slots. Every message spends a credit,
 * which stands for a receive that the peer has posted. The last credit is kept for a message that
 * returns credits, so the two sides never wait for each other.
 *
 * <p>A message's immediate data has the credits returned in its low byte, and flags above.
 */
final class Messages {
  static final int SLOTS = 8;
  static final int SEND_DEPTH = 2 * SLOTS;
  static final int SLOT_BYTES = 8 * 1024 + 128;
  static final int BLOCK_BYTES = 2 * SLOTS * SLOT_BYTES;

  /** The receive for the payload behind the last frame is posted. */
  private static final int CLEAR_TO_SEND = 1 << 8;

  private static final int CLOSED = 1 << 9;
  private static final int CREDIT_MASK = 0xff;
  private static final int CREDITS_WORTH_A_MESSAGE = SLOTS / 2;
  private static final int SIGNAL_EVERY = SLOTS / 2;

  private final QueuePair pair;
  private final int localKey;
  private final FrameBatch[] outgoing = new FrameBatch[SLOTS];
  private final FrameBatch[] incoming = new FrameBatch[SLOTS];
  private final int[] lengths = new int[SLOTS];
  private int filling;
  private int slotsInFlight;
  private int unsignalled;
  private int unsignalledBatches;
  private int oldest;
  private int arrived;
  private int credits = SLOTS;
  private int owed;
  private int flagsDue;
  private int flagsHeard;

  Messages(QueuePair pair, ByteBuffer block, int localKey) throws IOException {
    this.pair = pair;
    this.localKey = localKey;
    for (int slot = 0; slot < SLOTS; slot++) {
      outgoing[slot] = new FrameBatch(block, slot * SLOT_BYTES, SLOT_BYTES);
      incoming[slot] = new FrameBatch(block, (SLOTS + slot) * SLOT_BYTES, SLOT_BYTES);
      postReceive(slot);
    }
  }

  @Nullable ByteBuffer claim(int length) throws IOException {
    if (slotsInFlight == SLOTS
        || !(outgoing[filling].fits(length) || (flush() && slotsInFlight < SLOTS))) {
      return null;
    }
    return outgoing[filling].claim(length);
  }

  void commit() {
    outgoing[filling].commit();
  }

  /**
   * Sends the gathered frames and whatever is due to the peer; returns whether no frame is left.
   */
  boolean flush() throws IOException {
    boolean hasFrames = !outgoing[filling].isEmpty();
    if (credits > 1 && hasFrames && pair.sendRoom() > 0) {
      sendBatch();
      return true;
    }
    sendNews();
    return !hasFrames;
  }

  /** Sends credits and flags on their own, if they are worth a message. */
  void sendNews() throws IOException {
    boolean worthIt = owed >= CREDITS_WORTH_A_MESSAGE ? credits > 0 : flagsDue != 0 && credits > 1;
    if (worthIt && pair.sendRoom() > 0) {
      send(0, 0);
    }
  }

  void sayClearToSend() {
    flagsDue |= CLEAR_TO_SEND;
  }

  /** Returns whether the peer has asked for the payload; true once for each. */
  boolean takeClearToSend() {
    boolean clear = (flagsHeard & CLEAR_TO_SEND) != 0;
    flagsHeard &= ~CLEAR_TO_SEND;
    return clear;
  }

  void sayClosed() throws IOException {
    flagsDue |= CLOSED;
    if (credits > 0 && pair.sendRoom() > 0) {
      send(0, 0);
    }
  }

  boolean hasPeerClosed() {
    return (flagsHeard & CLOSED) != 0;
  }

  void onSent(long id) {
    pair.retireSends(WorkId.requests(id));
    slotsInFlight -= WorkId.batches(id);
  }

  void onReceived(int length, int immediate) throws ProtocolException {
    pair.retireReceive();
    credits += immediate & CREDIT_MASK;
    flagsHeard |= immediate & ~CREDIT_MASK;
    if (credits > SLOTS || length < 0 || length > SLOT_BYTES) {
      throw new ProtocolException(
          "it returned more credit than it owed, or sent too long a message");
    }
    lengths[(oldest + arrived++) % SLOTS] = length;
  }

  /** Hands over the oldest message and frees its slot; returns false if there is none to. */
  boolean deliverNext(LinkContext context, boolean takesFrames) throws IOException {
    if (arrived == 0 || (lengths[oldest] > 0 && !takesFrames)) {
      return false;
    }
    incoming[oldest].deliver(lengths[oldest], context);
    postReceive(oldest);
    oldest = (oldest + 1) % SLOTS;
    arrived--;
    owed++;
    return true;
  }

  private void sendBatch() throws IOException {
    FrameBatch batch = outgoing[filling];
    filling = (filling + 1) % SLOTS;
    slotsInFlight++;
    unsignalledBatches++;
    send(batch.address(), batch.size());
    batch.clear();
  }

  private void send(long address, int length) throws IOException {
    pair.stage(Ibv.WR_SEND_WITH_IMM, address, length, localKey);
    pair.withImmediate(owed | flagsDue);
    if (++unsignalled == SIGNAL_EVERY || credits == 1 || (flagsDue & CLOSED) != 0) {
      pair.withSignal(WorkId.of(WorkId.MESSAGES_SENT, unsignalled, unsignalledBatches));
      unsignalled = 0;
      unsignalledBatches = 0;
    }
    credits--;
    owed = 0;
    flagsDue = 0;
    pair.post();
  }

  private void postReceive(int slot) throws IOException {
    pair.postReceive(WorkId.MESSAGE_RECEIVED, incoming[slot].address(), SLOT_BYTES, localKey);
  }
}
