package org.jfabric.conformance.chaos;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jfabric.api.Access;
import org.jfabric.api.Domain;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.RemoteKey;
import org.jfabric.conformance.stage.Patterns;

/**
 * The region that a member lends, closes and replaces over and over. Its first area holds its
 * generation's pattern, and each other is one partner's to write. A released one is poisoned, so
 * that a late read shows at the reader and a late write here.
 */
final class Boards {
  static final int AREA_BYTES = (1 << 20) + 50_000;
  private static final int BYTES = (1 + 2 * Chaos.SEATS) * AREA_BYTES;
  private static final int POISON = -1;

  private record Board(ByteBuffer memory, MemoryRegion region) {}

  private final Domain domain;
  private final Deque<ByteBuffer> poisoned = new ArrayDeque<>();
  private final List<Board> closed = new ArrayList<>();
  private Board current;
  private int generation;

  Boards(Domain domain) {
    this.domain = domain;
    for (int i = 0; i < 2; i++) {
      poison(ByteBuffer.allocateDirect(BYTES));
    }
    current = lend(ByteBuffer.allocateDirect(BYTES));
  }

  int generation() {
    return generation;
  }

  RemoteKey key() {
    return current.region.remoteKey();
  }

  /** Does nothing while partners hold all the others. */
  void replace() {
    poisonReleased();
    if (!poisoned.isEmpty()) {
      current.region.close();
      closed.add(current);
      poisonReleased();
      current = lend(checked(poisoned.remove()));
    }
  }

  /** For after the domain's close. */
  void checkAllAreUntouched() {
    closed.forEach(board -> board.region.released().join());
    poisoned.forEach(Boards::checked);
  }

  private void poisonReleased() {
    for (Iterator<Board> boards = closed.iterator(); boards.hasNext(); ) {
      Board board = boards.next();
      if (board.region.released().isDone()) {
        poison(board.memory);
        boards.remove();
      }
    }
  }

  private void poison(ByteBuffer memory) {
    Patterns.fill(memory, 0, BYTES, POISON);
    poisoned.add(memory);
  }

  @CanIgnoreReturnValue
  private static ByteBuffer checked(ByteBuffer memory) {
    assertEquals(
        -1,
        Patterns.mismatch(memory, 0, BYTES, POISON),
        "The first byte that was written after its region's release");
    return memory;
  }

  private Board lend(ByteBuffer memory) {
    Patterns.fill(memory, 0, AREA_BYTES, ++generation);
    return new Board(memory, domain.wrap(memory, Access.REMOTE_READ, Access.REMOTE_WRITE));
  }
}
