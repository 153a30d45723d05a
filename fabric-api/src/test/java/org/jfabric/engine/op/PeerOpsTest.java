package org.jfabric.engine.op;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jfabric.api.Address;
import org.jfabric.api.OperationKind;
import org.junit.jupiter.api.Test;

class PeerOpsTest {
  private final OpPool pool = new OpPool();
  private final PeerOps ops = new PeerOps(pool, 3, () -> {});
  private final OpPeer peer =
      new OpPeer() {
        @Override
        public OpPeer canonical() {
          return this;
        }

        @Override
        public void track(Op op) {
          ops.track(op);
        }

        @Override
        public void untrack(Op op) {
          ops.untrack(op);
        }

        @Override
        public Address address() {
          return Address.parse("localhost:1");
        }
      };

  private Op post(OperationKind kind, long context) {
    Op op = pool.start(kind, peer, context, 0);
    ops.enqueue(op);
    return op;
  }

  private void start(Op op) {
    ops.dequeue(op);
    op.setStage(Stage.AWAITING_ANSWER);
  }

  @Test
  void aMessageWaitsForEarlierRequestsOnly() {
    Op first = post(OperationKind.SEND, 1);
    Op write = post(OperationKind.WRITE, 2);
    Op second = post(OperationKind.SEND, 3);
    assertThat(ops.nextMessage()).isSameAs(first);
    assertThat(ops.nextRequest()).isSameAs(write);
    start(first);
    assertThat(ops.nextMessage()).isNull();
    pool.recycle(write);
    assertThat(ops.nextMessage()).isSameAs(second);
    assertThat(ops.all()).containsExactly(first, second);
  }

  @Test
  void messagesAndRequestsAreBoundedApart() {
    List<Op> sends = Stream.generate(() -> post(OperationKind.SEND, 0)).limit(3).toList();
    assertThat(ops.isFull(OperationKind.SEND)).isTrue();
    assertThat(ops.isFull(OperationKind.READ)).isFalse();
    pool.recycle(sends.get(1));
    assertThat(ops.isFull(OperationKind.SEND)).isFalse();
    start(sends.get(0));
    assertThat(ops.nextMessage()).isSameAs(sends.get(2));
  }

  @Test
  void aFlushWaitsForAllBeforeItAlsoPastOneThatIsCancelled() {
    Op early = post(OperationKind.SEND, 1);
    Op cancelled = post(OperationKind.FLUSH, 2);
    Op middle = post(OperationKind.SEND, 3);
    Op flush = post(OperationKind.FLUSH, 4);
    post(OperationKind.SEND, 5);
    pool.recycle(cancelled);
    pool.recycle(middle);
    assertThat(ops.nextRequest()).isNull();
    pool.recycle(early);
    assertThat(ops.nextRequest()).isSameAs(flush);
  }

  @Test
  void operationsAreFoundByContextWhateverTheirSlotsHeldBefore() {
    Random random = new Random(1);
    List<Op> model = new ArrayList<>();
    for (int step = 0; step < 20_000; step++) {
      long context = random.nextInt(5);
      switch (model.isEmpty() ? 0 : random.nextInt(model.size() > 100 ? 2 : 0, 5)) {
        case 0, 1 -> model.add(post(OperationKind.SEND, context));
        case 2 -> pool.recycle(model.remove(random.nextInt(model.size())));
        case 3 -> start(model.get(random.nextInt(model.size())));
        default -> {
          List<Op> same = model.stream().filter(op -> op.context() == context).toList();
          assertThat(pool.firstUnstarted(context))
              .isSameAs(same.stream().filter(op -> !op.hasStarted()).findFirst().orElse(null));
          assertThat(pool.withContext(context)).isEqualTo(same);
        }
      }
    }
  }

  @Test
  void anOldHandleNamesNothing() {
    Op first = post(OperationKind.SEND, 1);
    long handle = first.handle();
    assertThat(pool.named(handle, peer)).isSameAs(first);
    pool.recycle(first);
    assertThat(post(OperationKind.SEND, 2)).isSameAs(first);
    assertThat(pool.named(handle, peer)).isNull();
  }
}
