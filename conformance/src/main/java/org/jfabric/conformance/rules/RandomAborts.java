package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.Sets;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Operation;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.conformance.stage.Done;
import org.jfabric.conformance.stage.GuardedBuffer;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Side;

/**
 * One side's operations of every kind and size, which an {@link Aborter} ends at random moments.
 * Each send, write and atomic has a number that its effect shows: as its data, or as the cell that
 * it adds to. The seed fixes the random numbers, not the timing.
 */
final class RandomAborts {
  private static final int POSTS_IN_A_ROUND = 40;
  private static final int MOST_OUTGOING = 6;

  /** Rounds that may be added until every kind has been aborted after its start. */
  private static final int MOST_EXTRA_ROUNDS = 200;

  private static final Set<OperationKind> TO_BE_ABORTED =
      Set.of(
          OperationKind.SEND,
          OperationKind.RECEIVE,
          OperationKind.READ,
          OperationKind.WRITE,
          OperationKind.FETCH);

  /** Its messages are taken by one receive at a time, so their order shows. */
  private static final long ORDERED_TAG = 0;

  /** It and the next tag are taken by several receives at once. */
  private static final long SHARED_TAG = 2;

  private static final int SHARED_RECEIVES = 3;
  private static final int CELLS = 1 << 14;
  private static final int SOURCE_SEED = 77;

  /** How much beside a write's range is read back with it. */
  private static final int MARGIN = 64;

  private final Side side;
  private final Node node;
  private final long seed;
  private final int mostBytes;
  private final Random random;
  private final Aborter aborter;
  private final Effects effects = new Effects();
  private final GuardedBuffer board;
  private final MemoryRegion cells;
  private final RemoteKey sourceKey;
  private final RemoteKey boardKey;
  private final RemoteKey cellsKey;

  /** What the other side's board holds. */
  private final ByteBuffer theirBoard;

  private long nextNumber;
  private long lastOrdered = -1;
  private int outgoing;
  private int orderedReceives;
  private int sharedReceives;
  private boolean writing;

  RandomAborts(Side side, Node node, long seed, int mostBytes) {
    this.side = side;
    this.node = node;
    this.seed = seed;
    this.mostBytes = mostBytes;
    random = new Random(2 * seed + (side.isNear() ? 0 : 1));
    aborter = new Aborter(side, node, random, mostBytes, this::onRemoteWrite);
    board = new GuardedBuffer(node, mostBytes, Access.REMOTE_READ, Access.REMOTE_WRITE);
    cells = node.domain.allocate((long) CELLS * Long.BYTES, Access.REMOTE_ATOMIC);
    theirBoard = ByteBuffer.allocate(mostBytes);
    side.tell(node.filled(mostBytes, SOURCE_SEED, Access.REMOTE_READ).remoteKey());
    side.tell(board.region().remoteKey());
    side.tell(cells.remoteKey());
    sourceKey = side.hearKey();
    boardKey = side.hearKey();
    cellsKey = side.hearKey();
  }

  void run(int rounds) {
    for (int round = 0; !playRound(round + 1 >= rounds); round++) {
      assertTrue(
          round < rounds + MOST_EXTRA_ROUNDS || spared().isEmpty(),
          () -> "No abort ever ended a started operation of these kinds: " + spared());
    }
    aborter.abortAll();
    node.greet(); // What the other side has retracted is forgotten ahead of this.
    receiveThoseInDoubt();
    for (int number = 0; number < CELLS; number++) {
      for (long added = cells.getLong((long) number * Long.BYTES); added > 0; added--) {
        effects.onEffect(number);
      }
    }
    effects.check();
    MemoryRegion all = node.domain.allocate(mostBytes);
    node.ok(node.read(all, mostBytes, boardKey, 0));
    byte[] found = new byte[mostBytes];
    all.get(0, found);
    assertEquals(-1, theirBoard.mismatch(ByteBuffer.wrap(found)), "The first stray byte written");
    board.checkUntouched();
    aborter.checkBuffers();
    assertEquals(0, node.endpoint.statistics().unmatchedMessages(), node.endpoint::dump);
    assertEquals(0, node.endpoint.statistics().unmatchedBytes(), node.endpoint::dump);
  }

  private Set<OperationKind> spared() {
    return Sets.difference(TO_BE_ABORTED, aborter.abortedAfterStart());
  }

  /** Returns whether both sides have seen enough. */
  private boolean playRound(boolean mayBeLast) {
    for (int i = 0; i < POSTS_IN_A_ROUND; i++) {
      stepUntil(() -> outgoing < MOST_OUTGOING);
      postOutgoing();
      step();
    }
    stepUntil(() -> outgoing == 0);
    outgoing++;
    aborter.postSpared(0, unused -> describe().flush(node.peer), (done, unused) -> ended(done));
    stepUntil(() -> outgoing == 0);
    effects.learn(exchange(effects.report()));
    boolean enough = mayBeLast && spared().isEmpty();
    stepUntil(() -> effects.missing().stream().allMatch(this::isInACell));
    return Boolean.parseBoolean(exchange(String.valueOf(enough))) && enough;
  }

