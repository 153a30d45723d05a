package org.jfabric.api;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.CheckReturnValue;
import java.util.Optional;

/**
 * Reliable, ordered communication with any number of peers. Any thread may use it, and no post
 * blocks.
 *
 * <p>A post is refused, and nothing has happened, or it is accepted and completes exactly once,
 * with the {@code context} given here. Until then its memory belongs to the endpoint. What can go
 * wrong at a peer comes as an error completion. Misuse throws at the call: {@link
 * IndexOutOfBoundsException} for a range outside its region, {@link IllegalStateException} for a
 * closed object, {@link IllegalArgumentException} for another domain's region or endpoint's peer.
 *
 * <p>Messages from one peer match in the order sent, each with the oldest receive that fits. Tagged
 * and untagged messages never match each other. Nothing posted after a write or an atomic takes
 * effect at that peer before it.
 */
@CheckReturnValue
public interface Endpoint extends AutoCloseable {
  /** The longest message that can be injected. */
  int MAX_INJECT_BYTES = 256;

  /** The longest message that is received {@link Operation#intoArray into an array}. */
  int MAX_ARRAY_BYTES = 64 << 20;

  /** Returns the address that peers insert. */
  Address address();

  /** Returns this endpoint's peers. */
  AddressVector addressVector();

  /** Returns how many connections were dropped before they proved the secret. */
  long rejectedConnections();

  /**
   * Has peers that connect, leave or fail reported to this queue, in place of an earlier one. The
   * peers that are linked already are reported as connected.
   */
  void report(EventQueue events);

  /**
   * Has peers' {@link #writeData} reported to this queue from now on, in place of the one for
   * receives. While it is not read, those peers are held back.
   */
  void reportWrites(CompletionQueue queue);

  /** Returns the figures of all peers together, those that have gone included. */
  Statistics statistics();

  /** Returns the figures of one peer. */
  Statistics statistics(Peer peer);

  /** Returns what is outstanding and what it waits for, peer by peer, as text for people. */
  String dump();

  /**
   * Posts whatever a description says. The methods below are short forms of this one.
   *
   * @throws IllegalArgumentException if the description's parts do not go together
   */
  PostResult post(Operation operation);

  /**
   * Posts {@code count} operations in order, from an index on, until one is refused. Returns how
   * many were accepted; posting the next one alone tells what is full. They take the lock once and
   * leave together. If any of them is misuse, the call throws and none is posted.
   */
  int post(Operation[] operations, int index, int count);

  /** Sends a message. Its completion means that the buffer is free, not that it has arrived. */
  PostResult send(Peer to, MemoryRegion region, long offset, long length, long context);

  /** Sends the pieces as one message. */
  PostResult send(Peer to, Pieces pieces, long context);

  /** Sends a message with 64 bits for the receiver's {@link Completions#data}. */
  PostResult sendData(
      Peer to, MemoryRegion region, long offset, long length, long data, long context);

  /** Sends a message that completes only once it is in a receive's buffer. */
  PostResult sendDelivered(Peer to, MemoryRegion region, long offset, long length, long context);

  /** As {@link #send}, for a tagged receive. */
  PostResult sendTagged(
      Peer to, MemoryRegion region, long offset, long length, long tag, long context);

  /** Sends the pieces as one tagged message. */
  PostResult sendTagged(Peer to, Pieces pieces, long tag, long context);

  /** As {@link #sendData}, for a tagged receive. */
  PostResult sendTaggedData(
      Peer to, MemoryRegion region, long offset, long length, long tag, long data, long context);

  /** As {@link #sendDelivered}, for a tagged receive. */
  PostResult sendTaggedDelivered(
      Peer to, MemoryRegion region, long offset, long length, long tag, long context);

  /**
   * Sends up to {@link #MAX_INJECT_BYTES}, copied at once. There is a completion only if it fails.
   */
  PostResult inject(Peer to, MemoryRegion region, long offset, int length);

