package org.jfabric.conformance.chaos;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.primitives.Bytes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.jfabric.api.Address;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.Patterns;
import org.jspecify.annotations.Nullable;

/**
 * A member's traffic with one other: numbered messages each way, reads of its board, writes that
 * are read back, and a count kept with atomics. The keys come in untagged messages. The reads, the
 * writes and a second stream of messages may be aborted.
 */
final class Partner {
  private static final int AREA = Boards.AREA_BYTES;
  private static final int RECEIVES = 3;
  private static final int SLOTS = RECEIVES + 6;
  private static final int KEY_BYTES = 40;
  private static final int KEYS_BYTES = Long.BYTES + 2 * KEY_BYTES;
  private static final long ANY_NUMBER = ~AbortedMessages.TAG_BIT;
  private static final Set<Status> ENDS =
      EnumSet.of(Status.PEER_FAILED, Status.PEER_CLOSED, Status.UNREACHABLE);

  private record Keys(long generation, RemoteKey board, RemoteKey counters) {}

  private final Member member;
  private final Endpoint endpoint;
  private final int number;
  private final Peer peer;

  /** An area for each slot, and then the keys that come and the keys that go. */
  private final MemoryRegion memory;

  private final Deque<Long> freeSlots = new ArrayDeque<>();
  private final AbortedMessages abortedMessages = new AbortedMessages();
  private @Nullable Keys keys;
  private boolean sendingAbortable;
  private boolean receivingAbortable;
  private int toldGeneration;
  private boolean telling;
  private boolean writing;
  private boolean lost;
  private int outstanding;
  private int receives;
  private long sent;
  private long expected;
  private long added;

  Partner(Member member, int number, Address address) {
    this.member = member;
    this.number = number;
    endpoint = member.endpoint;
    peer = endpoint.addressVector().insert(address);
    memory = member.domain.allocate((long) SLOTS * AREA + 2 * KEYS_BYTES);
    LongStream.range(0, SLOTS).forEach(slot -> freeSlots.add(slot * AREA));
    receiveKeys();
  }

  /** Mostly short, with every range of sizes in between up to more than one bulk payload. */
  private static int size(long sequence) {
    SplittableRandom random = new SplittableRandom(sequence);
    return random.nextInt(
        1 + new int[] {8, 300, 300, 20_000, 20_000, 100_000, AREA}[random.nextInt(7)]);
  }

  void step(boolean working, Boards boards, MemoryRegion counters) {
    if (lost) {
      return;
    }
    if (toldGeneration != boards.generation() && !telling) {
      sendKeys(boards, counters);
    }
    while (receives < RECEIVES) {
      receive();
    }
    if (!receivingAbortable) {
      receiveAbortable();
    }
    Keys known = keys;
    // An operation takes two slots at most.
    while (working && known != null && freeSlots.size() >= 2 && outstanding < 3 * SLOTS) {
      switch (member.random.nextInt(8)) {
        case 0 -> read(known);
        case 1 -> writeAndReadBack(known);
        case 2 -> add(known);
        case 3, 4 -> sendAbortable();
        default -> send();
      }
    }
  }

  boolean isAtRest() {
    return keys != null && outstanding == receives + (receivingAbortable ? 2 : 1);
  }

  boolean removeIfFinished() {
    if (!lost || outstanding > 0) {
      return false;
    }
    endpoint.addressVector().remove(peer);
    memory.close();
    assertTrue(
        memory.released().isDone(), "Operations that have completed still hold their region");
    return true;
  }

  private void sendKeys(Boards boards, MemoryRegion counters) {
    long at = (long) SLOTS * AREA + KEYS_BYTES;
    toldGeneration = boards.generation();
    memory.putLong(at, toldGeneration);
    memory.put(
        at + Long.BYTES, Bytes.concat(boards.key().toBytes(), counters.remoteKey().toBytes()));
    telling = true;
    post(context -> endpoint.send(peer, memory, at, KEYS_BYTES, context), done -> telling = false);
  }

  private void receiveKeys() {
    long at = (long) SLOTS * AREA;
    post(
        context -> endpoint.receive(peer, memory, at, KEYS_BYTES, context),
        done -> {
          if (done.status() == Status.OK) {
            keys =
                new Keys(
                    memory.getLong(at), key(at + Long.BYTES), key(at + Long.BYTES + KEY_BYTES));
            receiveKeys();
          }
        });
  }

  private RemoteKey key(long at) {
    byte[] bytes = new byte[KEY_BYTES];
    memory.get(at, bytes);
    return RemoteKey.fromBytes(bytes);
  }

  private void send() {
    long at = freeSlots.remove();
    long sequence = sent++;
    Patterns.fill(memory, at, size(sequence), sequence);
    post(
        context -> endpoint.sendTagged(peer, memory, at, size(sequence), sequence, context),
        done -> freeSlots.add(at));
  }