  private boolean isInACell(long number) {
    return cells.fetchAtomicLong(number * Long.BYTES, AtomicOp.ADD, 0) > 0;
  }

  private String exchange(String text) {
    side.tell(text);
    stepUntil(side::canHear);
    return side.hear();
  }

  private void stepUntil(BooleanSupplier condition) {
    long end = System.nanoTime() + side.deadline().toNanos();
    while (!condition.getAsBoolean()) {
      assertTrue(
          System.nanoTime() - end < 0,
          () -> "An operation hangs or a message is lost:\n" + node.endpoint.dump());
      step();
    }
  }

  private void step() {
    if (orderedReceives == 0) {
      receive(true);
    }
    if (sharedReceives < SHARED_RECEIVES) {
      receive(false);
    }
    aborter.step();
  }

  private static Operation describe() {
    return new Operation();
  }

  /** Both sides know the size of a message from its number. */
  private int size(long number) {
    SplittableRandom sizes = new SplittableRandom(seed << 32 ^ number);
    int[] limits = {0, 300, 20_000, 20_000, mostBytes / 8, mostBytes / 8, mostBytes, mostBytes};
    return sizes.nextInt(1 + limits[sizes.nextInt(limits.length)]);
  }

  private int cut(GuardedBuffer buffer) {
    return random.nextInt((int) buffer.region().size() + 1);
  }

  private Operation withMemory(Operation message, GuardedBuffer buffer) {
    return random.nextInt(3) == 0
        ? message.memory(buffer.pieces(cut(buffer)))
        : message.memory(buffer.region(), 0, buffer.region().size());
  }

  private void postOutgoing() {
    outgoing++;
    int choice = random.nextInt(10);
    if (choice < 2 && !writing) {
      write(nextNumber++);
    } else if (choice == 2) {
      read();
    } else if (choice == 3 || choice == 4) {
      add(nextNumber++);
    } else if (choice == 5 && random.nextBoolean()) {
      aborter.post(
          0,
          unused -> describe().flush(node.peer),
          (done, unused) -> ended(done, Status.CANCELLED));
    } else {
      send(nextNumber++);
    }
  }

  /** Counts an outgoing operation as over. It has succeeded, or has one of these statuses. */
  private void ended(Done done, Status... others) {
    assertTrue(
        done.status() == Status.OK || List.of(others).contains(done.status()), done::toString);
    outgoing--;
  }

  private void endedWithEffect(Done done, long number) {
    ended(done, Status.CANCELLED, Status.IN_DOUBT);
    effects.onCompleted(number, done.status());
  }

  private void send(long number) {
    aborter.post(
        size(number),
        buffer -> {
          Patterns.fill(buffer.bytes(), 0, size(number), number);
          Operation send =
              withMemory(describe().send(node.peer), buffer)
                  .tag(random.nextBoolean() ? ORDERED_TAG : SHARED_TAG + random.nextInt(2))
                  .data(number);
          return random.nextInt(4) == 0 ? send.delivered() : send;
        },
        (done, unused) -> endedWithEffect(done, number));
  }

  private void receive(boolean ordered) {
    countReceive(ordered, 1);
    Peer from = random.nextBoolean() ? node.peer : Peer.ANY;
    long tag = ordered ? ORDERED_TAG : SHARED_TAG;
    long mask = ordered ? 0 : 1;
    int room = random.nextInt(3) == 0 ? size(random.nextLong()) : mostBytes;
    int form = random.nextInt(4);
    if (form == 0) {
      aborter.post(
          0,
          unused -> describe().claim(from).tag(tag, mask),
          (done, unused) -> onClaimed(done, ordered, room));
    } else if (form == 1 && !ordered) {
      int size = Math.max(room, Long.BYTES);
      aborter.post(
          size,
          buffer ->
              describe()
                  .receiveMany(from, 1 + random.nextInt(size))
                  .memory(buffer.region(), 0, size)
                  .tag(tag, mask),
          this::onOneOfMany);
    } else {
      aborter.post(
          room,
          buffer -> withMemory(describe().receive(from).tag(tag, mask), buffer),
          (done, bytes) -> onReceived(done, bytes, ordered));
    }
  }

  private void countReceive(boolean ordered, int change) {
    if (ordered) {
      orderedReceives += change;
    } else {
      sharedReceives += change;
    }
  }

  private void onClaimed(Done claim, boolean ordered, int room) {
    if (claim.status() == Status.OK) {
      aborter.post(
          (int) Math.min(room, claim.length()),
          buffer -> withMemory(describe().receiveClaimed(claim.place()), buffer),
          (done, bytes) -> onReceived(done, bytes, ordered));
    } else {
      assertEquals(Status.CANCELLED, claim.status(), claim::toString);
      countReceive(ordered, -1);
    }
  }

