package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jfabric.api.Access;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;

/** Takes a folder and the names of steps, and prints the name of each step that has held. */
final class ShortProgram {
  static final int LIMIT_BYTES = 96 << 20;

  private static final int MIB = 1 << 20;
  private static final Duration DEADLINE = Duration.ofSeconds(60);
  private static final ExecutorService OTHERS = Executors.newCachedThreadPool();

  private ShortProgram() {}

  /** An endpoint with a domain of its own, which moves data only when it is polled. */
  private static final class Host implements AutoCloseable {
    final Domain domain;
    final CompletionQueue queue;
    final Endpoint endpoint;
    final Completions done = new Completions(1);

    Host(String provider) {
      domain = Fabric.open(provider);
      queue = domain.openCompletionQueue();
      endpoint =
          domain.openEndpoint(
              queue, EndpointOptions.defaults().with(EndpointOptions.AUTOMATIC_PROGRESS, false));
    }

    Peer peer(Host other) {
      return endpoint.addressVector().insert(other.endpoint.address());
    }

    /** Polls both until this one has a completion; the other must have none. */
    Status await(PostResult posted, Host other) {
      posted.orThrow();
      while (queue.read(done) == 0) {
        assertThat(other == this ? 0 : other.queue.read(other.done)).isZero();
        LockSupport.parkNanos(10_000);
      }
      return done.status(0);
    }

    Status flush(Host other) {
      return await(endpoint.flush(peer(other), 0), other);
    }

    @Override
    public void close() {
      domain.close();
    }
  }

