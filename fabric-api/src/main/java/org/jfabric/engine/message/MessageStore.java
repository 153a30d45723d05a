package org.jfabric.engine.message;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjIntConsumer;
import org.jfabric.engine.collect.Chains;
import org.jfabric.engine.collect.Handles;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.collect.IntStack;
import org.jfabric.engine.flow.UnexpectedBudget;
import org.jfabric.engine.match.UnexpectedMessages;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.wire.Protocol;
import org.jfabric.format.CompletionList;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's {@link Message}s, found by what a receive takes, by their sender, by their send, by
 * their handle and by their claim. Each is charged to its sender's account until it is removed.
 */
public final class MessageStore {
  /** An aborted receive's payload is copied under the lock, so only this much is kept. */
  private static final int MOST_COVERED_BYTES = 64 << 20;

  private static final int CLAIM_ID_BITS = 24;

  private final UnexpectedBudget budget;
  private final UnexpectedMessages unexpected = new UnexpectedMessages();
  private final Chains bySender = Chains.table();
  private final Chains bySend = Chains.table();
  private final PayloadArrays arrays = new PayloadArrays();
  private final List<Message> all = new ArrayList<>();
  private final IntStack free = new IntStack();
  private final Tally totals = new Tally();
  private final Runnable grow = this::grow;
  private long claims;
  private ObjIntConsumer<Message> onDropped = (message, state) -> {};
  private Runnable afterLinkClosed = () -> {};

  public MessageStore(UnexpectedBudget budget) {
    this.budget = budget;
  }

  /** One hears of each message that is about to be dropped, the other of the end of a link's. */
  void listen(ObjIntConsumer<Message> toDrops, Runnable toClosedLinks) {
    onDropped = toDrops;
    afterLinkClosed = toClosedLinks;
  }

  /** Adds a message that no receive can find yet. */
  Message add(MessagePeer sender, int state, int flags, long tag, long data, long length) {
    if (free.isEmpty()) {
      Heap.insist(grow);
    }
    Message message = all.get(free.pop());
    message.start(sender, state, flags, tag, data, length);
    if (state == Message.WHOLE) {
      arrays.equip(message);
    }
    bySender.makeRoom(message.id());
    unexpected.add(message.id(), MessagePeer.key(sender, flags), tag);
    bySender.append(message.id(), Chains.hash(sender.number(), 0));
    sender.account().hold(message.eagerBytes());
    return message;
  }

  private void grow() {
    free.reserve(all.size() + 1);
    all.add(new Message(all.size()));
    free.push(all.size() - 1);
  }

  Message addOffer(
      MessagePeer sender, int flags, long tag, long data, long length, long sendHandle) {
    Message offer = add(sender, Message.OFFERED, flags, tag, data, length);
    bySend.append(offer.id(), Chains.hash(sender.number(), sendHandle));
    offer.setSend(sendHandle);
    return offer;
  }

  void equip(Message message) {
    arrays.equip(message);
  }

  /** Sets aside heap for an offer's payload, and returns whether there was any to spare. */
  boolean cover(Message offer) {
    if (offer.length() > MOST_COVERED_BYTES || !budget.cover(offer.length())) {
      return false;
    }
    offer.setCovered(true);
    return true;
  }

  void uncover(Message message) {
    if (message.isCovered()) {
      budget.uncover(message.length());
      message.setCovered(false);
    }
  }

  /** Lets receives find a message, in the place that its arrival gave it. */
  void makeAvailable(Message message) {
    unexpected.makeAvailable(message.id());
    count(message, true);
  }

  /** Hides a message that has a receive. */
  void take(Message message) {
    unexpected.take(message.id());
    count(message, false);
  }

  /** Hides a message that still counts as unexpected. */
  void hide(Message message) {
    unexpected.take(message.id());
    count(message, true);
  }

  boolean isAvailable(Message message) {
    return unexpected.isAvailable(message.id());
  }

  /** Gives an offer the array into which its payload is going to be pulled. */
  void startArriving(Message offer, byte[] array) {
    boolean isUnexpected = offer.arrayReceive() == null;
    count(offer, false);
    offer.setPayload(array);
    offer.setState(Message.ARRIVING);
    count(offer, isUnexpected);
  }

  /** Takes an arriving message's array away, and makes it an offer again. */
  void stopArriving(Message message) {
    boolean isUnexpected = message.arrayReceive() == null;
    count(message, false);
    message.rewind();
    message.setPayload(Message.NO_PAYLOAD);
    count(message, isUnexpected);
  }