  private void receive() {
    long at = freeSlots.remove();
    long sequence = expected++;
    receives++;
    post(
        context -> endpoint.receiveTagged(peer, memory, at, AREA, 0, ANY_NUMBER, context),
        done -> {
          assertTrue(done.status() != Status.RETRACTED, done::toString);
          if (done.status() == Status.OK) {
            assertTrue(
                done.tag() >= sequence && done.length() == size(done.tag()),
                "Message " + sequence + " came as " + done);
            Patterns.check(memory, at, done.length(), done.tag());
            if (done.tag() > sequence) { // A dead sender's large messages are dropped.
              reportLost("message " + done.tag() + " came in place of " + sequence);
            }
          }
          receives--;
          freeSlots.add(at);
        });
  }

  private void sendAbortable() {
    if (sendingAbortable) {
      return;
    }
    sendingAbortable = true;
    long at = freeSlots.remove();
    long tag = abortedMessages.nextTag();
    Patterns.fill(memory, at, size(tag), tag);
    postAbortable(
        context ->
            endpoint.sendTaggedData(
                peer, memory, at, size(tag), tag, abortedMessages.nextData(), context),
        done -> {
          abortedMessages.onSent(done.status());
          sendingAbortable = false;
          freeSlots.add(at);
        });
  }

  private void receiveAbortable() {
    receivingAbortable = true;
    long at = freeSlots.remove();
    postAbortable(
        context ->
            endpoint.receiveTagged(
                peer, memory, at, AREA, AbortedMessages.TAG_BIT, ANY_NUMBER, context),
        done -> {
          if (done.status() == Status.OK) {
            assertTrue(done.length() == size(done.tag()), done::toString);
            Patterns.check(memory, at, done.length(), done.tag());
            if (!abortedMessages.onReceived(done)) {
              reportLost("a message is missing ahead of " + done);
            }
          }
          receivingAbortable = false;
          freeSlots.add(at);
        });
  }

  private void read(Keys known) {
    long at = freeSlots.remove();
    int length = size(member.random.nextLong());
    int from = member.random.nextInt(AREA - length + 1);
    postAbortable(
        context -> endpoint.read(peer, memory, at, length, known.board, from, context),
        done -> {
          if (done.status() == Status.OK) {
            Patterns.check(memory, at, length, known.generation + from);
          }
          freeSlots.add(at);
        });
  }

  private void writeAndReadBack(Keys known) {
    if (writing) {
      return;
    }
    writing = true;
    long out = freeSlots.remove();
    long in = freeSlots.remove();
    int seed = member.random.nextInt();
    int length = size(seed);
    long there = (1L + member.area) * AREA;
    Patterns.fill(memory, out, length, seed);
    // A write that is cut short completes at its abort, and so ahead of the read behind it.
    AtomicBoolean aborted = new AtomicBoolean();
    postAbortable(
        context -> endpoint.write(peer, memory, out, length, known.board, there, context),
        done -> {
          aborted.set(Ledger.isAborted(done));
          freeSlots.add(out);
        });
    post(
        context -> endpoint.read(peer, memory, in, length, known.board, there, context),
        done -> {
          if (done.status() == Status.OK && !aborted.get()) {
            Patterns.check(memory, in, length, seed);
          }
          freeSlots.add(in);
          writing = false;
        });
  }

  private void add(Keys known) {
    long before = added++;
    post(
        context ->
            endpoint.fetchAtomic(
                peer,
                AtomicOp.ADD,
                AtomicType.LONG,
                1,
                known.counters,
                (long) member.number * Long.BYTES,
                context),
        done ->
            assertTrue(
                done.status() != Status.OK || done.fetched() == before,
                "After " + before + " additions came " + done));
  }

  private void postAbortable(LongFunction<PostResult> post, Consumer<Done> onDone) {
    post(post, onDone);
    member.ledger.allowAbort();
  }

  private void post(LongFunction<PostResult> post, Consumer<Done> onDone) {
    outstanding++;
    member.ledger.post(
        post,
        done -> {
          outstanding--;
          if (ENDS.contains(done.status())) {
            reportLost(done.message());
          } else if (!Ledger.isAborted(done) && done.status() != Status.RETRACTED) {
            boolean mayBeStale =
                done.kind() == OperationKind.READ || done.kind() == OperationKind.WRITE;
            assertTrue(
                done.status() == Status.OK || (mayBeStale && done.status() == Status.STALE_KEY),
                done::toString);
          }
          onDone.accept(done);
        });
  }

  /** Whoever runs the chaos knows whether it was killed. */
  private void reportLost(String why) {
    if (!lost) {
      lost = true;
      System.out.println(Member.LOST + number + " " + why);
    }
  }
}
