package org.jfabric;

import static com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The futures of {@link MemoryRegion#released}. */
@Timeout(60)
class ReleasedTest {
  private static final int MANY = 5000;
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  private final Domain domain = Fabric.open(new Pipes());
  private final MemoryRegion region = domain.allocate(8);

  @AfterEach
  void close() {
    domain.close();
  }

  static Stream<Consumer<CompletableFuture<Void>>> endings() {
    return Stream.of(
        future ->
            assertThatThrownBy(future.orTimeout(0, MILLISECONDS)::join)
                .hasCauseInstanceOf(TimeoutException.class),
        future -> assertThat(future.complete(null)).isTrue(),
        future -> assertThat(future.cancel(true)).isTrue());
  }

  static Stream<Consumer<CompletableFuture<Void>>> waysToGiveUp() {
    return Stream.concat(
        endings(),
        Stream.of(
            future -> assertThat(future.isDone()).isFalse(),
            future ->
                assertThatThrownBy(() -> future.get(0, MILLISECONDS))
                    .isInstanceOf(TimeoutException.class)));
  }

  @ParameterizedTest
  @MethodSource("endings")
  void oneCallerCannotEndAnothersWait(Consumer<CompletableFuture<Void>> ending) {
    CompletableFuture<Void> earlier = region.released();
    ending.accept(region.released());
    CompletableFuture<Void> later = region.released();
    assertThat(List.of(earlier, later)).noneMatch(CompletableFuture::isDone);
    region.close();
    assertThat(earlier).isCompleted();
    assertThat(later).isCompleted();
  }

  @ParameterizedTest
  @MethodSource("waysToGiveUp")
  void callersThatGiveUpAreForgottenAndOthersAreNot(Consumer<CompletableFuture<Void>> giveUp) {
    CompletableFuture<Void> held = polled();
    CompletableFuture<Void> joined = CompletableFuture.allOf(polled());
    CompletableFuture<Void> chainedLate = polled();
    List<WeakReference<CompletableFuture<Void>>> abandoned =
        IntStream.range(0, MANY)
            .mapToObj(
                i -> {
                  CompletableFuture<Void> future = region.released();
                  giveUp.accept(future);
                  return new WeakReference<>(future);
                })
            .toList();
    chainedLate = chainedLate.thenRun(() -> {});
    System.gc();
    assertThat(abandoned.stream().filter(future -> !future.refersTo(null)).count())
        .isLessThan(MANY / 10);
    region.close();
    assertThat(held).isCompleted();
    assertThat(CompletableFuture.allOf(joined, chainedLate)).succeedsWithin(PATIENCE);
  }

  private CompletableFuture<Void> polled() {
    CompletableFuture<Void> future = region.released();
    assertThat(future.isDone()).isFalse();
    return future;
  }

  @Test
  void aCallbackMayWaitForAnotherRegionOrAnotherCaller() {
    Endpoint endpoint = domain.openEndpoint(domain.openCompletionQueue());
    MemoryRegion other = domain.allocate(8);
    endpoint.receive(Peer.ANY, region, 0, 8, 1).orThrow();
    endpoint.receive(Peer.ANY, other, 0, 8, 2).orThrow();
    CompletableFuture<Void> first = region.released();
    List<CompletableFuture<Void>> awaited = List.of(region.released(), other.released());
    CompletableFuture<Void> callback =
        first.thenRun(() -> awaited.forEach(CompletableFuture::join));
    region.close();
    other.close();
    assertThat(endpoint.cancel(1)).isTrue();
    assertThat(endpoint.cancel(2)).isTrue();
    assertThat(callback).succeedsWithin(PATIENCE);
  }

  @Test
  void aCallbackMayWaitForLaterCallbacksAndForCloseToReturn() {
    CompletableFuture<Void> afterClose = new CompletableFuture<>();
    List<CompletableFuture<Void>> callbacks = new ArrayList<>();
    CountDownLatch started = new CountDownLatch(4);
    for (int i = 0; i < 4; i++) {
      callbacks.add(
          region
              .released()
              .thenRun(
                  () -> {
                    started.countDown();
                    assertThat(awaitUninterruptibly(started, PATIENCE)).isTrue();
                    assertThat(afterClose).succeedsWithin(PATIENCE);
                  }));
    }
    region.close();
    afterClose.complete(null);
    assertThat(callbacks).allSatisfy(callback -> assertThat(callback).succeedsWithin(PATIENCE));
  }

  /** The lock is not reentrant, so a callback that ran under it would never return. */
  @Test
  void callbacksMayUseTheDomain() throws Exception {
    CompletableFuture<MemoryRegion> ofWindow =
        region.window(0, 8).released().thenApply(unused -> domain.allocate(1));
    CompletableFuture<MemoryRegion> ofRegion =
        region.released().thenApply(unused -> domain.allocate(2));
    region.close();
    assertThat(ofWindow.get().size()).isEqualTo(1);
    assertThat(ofRegion.get().size()).isEqualTo(2);
  }
}