  /** Injects from the heap. */
  PostResult inject(Peer to, byte[] bytes, int offset, int length);

  /** As {@link #inject}, for a tagged receive. */
  PostResult injectTagged(Peer to, MemoryRegion region, long offset, int length, long tag);

  /** Injects from the heap, for a tagged receive. */
  PostResult injectTagged(Peer to, byte[] bytes, int offset, int length, long tag);

  /**
   * Receives an untagged message from a peer or from {@link Peer#ANY}. Naming a peer connects to
   * it, and the receive fails if that peer goes away.
   */
  PostResult receive(Peer from, MemoryRegion region, long offset, long length, long context);

  /** Receives one untagged message, filling the pieces in order. */
  PostResult receive(Peer from, Pieces pieces, long context);

  /** Receives a message whose tag equals {@code tag} in every bit that the mask leaves clear. */
  PostResult receiveTagged(
      Peer from,
      MemoryRegion region,
      long offset,
      long length,
      long tag,
      long ignoreMask,
      long context);

  /** Receives one tagged message, filling the pieces in order. */
  PostResult receiveTagged(Peer from, Pieces pieces, long tag, long ignoreMask, long context);

  /**
   * Posts one buffer for many untagged messages, which it takes back to back at multiples of 8
   * bytes. Each gives a {@link OperationKind#MESSAGE} completion with this context and its {@link
   * Completions#offset}. After the last of them, the buffer itself completes once, as a {@link
   * OperationKind#RECEIVE} whose length is the space used.
   *
   * <p>It ends when less than {@code leastFree} is left, when the next message does not fit (which
   * goes to the next receive), after {@link EndpointOptions#UNREAD_COMPLETIONS} messages, or when
   * it is cancelled. Only a first message that is longer than the whole buffer is truncated.
   */
  PostResult receiveMany(
      Peer from, MemoryRegion region, long offset, long length, long leastFree, long context);

  /** As {@link #receiveMany}, for tagged messages. */
  PostResult receiveManyTagged(
      Peer from,
      MemoryRegion region,
      long offset,
      long length,
      long leastFree,
      long tag,
      long ignoreMask,
      long context);

  /** Describes the untagged message that a receive would take now, and leaves it there. */
  Optional<Envelope> peek(Peer from);

  /** As {@link #peek}, for a tagged message. */
  Optional<Envelope> peekTagged(Peer from, long tag, long ignoreMask);

  /**
   * Matches as a receive does, but only reserves the message. Its {@link OperationKind#CLAIM}
   * completion has the message's length, and a {@link Completions#claim} for {@link
   * #receiveClaimed}.
   */
  PostResult claim(Peer from, long context);

  /** As {@link #claim}, for a tagged message. */
  PostResult claimTagged(Peer from, long tag, long ignoreMask, long context);

  /**
   * Gives a claimed message its buffer; an empty one discards it, as truncated.
   *
   * @throws IllegalArgumentException if the claim is not this endpoint's, or has been used
   */
  PostResult receiveClaimed(
      long claim, MemoryRegion region, long offset, long length, long context);

  /** Copies from a peer's region into a local one. */
  PostResult read(
      Peer from,
      MemoryRegion region,
      long offset,
      long length,
      RemoteKey key,
      long remoteOffset,
      long context);

  /** Reads all pieces with one completion. If any is out of bounds, none is read. */
  PostResult read(Peer from, Pieces pieces, RemoteKey key, long context);

  /** Copies into a peer's region. Its completion means that the bytes are there. */
  PostResult write(
      Peer to,
      MemoryRegion region,
      long offset,
      long length,
      RemoteKey key,
      long remoteOffset,
      long context);

  /** Writes all pieces in order with one completion. If any is out of bounds, none is written. */
  PostResult write(Peer to, Pieces pieces, RemoteKey key, long context);

