package org.jfabric.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CompletionListTest {
  @Test
  void keepsEveryFieldAndTheOrderWhileItGrowsAndMoves() {
    CompletionList<String> queue = new CompletionList<>(2);
    CompletionList<String> batch = new CompletionList<>(1);
    Random random = new Random(1);
    for (int added = 0, read = 0; read < 10_000; ) {
      if (queue.size() == 0 || random.nextInt(100) < (added % 2000 < 1000 ? 60 : 40)) {
        queue.makeRoom(1);
        queue.add(
            added % 10,
            added % 15,
            "m" + added,
            added,
            "s" + added,
            -added,
            2L * added,
            added % 2 == 0,
            3L * added);
        queue.placeLast(CompletionList.MAX_PLACE - added++);
        continue;
      }
      batch.clear();
      queue.moveFirstTo(batch);
      assertThat(
              List.of(
                  batch.kind(0),
                  batch.status(0),
                  batch.message(0),
                  batch.context(0),
                  batch.source(0),
                  batch.tag(0),
                  batch.length(0),
                  batch.hasData(0),
                  batch.data(0),
                  batch.place(0),
                  batch.hasErrors()))
          .isEqualTo(
              List.of(
                  read % 10,
                  read % 15,
                  read % 15 == 0 ? "" : "m" + read,
                  (long) read,
                  "s" + read,
                  (long) -read,
                  2L * read,
                  read % 2 == 0,
                  3L * read,
                  CompletionList.MAX_PLACE - read,
                  read % 15 != 0));
      read++;
    }
  }
}
