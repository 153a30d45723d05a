package org.jfabric.engine.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class MailboxTest {
  private final DomainLock lock = new DomainLock();
  private final Mailbox mailbox = new Mailbox(lock);

  @Test
  void theThreadThatHasTheLockRunsTheNote() throws Exception {
    lock.lock();
    CompletableFuture<Thread> runner =
        CompletableFuture.supplyAsync(() -> mailbox.get(Thread::currentThread));
    while (!mailbox.isFlagUp()) {
      Thread.onSpinWait();
    }
    mailbox.deliver();
    assertThat(runner.get()).isSameAs(Thread.currentThread());
  }

  @Test
  void withNobodyThereTheWriterRunsItAndKeepsAWakeUpForTheNextPoll() {
    mailbox.raiseFlag();
    assertThat(mailbox.get(Thread::currentThread)).isSameAs(Thread.currentThread());
    assertThat(mailbox.isFlagUp()).isTrue();
  }

  @Test
  void aFailureIsTheWritersAndLeavesTheLockFree() {
    IOException failure = new IOException();
    assertThatThrownBy(
            () ->
                mailbox.ask(
                    () -> {
                      throw failure;
                    }))
        .isSameAs(failure);
    assertThat(lock.tryLock()).isTrue();
  }
}
