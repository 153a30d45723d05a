package org.jfabric.async;

import static com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jfabric.async.Waiting.until;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.callback.Callbacks;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
@SuppressWarnings("FutureReturnValueIgnored")
class CallbackTest {
  private final AsyncEndpoint endpoint = AsyncEndpoint.open();
  private final Peer self = endpoint.peer(endpoint.address());
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();

  @AfterEach
  void close() {
    endpoint.close();
  }

  private static <T> List<T> times(int count, Supplier<T> each) {
    return Stream.generate(each).limit(count).toList();
  }

  @Test
  void aStormOfTimeoutsTakesABoundedNumberOfThreads() {
    List<CompletableFuture<Throwable>> ends =
        times(
            16_000,
            () ->
                endpoint
                    .receive()
                    .orTimeout(200, TimeUnit.MILLISECONDS)
                    .handle(
                        (message, failure) -> {
                          threads.add(Thread.currentThread());
                          return failure;
                        }));
    until(() -> ends.stream().allMatch(CompletableFuture::isDone));
    assertThat(ends).allMatch(end -> end.join() instanceof TimeoutException);
    assertThat(threads).hasSizeLessThanOrEqualTo(Callbacks.THREADS + 1);
  }

  @Test
  void whileAllThreadsAreInCallbacksTheseCanStillWaitAndTimeOut() {
    CountDownLatch allBusy = new CountDownLatch(Callbacks.THREADS);
    List<CompletableFuture<Void>> callbacks =
        times(
            3 * Callbacks.THREADS,
            () ->
                endpoint
                    .receive()
                    .thenRun(
                        () -> {
                          threads.add(Thread.currentThread());
                          allBusy.countDown();
                          awaitUninterruptibly(allBusy);
                          waitInEveryWay();
                        }));
    callbacks.forEach(unused -> endpoint.send(self, new byte[1]));
    callbacks.forEach(CompletableFuture::join);
    assertThat(threads).hasSize(Callbacks.THREADS);
  }

  private void waitInEveryWay() {
    Pending<Message> late = endpoint.receiveTagged(self, 1, 0);
    late.orTimeout(5, TimeUnit.MILLISECONDS).exceptionally(failure -> null);
    assertThatThrownBy(late::join).hasCauseInstanceOf(TimeoutException.class);
    MemoryRegion region = endpoint.domain().allocate(8);
    Pending<Outcome> holder = endpoint.receiveTagged(self, region, 0, 8, 2, 0);
    CompletableFuture<Void> released = region.released();
    released.thenRun(() -> {});
    region.close();
    holder.orTimeout(5, TimeUnit.MILLISECONDS);
    released.join();
  }

  private String threadOfACallbackWith(Executor executor) {
    CompletableFuture<String> name =
        endpoint
            .withExecutor(executor)
            .receive()
            .thenApply(
                message -> {
                  endpoint.sendTagged(self, message.bytes(), 1);
                  endpoint.receiveTagged(self, 1, 0).join();
                  return Thread.currentThread().getName();
                });
    endpoint.send(self, new byte[100_000]);
    until(name::isDone);
    return name.join();
  }

  @Test
  void callbacksRunOnTheCallersExecutorUnlessItRejectsThem() {
    assertThat(threadOfACallbackWith(task -> new Thread(task, "mine").start())).isEqualTo("mine");
    assertThat(threadOfACallbackWith(Runnable::run)).isEqualTo("jfabric-async");
    assertThat(
            threadOfACallbackWith(
                task -> {
                  throw new RejectedExecutionException();
                }))
        .startsWith("jfabric-callback");
  }

  @Test
  void closingEndsTheWaitOfACallbackThatRunsOnTheReadingThread() {
    CountDownLatch entered = new CountDownLatch(1);
    CompletableFuture<Outcome> callback =
        endpoint
            .withExecutor(Runnable::run)
            .receive()
            .thenApply(
                message -> {
                  Pending<Outcome> write = endpoint.nextWrite();
                  entered.countDown();
                  return write.join();
                });
    endpoint.send(self, new byte[1]);
    awaitUninterruptibly(entered);
    endpoint.close();
    assertThatThrownBy(callback::join).hasMessageContaining("closed");
  }

  @Test
  void aPeerThatStaysFullCostsThePatienceOnlyOnce() {
    try (AsyncEndpoint deaf = AsyncEndpoint.open()) {
      Peer peer = endpoint.peer(deaf.address());
      AsyncEndpoint patient = endpoint.withPatience(Duration.ofMillis(500));
      byte[] bytes = new byte[16 << 20];
      List<Pending<Outcome>> sends = times(2000, () -> patient.send(peer, bytes));
      assertThatThrownBy(sends.get(1999)::await).hasMessageContainingAll(peer.toString(), "share");
      assertThat(endpoint.endpoint().statistics(peer).unsentBytes()).isBetween(1L, 256L << 20);
      assertThat(endpoint.send(self, new byte[8]).join().length()).isEqualTo(8);
    }
  }
}