  /**
   * Writes, and once the bytes are visible puts a {@link OperationKind#REMOTE_WRITE} completion
   * with {@code data} in the target's receive queue.
   */
  PostResult writeData(
      Peer to,
      MemoryRegion region,
      long offset,
      long length,
      RemoteKey key,
      long remoteOffset,
      long data,
      long context);

  /** Writes all pieces, and then notifies the target once. */
  PostResult writeData(Peer to, Pieces pieces, RemoteKey key, long data, long context);

  /** Updates one value in a peer's region atomically. The operand is converted to the type. */
  PostResult atomic(
      Peer to,
      AtomicOp op,
      AtomicType type,
      long operand,
      RemoteKey key,
      long remoteOffset,
      long context);

  /** Updates one float or double in a peer's region atomically. */
  PostResult atomic(
      Peer to,
      AtomicOp op,
      AtomicType type,
      double operand,
      RemoteKey key,
      long remoteOffset,
      long context);

  /** As {@link #atomic}; the old value is in {@link Completions#fetchedLong} or its sibling. */
  PostResult fetchAtomic(
      Peer to,
      AtomicOp op,
      AtomicType type,
      long operand,
      RemoteKey key,
      long remoteOffset,
      long context);

  /** As {@link #atomic}; the old value is in {@link Completions#fetchedDouble}. */
  PostResult fetchAtomic(
      Peer to,
      AtomicOp op,
      AtomicType type,
      double operand,
      RemoteKey key,
      long remoteOffset,
      long context);

  /** Atomically stores an int or a long in a peer's region if it finds the expected one. */
  PostResult compareAndSwap(
      Peer to,
      AtomicType type,
      long expected,
      long value,
      RemoteKey key,
      long remoteOffset,
      long context);

  /** As {@link #compareAndSwap}; what it found is in {@link Completions#fetchedLong}. */
  PostResult fetchCompareAndSwap(
      Peer to,
      AtomicType type,
      long expected,
      long value,
      RemoteKey key,
      long remoteOffset,
      long context);

  /**
   * Completes after every send and one-sided operation posted to the peer before it has completed,
   * and the messages among them have reached the peer's endpoint. Later ones do not wait.
   */
  PostResult flush(Peer to, long context);

  /**
   * From now on counts completions of these kinds, and queues only the failed ones. Injects count
   * as sends. A peer's {@link #writeData} is counted and queued.
   *
   * @throws IllegalArgumentException for {@link OperationKind#FETCH}, whose value would be lost
   */
  void count(Counter counter, OperationKind... kinds);

  /**
   * Cancels the oldest operation with this context that has not started: an unmatched receive, or
   * one in a pending queue. Returns whether there was one; it completes as cancelled.
   */
  @CanIgnoreReturnValue
  boolean cancel(long context);

  /**
   * Ends every operation with this context, and no other. When this returns, each has completed and
   * its memory is the caller's. Returns whether there was any.
   *
   * <p>Each completes as {@link Status#CANCELLED}, as {@link Status#IN_DOUBT} if it may still take
   * effect, or with its usual outcome if it was too far along. The message that an aborted receive
   * had matched goes back among the unmatched ones, in its place.
   *
   * <p>If a device holds the memory, this waits for it, up to {@link
   * EndpointOptions#ABORT_TIMEOUT}. Only after that is the peer's link dropped. It also waits for a
   * receive whose message has had to start again twice and is arriving.
   *
   * @throws OutOfMemoryError if the heap has no room for that long. Operations that have not
   *     completed then go on, and keep their memory.
   */
  @CanIgnoreReturnValue
  boolean abort(long context);

  /**
   * Completes what is outstanding as cancelled, and waits for peers to take the sends that had
   * completed or were injected. It gives up on a peer that takes nothing for {@link
   * EndpointOptions#LINGER}.
   *
   * @throws FabricException once all is closed, if a peer that has neither died nor closed may lack
   *     some of them; a further call does nothing
   */
  @Override
  void close();
}
