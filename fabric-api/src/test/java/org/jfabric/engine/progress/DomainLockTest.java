package org.jfabric.engine.progress;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class DomainLockTest {
  private final DomainLock lock = new DomainLock();
  private long guarded;

  @Test
  void busyIdleAndLoopingHoldersExcludeEachOtherAndAllGetTheirTurns() throws Exception {
    int turns = 20_000;
    List<Runnable> endings =
        List.of(
            lock::unlock,
            lock::unlock,
            lock::unlockIdle,
            () -> {
              lock.giveWay();
              lock.unlock();
            });
    CountDownLatch unfinished = new CountDownLatch(endings.size());
    ExecutorService threads = Executors.newCachedThreadPool();
    long total = 0;
    for (Future<Long> count :
        threads.invokeAll(
            endings.stream()
                .<Callable<Long>>map(
                    ending ->
                        () -> {
                          long own = 0;
                          while (unfinished.getCount() > 0) {
                            lock.lock();
                            guarded++;
                            ending.run();
                            if (++own == turns) {
                              unfinished.countDown();
                            }
                          }
                          return own;
                        })
                .toList())) {
      total += count.get();
    }
    threads.shutdown();
    assertThat(guarded).isEqualTo(total);
  }

  @Test
  void anInterruptedWaiterNapsAndKeepsItsInterrupt() throws Exception {
    lock.lock();
    FutureTask<Boolean> waiter =
        new FutureTask<>(
            () -> {
              Thread.currentThread().interrupt();
              lock.lock();
              return Thread.interrupted();
            });
    Thread thread = new Thread(waiter);
    thread.start();
    while (thread.getState() != Thread.State.TIMED_WAITING || thread.isInterrupted()) {
      Thread.onSpinWait();
    }
    lock.unlock();
    assertThat(waiter.get()).isTrue();
  }
}
