package org.jfabric.conformance.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Random;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.RemoteKey;
import org.jfabric.conformance.stage.Node;
import org.jfabric.conformance.stage.Patterns;
import org.jfabric.conformance.stage.Side;

/** Seeded rounds of messages, writes, reads and atomics in both directions, all checked. */
final class MixedTraffic {
  private static final int LONGEST = 150_000;
  private static final int[] SIZES = {0, 8, 200, 300, 5000, 20_000, LONGEST};

  private MixedTraffic() {}

  /** Both sides call it. */
  static void run(Side side, Node node, int rounds) {
    MemoryRegion target = node.domain.allocate(LONGEST + 8L, Access.values());
    side.tell(target.remoteKey());
    RemoteKey key = side.hearKey();
    MemoryRegion out = node.filled((long) LONGEST + rounds, 0);
    MemoryRegion in = node.domain.allocate(LONGEST);
    MemoryRegion back = node.domain.allocate(LONGEST);
    Random random = new Random(5);
    for (int i = 0; i < rounds; i++) {
      int round = i;
      int size = SIZES[random.nextInt(SIZES.length)];
      int written = SIZES[random.nextInt(SIZES.length)];
      long receive = node.receive(in, LONGEST, 1);
      long send =
          node.post(context -> node.endpoint.sendTagged(node.peer, out, round, size, 1, context));
      long write =
          node.post(
              context ->
                  node.endpoint.writeData(node.peer, out, round, written, key, 8, round, context));
      long read = node.read(back, written, key, 8);
      long add =
          node.post(
              context ->
                  node.endpoint.fetchAtomic(
                      node.peer, AtomicOp.ADD, AtomicType.LONG, 1, key, 0, context));
      node.ok(List.of(send, write, read));
      assertEquals(round, node.ok(add).fetched());
      assertEquals(size, node.ok(receive).length());
      assertEquals(round, node.awaitUnasked().data());
      Patterns.check(in, 0, size, round);
      Patterns.check(back, 0, written, round);
    }
  }
}
