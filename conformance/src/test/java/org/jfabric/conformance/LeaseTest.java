package org.jfabric.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfabric.Fabric;
import org.jfabric.api.Access;
import org.jfabric.api.Backing;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The engine's leases step by step, with both sides polled by the test. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LeaseTest {
  private static final int SIZE = 16 << 20;
  private static final EndpointOptions MANUAL =
      EndpointOptions.defaults()
          .with(EndpointOptions.AUTOMATIC_PROGRESS, false)
          .with(EndpointOptions.LINGER, Duration.ZERO);

  private final Domain owner = Fabric.open(new BrokenProviders.Sound());
  private final Domain reader = Fabric.open(new BrokenProviders.Sound());
  private final CompletionQueue ownersQueue = owner.openCompletionQueue();
  private final CompletionQueue queue = reader.openCompletionQueue();
  private final Endpoint endpoint = reader.openEndpoint(queue, MANUAL);
  private final MemoryRegion local = reader.allocate(SIZE);
  private final Completions done = new Completions(1);
  private Endpoint target;
  private Peer peer;

  private void open(EndpointOptions options) {
    target = owner.openEndpoint(ownersQueue, options);
    peer = endpoint.addressVector().insert(target.address());
  }

  @AfterEach
  void closingTakesEveryLoanBack() {
    owner.close();
    reader.close();
    assertThat(SameProcessLink.LENT).isEmpty();
  }

  private Status finish(boolean ownerHelps) {
    while (queue.read(done) == 0) {
      if (ownerHelps) {
        assertThat(ownersQueue.read(done)).isZero();
      }
    }
    return done.status(0);
  }

  private Status read(RemoteKey key, long offset, long length, boolean ownerHelps) {
    assertThat(endpoint.read(peer, local, 0, length, key, offset, 0).accepted()).isTrue();
    return finish(ownerHelps);
  }

  @Test
  void aRegionOfSeveralBuffersIsLentAPartAtATime() {
    open(MANUAL);
    MemoryRegion whole =
        owner.wrap(
            Stream.generate(() -> ByteBuffer.allocateDirect(100)).limit(4).toList(),
            Backing.UNKNOWN);
    MemoryRegion window = whole.window(50, 300, Access.REMOTE_READ);
    window.putLong(146, 42);
    assertThat(read(window.remoteKey(), 60, 8, true)).isEqualTo(Status.OK);
    assertThat(SameProcessLink.LENT.values()).map(ByteBuffer::capacity).containsExactly(100);
    assertThat(read(window.remoteKey(), 0, 300, true)).isEqualTo(Status.OK);
    assertThat(SameProcessLink.LENT.values())
        .map(ByteBuffer::capacity)
        .containsExactlyInAnyOrder(50, 100, 100, 50);
    assertThat(read(window.remoteKey(), 146, 154, false)).isEqualTo(Status.OK);
    assertThat(local.getLong(0)).isEqualTo(42);
    assertThat(read(window.remoteKey(), 146, 155, true)).isEqualTo(Status.OUT_OF_BOUNDS);
  }

  @Test
  void aMappedFileIsNeverLent(@TempDir Path folder) throws IOException {
    open(MANUAL);
    Path file = Files.write(folder.resolve("blocks"), new byte[SIZE]);
    RemoteKey key =
        owner.map(file, FileChannel.MapMode.READ_ONLY, 0, SIZE, Access.REMOTE_READ).remoteKey();
    assertThat(read(key, 0, SIZE, true)).isEqualTo(Status.OK);
    try (FileChannel channel = FileChannel.open(file)) {
      ByteBuffer mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, SIZE);
      assertThat(read(owner.wrap(mapped, Access.REMOTE_READ).remoteKey(), 0, SIZE, true))
          .isEqualTo(Status.OK);
    }
    assertThat(SameProcessLink.LENT).isEmpty();
  }

  @Test
  void anOwnerThatNeverPollsStillTellsTheHolderAtOnce() {
    open(MANUAL.with(EndpointOptions.RELEASE_TIMEOUT, Duration.ofHours(1)));
    MemoryRegion region = owner.allocate(8, Access.REMOTE_READ);
    read(region.remoteKey(), 0, 8, true);
    region.close();
    while (!endpoint.dump().contains("and 0 held")) {
      assertThat(queue.read(done, Duration.ofMillis(1))).isZero();
    }
  }

  @Test
  void pastTheLimitTheOwnerServesAccessesUntilALeaseIsReturned() {
    open(MANUAL.with(EndpointOptions.LEASES, 1));
    MemoryRegion first = owner.allocate(8, Access.REMOTE_READ);
    RemoteKey second = owner.allocate(16, Access.REMOTE_READ).remoteKey();
    read(first.remoteKey(), 0, 8, true);
    assertThat(read(second, 0, 8, true)).isEqualTo(Status.OK);
    assertThat(target.dump()).contains("1 leases granted");
    first.close();
    assertThat(first.released()).isNotDone();
    read(second, 0, 8, true);
    read(second, 0, 8, true);
    first.released().join();
    assertThat(read(second, 0, 16, false)).isEqualTo(Status.OK);
  }

  @Test
  void closingUnderALongReadEndsItAndKeepsTheLink() {
    open(MANUAL);
    MemoryRegion region = owner.allocate(SIZE, Access.REMOTE_READ);
    RemoteKey key = region.remoteKey();
    read(key, 0, 8, true);
    Pieces pieces = new Pieces();
    IntStream.range(0, 100_000).forEach(i -> pieces.add(local, i, 1, i));
    assertThat(endpoint.read(peer, pieces, key, 0).accepted()).isTrue();
    region.close();
    assertThat(finish(true)).isEqualTo(Status.STALE_KEY);
    assertThat(read(owner.allocate(8, Access.REMOTE_READ).remoteKey(), 0, 8, true))
        .isEqualTo(Status.OK);
    assertThat(read(key, 0, 8, true)).isEqualTo(Status.STALE_KEY);
    region.released().join();
  }

  @Test
  void aHolderThatDoesNotAnswerLosesItsLink() {
    open(MANUAL.with(EndpointOptions.RELEASE_TIMEOUT, Duration.ofMillis(50)));
    MemoryRegion region = owner.allocate(8, Access.REMOTE_READ);
    read(region.remoteKey(), 0, 8, true);
    region.close();
    region.released().join();
    assertThat(SameProcessLink.LENT).isEmpty();
    assertThat(endpoint.flush(peer, 0).accepted()).isTrue();
    assertThat(finish(false)).isEqualTo(Status.PEER_FAILED);
  }
}
