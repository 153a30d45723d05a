package org.jfabric.engine.flow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.jfabric.engine.wire.Violation;
import org.junit.jupiter.api.Test;

class CreditsTest {
  private static final Grant MOST = new Grant(1000, 1 << 20, 2);
  private static final int TOTAL = 1 << 20;

  private final UnexpectedBudget budget = new UnexpectedBudget(MOST, TOTAL);

  /** The two ends of one link, with credit paid whenever it is due. */
  private final class Flow {
    final Grant grant = budget.reserve();
    final SendCredits sender = new SendCredits(grant);
    final ReceiveCredits receiver = new ReceiveCredits(grant);
    final PeerAccount account = new PeerAccount(budget, () -> {});
    final Deque<Integer> held = new ArrayDeque<>();

    Flow() {
      account.link(receiver, () -> sender.regain(receiver.pay()));
    }

    boolean send(int bytes) {
      if (!sender.hasMessage() || !sender.coversPayload(bytes)) {
        return false;
      }
      sender.spendMessage(bytes);
      receiver.chargeMessage(bytes);
      account.hold(bytes);
      held.add(bytes);
      return true;
    }

    int flood() {
      return (int) Stream.generate(() -> send(8)).takeWhile(sent -> sent).count();
    }

    void receiveAll() {
      while (!held.isEmpty()) {
        account.release(held.remove(), true);
      }
    }
  }

  @Test
  void aPeerWithASmallGrantBorrowsUpToItsLimitAndNoFurther() {
    Flow flow = new Flow();
    assertThat(flow.grant.messages()).isLessThan(MOST.messages());
    assertThat(flow.flood()).isBetween(MOST.messages() - flow.grant.messages(), MOST.messages());
  }

  @Test
  void aPeerThatFindsTheBudgetEmptyGoesOnWhenAnotherIsReceived() {
    List<Flow> flows = Stream.generate(Flow::new).limit(3).toList();
    flows.get(0).flood();
    flows.get(1).flood();
    assertThat(flows.get(2).flood()).isEqualTo(flows.get(2).grant.messages());
    flows.get(0).receiveAll();
    assertThat(flows.get(2).flood()).isPositive();
  }

  @Test
  void allComesBackWhateverTheOrder() {
    long spare = budget.spareBytesBeside(0);
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      List<Flow> flows = Stream.generate(Flow::new).limit(4).toList();
      for (int step = 0; step < 5000; step++) {
        Flow flow = flows.get(random.nextInt(flows.size()));
        if (random.nextInt(3) > 0) {
          flow.send(random.nextInt(2000));
        } else if (!flow.held.isEmpty()) {
          flow.account.release(flow.held.remove(), true);
        }
      }
      flows.get(0).account.unlink();
      flows.forEach(Flow::receiveAll);
      assertThat(flows.subList(1, 4))
          .as("seed %d", seed)
          .allMatch(flow -> flow.sender.hasMessage() && flow.account.isEmpty());
      flows.forEach(flow -> flow.account.unlink());
      assertThat(budget.spareBytesBeside(0)).as("seed %d", seed).isEqualTo(spare);
    }
  }

  @Test
  void coverTakesOnlyTheUpperHalf() {
    assertThat(budget.cover(TOTAL / 2 + 1)).isFalse();
    assertThat(budget.cover(TOTAL / 2)).isTrue();
    assertThat(budget.cover(1)).isFalse();
    budget.uncover(1);
    assertThat(budget.cover(1)).isTrue();
  }

  @Test
  void aPeerCanNeitherSpendNorReturnMoreThanItHas() {
    Flow flow = new Flow();
    assertThatThrownBy(() -> flow.sender.regain(1)).isInstanceOf(Violation.class);
    assertThatThrownBy(flow.sender::regainRequest).isInstanceOf(Violation.class);
    assertThatThrownBy(() -> flow.receiver.chargeMessage(flow.grant.eagerBytes() + 1))
        .isInstanceOf(Violation.class);
    assertThatThrownBy(() -> flow.receiver.chargeMessages(flow.grant.messages()))
        .isInstanceOf(Violation.class);
  }
}