  private void onOneOfMany(Done done, ByteBuffer bytes) {
    if (done.kind() == OperationKind.MESSAGE) {
      int offset = (int) done.place();
      checkMessage(done, bytes.slice(offset, bytes.limit() - offset));
    } else {
      assertTrue(done.status() == Status.OK || done.status() == Status.CANCELLED, done::toString);
      countReceive(false, -1);
    }
  }

  private void onReceived(Done done, ByteBuffer bytes, boolean ordered) {
    checkMessage(done, bytes);
    countReceive(ordered, -1);
  }

  private void checkMessage(Done done, ByteBuffer bytes) {
    if (done.status() == Status.CANCELLED || done.status() == Status.RETRACTED) {
      return;
    }
    long number = done.data();
    int size = size(number);
    assertTrue(
        done.hasData()
            && done.length() == size
            && done.status() == (size > bytes.limit() ? Status.TRUNCATED : Status.OK),
        () -> "A message of " + size + " bytes came into " + bytes.limit() + " as " + done);
    assertEquals(
        -1,
        Patterns.mismatch(bytes, 0, Math.min(size, bytes.limit()), number),
        () -> "The first wrong byte of " + done);
    effects.onEffect(number);
    if (done.tag() == ORDERED_TAG) {
      assertTrue(number > lastOrdered, "Message " + number + " came after " + lastOrdered);
      lastOrdered = number;
    }
  }

  private void receiveThoseInDoubt() {
    GuardedBuffer buffer = new GuardedBuffer(node, mostBytes);
    Operation receive =
        describe().receive(node.peer).memory(buffer.region(), 0, mostBytes).tag(0, SHARED_TAG + 1);
    for (long next = node.post(receive); !node.endpoint.cancel(next); next = node.post(receive)) {
      checkMessage(node.await(next), buffer.bytes());
    }
  }

  private Operation read(GuardedBuffer buffer, RemoteKey key, int from) {
    return random.nextInt(3) == 0
        ? describe().read(node.peer, key).memory(buffer.pieces(cut(buffer), from))
        : describe().read(node.peer, key, from).memory(buffer.region(), 0, buffer.region().size());
  }

  private void read() {
    int size = size(random.nextLong());
    int from = random.nextInt(mostBytes - size + 1);
    aborter.post(
        size,
        buffer -> read(buffer, sourceKey, from),
        (done, bytes) -> {
          ended(done, Status.CANCELLED);
          if (done.status() == Status.OK) {
            assertEquals(
                -1,
                Patterns.mismatch(bytes, 0, size, SOURCE_SEED + from),
                () -> "The first wrong byte of " + done);
          }
        });
  }

  private void write(long number) {
    writing = true;
    int size = size(number);
    int at = random.nextInt(mostBytes - size + 1);
    aborter.post(
        size,
        buffer -> {
          Patterns.fill(buffer.bytes(), 0, size, number);
          Operation write =
              random.nextInt(3) == 0
                  ? describe().write(node.peer, boardKey).memory(buffer.pieces(cut(buffer), at))
                  : describe().write(node.peer, boardKey, at).memory(buffer.region(), 0, size);
          return number % 2 == 0 ? write.data(number) : write;
        },
        (done, unused) -> {
          if (number % 2 == 0) {
            endedWithEffect(done, number);
          } else {
            ended(done, Status.CANCELLED, Status.IN_DOUBT);
          }
          readBack(done, at, Patterns.of(size, number));
        });
  }

  private void readBack(Done write, int at, ByteBuffer written) {
    outgoing++;
    int from = Math.max(0, at - MARGIN);
    int size = Math.min(mostBytes, at + written.limit() + MARGIN) - from;
    ByteBuffer before = theirBoard.slice(from, size);
    ByteBuffer after =
        ByteBuffer.allocate(size)
            .put(0, before, 0, size)
            .put(at - from, written, 0, written.limit());
    aborter.postSpared(
        size,
        buffer -> read(buffer, boardKey, from),
        (done, found) -> {
          ended(done);
          Patterns.checkEachByteIsEither(
              found,
              write.status() == Status.OK ? after : before,
              write.status() == Status.CANCELLED ? before : after);
          theirBoard.put(from, found, 0, size);
          writing = false;
        });
  }

  private void onRemoteWrite(Done done) {
    assertTrue(
        done.kind() == OperationKind.REMOTE_WRITE && done.status() == Status.OK, done::toString);
    effects.onEffect(done.data());
  }

  private void add(long number) {
    Operation add =
        describe()
            .atomic(node.peer, AtomicOp.ADD, AtomicType.LONG, 1, cellsKey, number * Long.BYTES);
    aborter.post(
        0,
        unused -> random.nextInt(4) == 0 ? add : add.fetch(),
        (done, unused) -> {
          endedWithEffect(done, number);
          assertEquals(0, done.fetched(), "What an atomic found in its own cell");
        });
  }
}
