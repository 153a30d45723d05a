package org.jfabric.callback;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class AudienceTest {
  private final Audience audience = new Audience();
  private final CompletableFuture<Thread> future = new CompletableFuture<>();

  private void complete() {
    future.complete(Thread.currentThread());
  }

  @Test
  void aFutureWithNoCallbackIsCompletedHere() {
    audience.tryCompleteUnseen(future, this::complete);
    assertThat(future).isCompletedWithValue(Thread.currentThread());
  }

  @Test
  void oneThatIsAboutToGetACallbackIsNot() {
    audience.watch();
    assertThat(audience.tryCompleteUnseen(future, this::complete)).isFalse();
    assertThat(future).isNotDone();
  }

  @Test
  void norIsOneThatWasChainedWithoutAWord() {
    CompletableFuture<Void> all = CompletableFuture.allOf(future);
    assertThat(audience.tryCompleteUnseen(future, this::complete)).isFalse();
    assertThat(all).isNotDone();
  }

  @Test
  void aCallbackThatComesDuringTheCompletionRunsOnItsOwnThread() throws Exception {
    FutureTask<CompletableFuture<Thread>> chain =
        new FutureTask<>(
            () -> {
              audience.watch();
              return future.thenApply(unused -> Thread.currentThread());
            });
    Thread chainer = new Thread(chain);
    audience.tryCompleteUnseen(
        future,
        () -> {
          chainer.start();
          while (!chain.isDone() && chainer.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
          }
          complete();
        });
    assertThat(chain.get().join()).isSameAs(chainer);
  }

  @Test
  void theCompletingThreadDoesNotWaitForItself() {
    audience.tryCompleteUnseen(
        future,
        () -> {
          audience.watch();
          complete();
        });
    assertThat(future).isCompleted();
  }
}
