package org.jfabric.engine.message;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import org.jfabric.engine.collect.Handles;
import org.jfabric.engine.memory.Bytes;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.wire.Frame;
import org.jspecify.annotations.Nullable;

/**
 * A message that has arrived, in whole or in part, and has not been delivered. It outlives a
 * receive that is aborted. Objects are reused.
 */
public final class Message {
  /** Its payload is at the sender. */
  static final int OFFERED = 0;

  /** Its payload is on its way to its receive's buffer. */
  static final int PULLED = 1;

  /** Its payload is on its way to this side, whether or not a receive waits for it. */
  static final int ARRIVING = 2;

  /** Its payload is in its array. */
  static final int WHOLE = 3;

  // These two are left of a claimed message, to tell its receive.
  static final int RETRACTED = 4;
  static final int LOST = 5;

  static final byte[] NO_PAYLOAD = {};

  /** What no message is named. */
  static final long NO_HANDLE = -1;

  private final int id;
  private int generation;
  private int state;
  private @Nullable MessagePeer sender;
  private int flags;
  private long tag;
  private long data;
  private long length;
  private int eagerBytes;
  private boolean hasSend;
  private long sendHandle;
  private boolean covered;
  private boolean counted;
  private long claim;
  private long lastBatch;
  private @Nullable Op receive;
  private @Nullable Op arrayReceive;
  private boolean tooLong;
  private byte[] payload = NO_PAYLOAD;
  private long arrived;
  private int rewinds;

  Message(int id) {
    this.id = id;
  }

  void start(MessagePeer from, int newState, int newFlags, long newTag, long newData, long bytes) {
    setSender(from);
    state = newState;
    flags =
        newFlags
            & (Frame.TAGGED | Frame.SIDE | Frame.EXTRA | (state == OFFERED ? Frame.CONFIRM : 0));
    tag = newTag;
    data = newData;
    length = bytes;
    eagerBytes = state == OFFERED ? 0 : (int) bytes;
    arrived = 0;
    rewinds = 0;
    tooLong = false;
  }

  int id() {
    return id;
  }

  /** Returns the name that its fragments carry. */
  long handle() {
    return Handles.of(id, generation);
  }

  /** Makes the fragments that are still on their way come too late. */
  void renewHandle() {
    generation++;
  }

  /** Has it wait for another pull. */
  void rewind() {
    renewHandle();
    state = OFFERED;
    arrived = 0;
    rewinds++;
    if (arrayReceive != null) {
      arrayReceive.setCounterpart(handle());
    }
  }

  int rewinds() {
    return rewinds;
  }

  int state() {
    return state;
  }

  void setState(int next) {
    state = next;
  }

  public MessagePeer sender() {
    return requireNonNull(sender);
  }

  void setSender(MessagePeer from) {
    if (sender != from) { // Storing only what differs avoids the GC's write barrier.
      sender = from;
    }
  }

  public int flags() {
    return flags;
  }

  /** Has its sender hear of its delivery, as it does for a delivered send. */
  void requireConfirmation() {
    flags |= Frame.CONFIRM;
  }

  public long tag() {
    return tag;
  }

  long data() {
    return data;
  }

  public long length() {
    return length;
  }

  /** Returns the payload for which its sender spent byte credit. */
  int eagerBytes() {
    return eagerBytes;
  }

  /** Returns whether it belongs to a send that can still be named. */
  boolean hasSend() {
    return hasSend;
  }

  long sendHandle() {
    return sendHandle;
  }

  void setSend(long handle) {
    hasSend = true;
    sendHandle = handle;
  }

  void forgetSend() {
    hasSend = false;
  }

  /** Returns whether the budget has heap set aside for its payload. */
  boolean isCovered() {
    return covered;
  }

  void setCovered(boolean now) {
    covered = now;
  }

  /** Sets whether the statistics count it as unexpected, and returns whether that is a change. */
  boolean setCounted(boolean now) {
    boolean changes = counted != now;
    counted = now;
    return changes;
  }

  /** Returns the number under which it is reserved, or 0. */
  long claim() {
    return claim;
  }

  void setClaim(long number) {
    claim = number;
  }

  /** Notes a batch of posts that names its claim, and returns whether that is news. */
  boolean noteBatch(long batch) {
    boolean isNew = lastBatch != batch;
    lastBatch = batch;
    return isNew;
  }

  /** Returns the receive that waits for its payload. */
  @Nullable Op receive() {
    return receive;
  }

  void setReceive(@Nullable Op waiting) {
    if (receive != waiting) {
      receive = waiting;
    }
  }

  /** Returns the array receive that has matched it. Its payload goes to its own array meanwhile. */
  @Nullable Op arrayReceive() {
    return arrayReceive;
  }

  void setArrayReceive(@Nullable Op waiting) {
    arrayReceive = waiting;
  }

  /** Returns whether an array receive has reported it as too long. */
  boolean isTooLong() {
    return tooLong;
  }

  void markTooLong() {
    tooLong = true;
  }

  /** Returns its {@link org.jfabric.engine.match.MatchKey}. */
  long key() {
    return MessagePeer.key(sender(), flags);
  }

  byte[] payload() {
    return payload;
  }

  void setPayload(byte[] array) {
    payload = array;
  }

  /** Returns how much of its payload is in its array. */
  long arrived() {
    return arrived;
  }

  void append(ByteBuffer from, int at, int bytes) {
    Bytes.copy(from, at, payload, (int) arrived, bytes);
    arrived += bytes;
  }

  /** Copies what has come into its receive's buffer to its array, where the rest will go. */
  void salvage(Op from) {
    from.span().copyTo(0, payload, 0, (int) from.moved());
    arrived = from.moved();
    state = ARRIVING;
  }
}