  /** Hides a message for a claim, and returns the number that now names it. */
  long claim(Message message) {
    hide(message);
    claims = claims % (CompletionList.MAX_PLACE >> CLAIM_ID_BITS) + 1;
    message.setClaim(claims << CLAIM_ID_BITS | message.id());
    return message.claim();
  }

  /** Returns the message of a claim, or what is left of it. */
  public Message claimed(long number) {
    int id = (int) number & ((1 << CLAIM_ID_BITS) - 1);
    checkArgument(
        number != 0 && id < all.size() && all.get(id).claim() == number,
        "There is no claim %s. Give this endpoint's Completions.claim(), and use each once.",
        number);
    return all.get(id);
  }

  /** As {@link #claimed}, and checks that a batch of posts has not named it already. */
  public Message claimedOnceIn(long batch, long number) {
    Message message = claimed(number);
    checkArgument(
        message.noteBatch(batch), "The claim %s is in the batch twice. Use each once.", number);
    return message;
  }

  @Nullable Message find(long receiveKey, long tag, long ignoreMask) {
    int id = unexpected.find(receiveKey, tag, ignoreMask);
    return id == UnexpectedMessages.NONE ? null : all.get(id);
  }

  /** Returns the message that has this handle, unless it has gone or been rewound since. */
  @Nullable Message named(long handle) {
    int id = Handles.id(handle);
    Protocol.require(id >= 0 && id < all.size(), "a handle that it was not given");
    return all.get(id).handle() == handle ? all.get(id) : null;
  }

  @Nullable Message ofSend(MessagePeer sender, long sendHandle) {
    return bySend
        .ids(Chains.hash(sender.number(), sendHandle))
        .mapToObj(all::get)
        .filter(message -> message.sender() == sender && message.sendHandle() == sendHandle)
        .findFirst()
        .orElse(null);
  }

  /** Removes a message. Its credit is owed now, unless the caller owes it later. */
  void remove(Message message, boolean owesCredit) {
    count(message, false);
    forgetSend(message);
    unexpected.remove(message.id());
    bySender.remove(message.id());
    message.renewHandle();
    message.setReceive(null);
    if (message.claim() == 0) {
      recycle(message);
    }
    uncover(message);
    message.sender().account().release(message.eagerBytes(), owesCredit);
    arrays.takeBack(message);
  }

  /** Removes a message that will not be delivered. A claim of it learns why from this state. */
  void drop(Message message, int state) {
    onDropped.accept(message, state);
    remove(message, true);
    message.setState(state);
  }

  /** Frees what was left of a claimed message. */
  void recycle(Message message) {
    free.push(message.id());
  }

  /** Drops a peer's messages that have no receive. */
  public void dropUnexpected(MessagePeer sender) {
    for (Message message : of(sender)) {
      if (message.receive() == null) {
        drop(message, Message.LOST);
      }
    }
  }

  /** Drops what the closed link to a peer can no longer complete. Their receives end with it. */
  public void onLinkClosed(MessagePeer sender) {
    for (Message message : of(sender)) {
      if (message.state() == Message.WHOLE) {
        forgetSend(message);
      } else {
        drop(message, Message.LOST);
      }
    }
    afterLinkClosed.run();
  }

  /** Drops all that have no receive. */
  public void dropAllUnexpected() {
    unexpected().forEach(message -> drop(message, Message.LOST));
  }

  /** Makes a departed peer's messages those of a later one, which has the same number. */
  public void handOver(MessagePeer earlier, MessagePeer later) {
    for (Message message : of(earlier)) {
      count(message, false);
      message.setSender(later);
      count(message, true);
      later.account().hold(message.eagerBytes());
      earlier.account().release(message.eagerBytes(), false);
    }
  }

  /** Returns the messages that have no receive, oldest first. */
  public List<Message> unexpected() {
    return unexpected
        .all()
        .mapToObj(all::get)
        .filter(message -> message.receive() == null && message.arrayReceive() == null)
        .toList();
  }

  /** Returns the figures of all unexpected messages. */
  public Tally totals() {
    return totals;
  }

  List<Message> of(MessagePeer sender) {
    return bySender
        .ids(Chains.hash(sender.number(), 0))
        .mapToObj(all::get)
        .filter(message -> message.sender() == sender)
        .toList();
  }

  private void forgetSend(Message message) {
    if (message.hasSend()) {
      bySend.remove(message.id());
      message.forgetSend();
    }
  }

  private void count(Message message, boolean counted) {
    if (message.setCounted(counted)) {
      long bytes = message.state() == Message.OFFERED ? 0 : message.length();
      totals.countUnexpected(counted ? 1 : -1, bytes);
      message.sender().tally().countUnexpected(counted ? 1 : -1, bytes);
    }
  }
}
