package org.jfabric.engine.op;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Operations in order, any of which can be taken out at once. They are linked by their ids, on one
 * of two lanes, and an operation is in at most one queue of each lane.
 */
public final class OpQueue {
  private static final int NONE = -1;
  private static final int NEXT = 0;
  private static final int PREVIOUS = 1;
  private static final int MEMBER_OF = 2;
  private static final int LANE_WORDS = 3;

  /** The words that the pool keeps for each operation. */
  static final int WORDS = 2 * LANE_WORDS;

  private final OpPool pool;
  private final int lane;
  private final int mark;
  private int head = NONE;
  private int tail = NONE;
  private int size;

  /** The mark, from 1 up, tells it from the other queues that its operations could be in. */
  private OpQueue(OpPool pool, int lane, int mark) {
    this.pool = pool;
    this.lane = lane * LANE_WORDS;
    this.mark = mark;
  }

  /** Returns a queue of operations that wait for their turn on a link. */
  public static OpQueue forLink(OpPool pool) {
    return new OpQueue(pool, 0, 1);
  }

  /** Returns a queue of operations that have not left yet. */
  static OpQueue forPending(OpPool pool) {
    return new OpQueue(pool, 0, 2);
  }

  /** Returns one of the two lists that between them hold all of a peer's operations. */
  static OpQueue forPeer(OpPool pool, boolean ordered) {
    return new OpQueue(pool, 1, ordered ? 1 : 2);
  }

  public int size() {
    return size;
  }

  public boolean isEmpty() {
    return size == 0;
  }

  /** Returns the first of a queue that is not empty. */
  public Op first() {
    return pool.get(head);
  }

  public void add(Op op) {
    int[] links = pool.links();
    int at = at(op.id());
    links[at + NEXT] = NONE;
    links[at + PREVIOUS] = tail;
    links[at + MEMBER_OF] = mark;
    if (size++ == 0) {
      head = op.id();
    } else {
      links[at(tail) + NEXT] = op.id();
    }
    tail = op.id();
  }

  /** Removes an operation, and returns whether it was here. */
  @CanIgnoreReturnValue
  public boolean remove(Op op) {
    boolean isHere = size > 0 && pool.links()[at(op.id()) + MEMBER_OF] == mark;
    if (isHere) {
      unlink(op);
    }
    return isHere;
  }

  private void unlink(Op op) {
    int[] links = pool.links();
    int at = at(op.id());
    links[at + MEMBER_OF] = 0;
    int next = links[at + NEXT];
    int previous = links[at + PREVIOUS];
    if (previous == NONE) {
      head = next;
    } else {
      links[at(previous) + NEXT] = next;
    }
    if (next == NONE) {
      tail = previous;
    } else {
      links[at(next) + PREVIOUS] = previous;
    }
    size--;
  }

  /** Unmarks an operation that has ended, whose link may have gone with its queues. */
  static void forget(int[] links, int id) {
    links[id * WORDS + MEMBER_OF] = 0;
  }

  Stream<Op> stream() {
    return IntStream.iterate(head, id -> id != NONE, id -> pool.links()[at(id) + NEXT])
        .mapToObj(pool::get);
  }

  private int at(int id) {
    return id * WORDS + lane;
  }
}
