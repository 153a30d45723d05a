package org.jfabric.engine.op;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jfabric.engine.collect.Chains;
import org.jfabric.engine.collect.IntStack;
import org.jspecify.annotations.Nullable;

/**
 * Finds operations by their context. Most programs never ask, so a post only notes its slot, once,
 * and the next search hashes what the noted slots hold by then.
 */
final class ContextIndex {
  private static final byte NOTED = 1;
  private static final byte HASHED = 2;

  /**
   * Flipped in the hash of an operation that is seen to have started, which moves it to another
   * chain, so that no cancel passes it twice.
   */
  private static final int STARTED = 2;

  private final OpPool pool;
  private final Chains table = Chains.table();
  private final IntStack noted = new IntStack();
  private final ArrayList<Op> live = new ArrayList<>();
  private byte[] states = {};

  ContextIndex(OpPool pool) {
    this.pool = pool;
  }

  void reserve(int slots) {
    noted.reserve(slots);
    states = Arrays.copyOf(states, slots);
  }

  void onStarted(Op op) {
    if (states[op.id()] != NOTED) {
      states[op.id()] = NOTED;
      noted.push(op.id());
    }
  }

  void onEnded(Op op) {
    if (states[op.id()] == HASHED) {
      states[op.id()] = 0;
      table.remove(op.id());
    }
  }

  List<Op> all(long context) {
    hashNoted();
    return IntStream.concat(table.ids(hash(context)), table.ids(hash(context) ^ STARTED))
        .distinct()
        .mapToObj(pool::get)
        .filter(op -> op.context() == context)
        .sorted(OpPool.OLDEST_FIRST)
        .toList();
  }

  @Nullable Op firstUnstarted(long context) {
    hashNoted();
    int unstarted = hash(context);
    for (int id = table.first(unstarted); id != Chains.NONE; ) {
      Op op = pool.get(id);
      id = table.next(id);
      if (op.context() == context && table.hashOf(op.id()) == unstarted) {
        if (!op.hasStarted()) {
          return op;
        }
        table.rehash(op.id(), unstarted ^ STARTED);
      }
    }
    return null;
  }

  private static int hash(long context) {
    return Chains.hash(0, context);
  }

  private void hashNoted() {
    if (noted.isEmpty()) {
      return;
    }
    // An operation that has left the noted ones must reach the table, or no abort would find it.
    live.clear();
    live.ensureCapacity(noted.size());
    while (!noted.isEmpty()) {
      Op op = pool.get(noted.pop());
      states[op.id()] = 0;
      if (op.stage() != Stage.FREE && !op.has(Op.INJECT)) {
        live.add(op);
      }
    }
    live.sort(OpPool.OLDEST_FIRST);
    for (int i = 0; i < live.size(); i++) {
      Op op = live.get(i);
      table.append(op.id(), hash(op.context()));
      states[op.id()] = HASHED;
    }
  }
}
