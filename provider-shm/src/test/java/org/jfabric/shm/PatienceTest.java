package org.jfabric.shm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The delay before the first look for an answer, against peers of known speeds. */
class PatienceTest {
  private final Patience patience = new Patience();
  private long waited;
  private int timely;

  private void exchange(int frames, int answerTime) {
    waited = 0;
    timely = 0;
    for (int i = 0; i < frames; i++) {
      if (patience.isWorthTrying()) {
        assertThat(patience.waitForZero()).isZero();
        waited += patience.multiplications();
        if (patience.multiplications() >= answerTime) {
          timely++;
          patience.onAnswer();
        } else {
          patience.onNoAnswer();
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 30, 120, 380})
  void itSettlesOnTheTimeThatAnswersTake(int answerTime) {
    exchange(2000, 200);
    exchange(2000, answerTime);
    exchange(1000, answerTime);
    assertThat(timely).isGreaterThan(800);
    assertThat(waited / 1000).isBetween(answerTime - 2L, answerTime + 2L);
  }

  @Test
  void withoutAnswersItHardlyWaits() {
    exchange(100_000, Integer.MAX_VALUE);
    assertThat(waited / 100_000).isLessThanOrEqualTo(2);
  }

  @Test
  void afterALongSilenceItFindsAnswersAgain() {
    exchange(100_000, Integer.MAX_VALUE);
    exchange(5000, 100);
    exchange(1000, 100);
    assertThat(timely).isGreaterThan(800);
  }
}
