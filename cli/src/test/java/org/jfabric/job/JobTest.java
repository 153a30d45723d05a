package org.jfabric.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jfabric.api.Completions;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Peer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs whose ranks are threads, each with a domain of its own. */
@Timeout(120)
class JobTest {
  private final String name = UUID.randomUUID().toString();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stop() {
    threads.shutdownNow();
  }

  private Future<String> start(int rank, int size, int timeout, Consumer<Job> program) {
    Map<String, String> environment =
        Map.of(
            "JFABRIC_JOB",
            name,
            "JFABRIC_RANK",
            " " + rank + "\n",
            "JFABRIC_SIZE",
            "" + size,
            "JFABRIC_JOIN_TIMEOUT",
            timeout + "s");
    return threads.submit(
        () -> {
          try (Job job = Job.join(environment, EndpointOptions.defaults())) {
            program.accept(job);
            return "done";
          } catch (JobException e) {
            return e.getMessage();
          }
        });
  }

  private static List<String> results(Stream<Future<String>> ranks) {
    return ranks.toList().stream().map(Futures::getUnchecked).toList();
  }

  private List<String> run(int size, Consumer<Job> program) {
    return results(IntStream.range(0, size).mapToObj(rank -> start(rank, size, 60, program)));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 7, 9})
  void collectivesGiveEveryRankTheRightValues(int size) {
    AtomicInteger arrived = new AtomicInteger();
    assertThat(
            run(
                size,
                job -> {
                  arrived.incrementAndGet();
                  job.barrier();
                  assertThat(arrived).hasValue(size);
                  for (int length : new int[] {0, 1, 33, 4097, 70_001}) {
                    checkAllreduce(job, length);
                    long[] own =
                        LongStream.range((long) job.rank() * length, (job.rank() + 1L) * length)
                            .toArray();
                    assertArrayEquals(
                        LongStream.range(0, (long) size * length).toArray(), job.allgather(own));
                    int root = length % size;
                    job.broadcast(own, root);
                    assertArrayEquals(
                        LongStream.range((long) root * length, (root + 1L) * length).toArray(),
                        own);
                  }
                  assertThat(job.allgather(new byte[] {(byte) job.rank()}))
                      .hasSize(size)
                      .isSorted()
                      .endsWith((byte) (size - 1));
                }))
        .containsOnly("done");
  }

  private static void checkAllreduce(Job job, int length) {
    int size = job.size();
    for (Reduction how : Reduction.values()) {
      long[] longs = LongStream.range(0, length).map(i -> i + (job.rank() + i) % size).toArray();
      double[] doubles = Arrays.stream(longs).asDoubleStream().toArray();
      job.allreduce(longs, how);
      job.allreduce(doubles, how);
      long[] expected =
          LongStream.range(0, length)
              .map(
                  i ->
                      how == Reduction.MIN
                          ? i
                          : how == Reduction.MAX ? i + size - 1 : i * size + size * (size - 1L) / 2)
              .toArray();
      assertArrayEquals(expected, longs);
      assertArrayEquals(Arrays.stream(expected).asDoubleStream().toArray(), doubles);
    }
  }

  @Test
  void aRootThatRunsFarAheadIsHeldBackAndAWildcardTakesNoneOfItsMessages() {
    assertThat(
            run(
                2,
                job -> {
                  job.endpoint()
                      .receiveTagged(Peer.ANY, job.domain().allocate(8), 0, 8, 0, -1, 1)
                      .orThrow();
                  if (job.rank() == 1) {
                    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));
                  }
                  for (long i = 0; i < 40_000; i++) {
                    long[] value = {job.rank() == 0 ? i : -1};
                    job.broadcast(value, 0);
                    assertEquals(i, value[0]);
                  }
                  assertThat(job.queue().read(new Completions(1))).isZero();
                }))
        .containsOnly("done");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 6})
  void everyRankLearnsWhichOneHasGone(int gone) {
    List<String> results =
        run(
            7,
            job -> {
              job.barrier();
              while (job.rank() != gone) {
                job.allreduce(new double[10_000], Reduction.SUM);
              }
            });
    assertThat(results)
        .filteredOn(result -> !result.equals("done"))
        .hasSize(6)
        .allMatch(result -> result.startsWith("Rank " + gone + " has "));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 100_000})
  void ranksThatDisagreeOnALengthAreAllTold(int odd) {
    assertThat(run(5, job -> job.allreduce(new long[job.rank() == 2 ? odd : 3], Reduction.SUM)))
        .allMatch(
            result ->
                result.contains("The ranks disagree")
                    && result.contains("rank 2 ")
                    && result.contains(" of " + odd + " elements")
                    && result.contains(" of 3 elements"));
  }

  @ParameterizedTest
  @CsvSource({"true, 1", "false, 100000"})
  void ranksThatDisagreeAndSoWaitForEachOtherAreTold(boolean eachReceives, int length) {
    assertThat(
            run(
                2,
                job -> job.broadcast(new byte[length], eachReceives ? 1 - job.rank() : job.rank())))
        .allMatch(
            result ->
                result.contains("The ranks disagree")
                    && result.contains("from rank 0")
                    && result.contains("from rank 1"));
  }

  @Test
  void aRankThatIsOnlyLateIsWaitedFor() {
    assertThat(
            run(
                3,
                job -> {
                  Uninterruptibles.sleepUninterruptibly(
                      Duration.ofMillis(job.rank() == 1 ? 1200 : 0));
                  for (long i = 0; i < 600; i++) {
                    assertEquals(3 * i, job.allreduce(i, Reduction.SUM));
                  }
                }))
        .containsOnly("done");
  }

  @Test
  void aSecondJobFormsOnThePortOfOneThatIsEnding() throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    assertThat(
            results(
                Stream.of(0, 1)
                    .map(
                        rank ->
                            threads.submit(
                                () -> {
                                  for (int i = 0; i < 2; i++) {
                                    try (Job job =
                                        Job.join(
                                            Map.of(
                                                "JFABRIC_ROOT",
                                                "127.0.0.1:" + port,
                                                "JFABRIC_RANK",
                                                "" + rank,
                                                "JFABRIC_SIZE",
                                                "2"),
                                            EndpointOptions.defaults())) {
                                      job.barrier();
                                      Uninterruptibles.sleepUninterruptibly(
                                          Duration.ofMillis(rank == 0 ? 300 : 0));
                                    }
                                  }
                                  return "done";
                                }))))
        .containsOnly("done");
  }

  @Test
  void aRankThatNeverComesIsNamed() {
    assertThat(results(Stream.of(0, 1, 3).map(rank -> start(rank, 4, 3, job -> {}))))
        .allMatch(result -> result.startsWith("Rank 2 did not join within 3 s"));
    assertThat(results(Stream.of(start(1, 2, 1, job -> {}))))
        .allMatch(result -> result.startsWith("Rank 0 did not come within 1 s"));
  }

  @Test
  void ranksThatDisagreeOnTheJobAreTold() {
    assertThat(results(Stream.of(start(0, 2, 60, job -> {}), start(1, 3, 60, job -> {}))))
        .allMatch(result -> result.startsWith("Rank 1 was told of 3 ranks"));
    assertThat(results(Stream.of(0, 1, 1).map(rank -> start(rank, 3, 60, job -> {}))))
        .allMatch(result -> result.startsWith("Two processes are rank 1"));
  }
}