  public static void main(String[] arguments) {
    CompletableFuture.delayedExecutor(2 * DEADLINE.toSeconds(), TimeUnit.SECONDS)
        .execute(() -> Runtime.getRuntime().halt(2));
    try {
      Path file = Path.of(arguments[0], "data");
      for (String step : Arrays.asList(arguments).subList(1, arguments.length)) {
        switch (step) {
          case "regions" -> regionsOfManySizesComeAndGo();
          case "threads" -> regionsThatThreadsSharedComeAndGoBesideABusyAccessor();
          case "races" -> anAccessorThatRacesWithACloseThrowsAndTouchesNoOtherRegion(file);
          case "links" -> linksAndDomainsLeaveNothing();
          case "shortage" -> linksGoOnAndAbortsKeepThemWithNoDirectMemory();
          case "mappings" -> mappingsAreRefusedBeforeTheKernelsLimit(file);
          case "disk" -> eachAcknowledgedWriteIsInTheFile(file);
          default -> throw new IllegalArgumentException(step);
        }
        System.out.println(step);
      }
    } catch (Exception | Error e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
    Runtime.getRuntime().halt(0);
  }

  private static void regionsOfManySizesComeAndGo() {
    try (Domain one = Fabric.open("tcp");
        Domain other = Fabric.open("tcp")) {
      for (int i = 0; i < 4; i++) {
        (i % 2 == 0 ? one : other).allocate(i % 2 == 0 ? 50 * MIB + i : 70 * MIB).close();
      }
    }
  }

  private static void regionsThatThreadsSharedComeAndGoBesideABusyAccessor() throws Exception {
    try (Domain domain = Fabric.open("tcp")) {
      MemoryRegion busy = domain.allocate(MIB);
      Future<?> copier = writeUntilClosed(busy, new byte[MIB]);
      for (int i = 0; i < 100; i++) {
        MemoryRegion region = domain.allocate(3 * MIB + i);
        region.putLong(0, 1);
        OTHERS.submit(region::close).get();
      }
      busy.close();
      copier.get();
    }
  }

  private static void anAccessorThatRacesWithACloseThrowsAndTouchesNoOtherRegion(Path file)
      throws Exception {
    byte[] ones = new byte[40 * MIB]; // So much is unmapped as soon as it is freed.
    Arrays.fill(ones, (byte) 1);
    setLength(file, ones.length);
    try (Domain domain = Fabric.open("tcp")) {
      for (int i = 0; i < 6; i++) {
        MemoryRegion region =
            i % 3 == 0
                ? domain.map(file, FileChannel.MapMode.PRIVATE, 0, ones.length)
                : domain.allocate(ones.length);
        Future<?> writer = writeUntilClosed(region, ones);
        region.close();
        try (MemoryRegion next = domain.allocate(ones.length)) {
          writer.get();
          assertThat(next.getByte(ones.length - 1)).isZero();
        }
      }
    }
  }

  /** Returns once another thread has written for the first time. */
  private static Future<?> writeUntilClosed(MemoryRegion region, byte[] bytes)
      throws InterruptedException {
    CountDownLatch writing = new CountDownLatch(1);
    Future<?> writer =
        OTHERS.submit(
            () ->
                assertThatThrownBy(
                        () -> {
                          while (true) {
                            region.put(0, bytes);
                            writing.countDown();
                          }
                        })
                    .isInstanceOf(IllegalStateException.class));
    writing.await();
    return writer;
  }

  private static void linksAndDomainsLeaveNothing() throws IOException {
    for (String provider : List.of("tcp", "shm")) {
      try (Host server = new Host(provider);
          MemoryRegion most = server.domain.allocate(LIMIT_BYTES - 5 * MIB)) {
        for (int i = 0; i < 20; i++) {
          Host client = new Host(provider);
          assertThat(client.flush(server)).as(() -> client.done.describe(0)).isEqualTo(Status.OK);
          assertThat(client.flush(client)).isEqualTo(Status.OK);
          CompletableFuture<Void> closing = CompletableFuture.runAsync(client::close, OTHERS);
          pollUntil(server, closing::isDone);
        }
        pollUntil(server, () -> mappings(".ring") == 0);
      }
    }
  }

  private static void linksGoOnAndAbortsKeepThemWithNoDirectMemory() {
    int size = 32 * MIB;
    Host near = new Host("tcp");
    Host far = new Host("tcp");
    assertThat(near.flush(far)).isEqualTo(Status.OK);
    MemoryRegion source = near.domain.allocate(size, Access.REMOTE_READ);
    MemoryRegion target = far.domain.allocate(size, Access.REMOTE_WRITE);
    byte[] pattern = new byte[size];
    for (int i = 0; i < size; i++) {
      pattern[i] = (byte) (1 + i % 251);
    }
    source.put(0, pattern);
    // Each paused link keeps a fragment in scratch, and there is only one slab for them all.
    List<Host> others = List.of(new Host("tcp"), new Host("tcp"));
    others.forEach(other -> assertThat(near.flush(other)).isEqualTo(Status.OK));
    List<Host> senders = List.of(others.get(0), others.get(1), far);
    int length = 500_000;
    MemoryRegion inbox = near.domain.allocate(length);
    List<MemoryRegion> messages = senders.stream().map(h -> h.domain.allocate(length)).toList();
    Host late = new Host("tcp");
    List<MemoryRegion> ballast = new ArrayList<>();
    assertThatThrownBy(
            () -> Stream.generate(() -> near.domain.allocate(65_536)).forEach(ballast::add))
        .isInstanceOf(FabricException.class)
        .hasMessageContaining("JFabric holds")
        .hasMessageContaining("-XX:MaxDirectMemorySize");
    assertThat(late.flush(far)).isNotEqualTo(Status.OK);
    assertThat(late.done.message(0)).contains("-XX:MaxDirectMemorySize");

    for (Host paused : senders) {
      near.endpoint.write(near.peer(paused), source, 0, size, target.remoteKey(), 0, 1).orThrow();
      for (int polls = 0; polls < 1000; polls++) {
        assertThat(near.queue.read(near.done)).isZero();
      }
      assertThat(near.endpoint.abort(1)).isTrue();
      assertThat(near.queue.read(near.done)).isEqualTo(1);
      assertThat(near.done.status(0)).isEqualTo(Status.IN_DOUBT);
    }
    for (Host paused : senders) {
      assertThat(near.flush(paused)).as(() -> near.done.describe(0)).isEqualTo(Status.OK);
    }
    byte[] written = new byte[size];
    target.get(0, written);
    int end = Arrays.mismatch(written, pattern);
    assertThat(end).isPositive();
    assertThat(Arrays.mismatch(written, end, size, new byte[size], end, size)).isEqualTo(-1);

    // So does each message that has no receive, while its sender pauses in the middle.
    for (int i = 0; i < senders.size(); i++) {
      Host sender = senders.get(i);
      messages.get(i).put(0, pattern, i, length);
      sender.endpoint.send(sender.peer(near), messages.get(i), 0, length, 0).orThrow();
    }
    pollUntil(near, () -> near.endpoint.statistics().unmatchedMessages() == senders.size());
    for (int i = 0; i < senders.size(); i++) {
      Host sender = senders.get(i);
      assertThat(sender.await(PostResult.ACCEPTED, near)).isEqualTo(Status.OK);
      assertThat(near.await(near.endpoint.receive(near.peer(sender), inbox, 0, length, 0), sender))
          .isEqualTo(Status.OK);
      inbox.get(0, written, 0, length);
      assertThat(Arrays.mismatch(written, 0, length, pattern, i, i + length)).isEqualTo(-1);
    }

    ballast.forEach(MemoryRegion::close);
    assertThat(late.flush(far)).isEqualTo(Status.OK);
  }

  private static void mappingsAreRefusedBeforeTheKernelsLimit(Path file) throws Exception {
    setLength(file, 1);
    long limit = Long.parseLong(Files.readAllLines(Path.of("/proc/sys/vm/max_map_count")).get(0));
    try (Domain domain = Fabric.open("tcp")) {
      // Where the limit has been raised, it is enough to pass the usual one.
      for (int mapped = 0; mapped < 70_000; mapped++) {
        try {
          domain.map(file, FileChannel.MapMode.READ_ONLY, 0, 1);
        } catch (FabricException e) {
          assertThat(e).hasMessageContaining("vm.max_map_count");
          assertThat(mapped).isBetween((int) limit * 3 / 4, (int) limit - 1000);
          break;
        }
      }
      domain.allocate(MIB);
      OTHERS.submit(() -> {}).get();
    }
    assertThat(mappings(file.toString())).isZero();
  }

  private static void eachAcknowledgedWriteIsInTheFile(Path file) throws IOException {
    int page = 4096;
    for (String provider : List.of("tcp", "shm")) {
      setLength(file, 2 * MIB);
      Host near = new Host(provider);
      Host far = new Host(provider);
      MemoryRegion target =
          far.domain.map(file, FileChannel.MapMode.READ_WRITE, 0, 2 * MIB, Access.REMOTE_WRITE);
      MemoryRegion source = near.domain.allocate(1000);
      source.putByte(999, (byte) 1);
      List<Status> statuses = new ArrayList<>();
      for (int at = 0; at < target.size(); at += page) {
        statuses.add(
            near.await(
                near.endpoint.write(near.peer(far), source, 0, 1000, target.remoteKey(), at, 0),
                far));
      }
      assertThat(statuses).containsOnly(Status.OK, Status.FILE_ERROR);
      byte[] stored = Files.readAllBytes(file);
      for (int i = 0; i < statuses.size(); i++) {
        assertThat(stored[i * page + 999] == 1).isEqualTo(statuses.get(i) == Status.OK);
      }
      target.close();
      Files.delete(file);
      assertThat(file.getParent().toFile().getUsableSpace()).isEqualTo(MIB);
    }
  }

  private static void pollUntil(Host host, BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      host.queue.read(host.done, Duration.ofMillis(1));
    }
  }

  private static long mappings(String name) {
    try (Stream<String> lines = Files.lines(Path.of("/proc/self/maps"))) {
      return lines.filter(line -> line.contains(name)).count();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  private static void setLength(Path file, long length) throws IOException {
    try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
      open.setLength(length);
    }
  }
}
