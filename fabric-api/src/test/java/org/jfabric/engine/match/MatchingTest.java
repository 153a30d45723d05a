package org.jfabric.engine.match;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Both sides of matching against a plain list, with more masks than there are indexes. */
class MatchingTest {
  private record Entry(int id, long key, long tag, long mask) {}

  private static long mask(Random random, int distinct) {
    return random.nextInt(distinct);
  }

  private static long key(Random random, boolean mayBeAny) {
    return MatchKey.of(random.nextInt(mayBeAny ? 0 : 1, 4), random.nextInt(8) > 0);
  }

  private static int unusedId(Random random, List<Entry> entries) {
    Set<Integer> used = entries.stream().map(Entry::id).collect(Collectors.toSet());
    return random.ints(0, 1000).filter(id -> !used.contains(id)).findFirst().orElseThrow();
  }

  @Test
  void aMessageTakesTheOldestReceiveThatFits() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      PostedReceives posted = new PostedReceives();
      List<Entry> model = new ArrayList<>();
      for (int step = 0; step < 2000; step++) {
        if (model.size() < 200 && random.nextBoolean()) {
          Entry receive =
              new Entry(
                  unusedId(random, model),
                  key(random, true),
                  random.nextInt(32),
                  mask(random, 1 + seed));
          posted.add(receive.id, receive.key, receive.tag, receive.mask);
          model.add(receive);
          continue;
        }
        long key = key(random, false);
        long tag = random.nextInt(32);
        Optional<Entry> oldest =
            model.stream()
                .filter(one -> MatchKey.matches(one.key, one.tag, one.mask, key, tag))
                .findFirst();
        assertThat(posted.find(key, tag))
            .as("seed %d", seed)
            .isEqualTo(oldest.map(Entry::id).orElse(PostedReceives.NONE));
        if (!model.isEmpty()) {
          Entry gone = oldest.orElse(model.get(random.nextInt(model.size())));
          posted.remove(gone.id);
          model.remove(gone);
        }
        assertThat(posted.isEmpty()).isEqualTo(model.isEmpty());
      }
    }
  }

  @Test
  void aReceiveTakesTheOldestMessageAndOneThatIsPutBackKeepsItsPlace() {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      UnexpectedMessages unexpected = new UnexpectedMessages();
      List<Entry> model = new ArrayList<>();
      List<Entry> taken = new ArrayList<>();
      for (int step = 0; step < 4000; step++) {
        int action = random.nextInt(6);
        if (action < 2 && model.size() < 200 && step % 2000 < 1000) {
          Entry message =
              new Entry(unusedId(random, model), key(random, false), random.nextInt(32), 0);
          unexpected.add(message.id, message.key, message.tag);
          unexpected.makeAvailable(message.id);
          model.add(message);
        } else if (action == 2 && !taken.isEmpty()) {
          unexpected.makeAvailable(taken.remove(random.nextInt(taken.size())).id);
        } else if (action == 3 && !model.isEmpty()) {
          Entry gone = model.remove(random.nextInt(model.size()));
          taken.remove(gone);
          unexpected.remove(gone.id);
        } else {
          long key = key(random, true);
          long tag = random.nextInt(32);
          long mask = mask(random, 1 + seed);
          Optional<Entry> oldest =
              model.stream()
                  .filter(
                      one ->
                          !taken.contains(one)
                              && MatchKey.matches(key, tag, mask, one.key, one.tag))
                  .findFirst();
          assertThat(unexpected.find(key, tag, mask))
              .as("seed %d", seed)
              .isEqualTo(oldest.map(Entry::id).orElse(UnexpectedMessages.NONE));
          oldest.ifPresent(message -> unexpected.take(message.id));
          oldest.ifPresent(taken::add);
        }
      }
      assertThat(unexpected.all())
          .containsExactlyElementsOf(model.stream().map(Entry::id).toList());
    }
  }
}
