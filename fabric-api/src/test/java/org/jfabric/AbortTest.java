package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.Status;
import org.jfabric.engine.wire.HandleFrame;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Aborts in states that only a link which obeys the test can hold still. */
@Timeout(60)
class AbortTest {
  private static final int SIZE = 1 << 16;

  /** Refuses the frames that are only a handle, as a link that is nearly full may. */
  private final AtomicBoolean refusesNotices = new AtomicBoolean();

  private final Domain domain =
      Fabric.open(
          new Pipes() {
            @Override
            public Transport open(TransportContext transport) {
              return link ->
                  new Pipes.Pipe(transport, link) {
                    @Override
                    public ByteBuffer claim(int length) throws IOException {
                      return refusesNotices.get() && length == HandleFrame.BYTES
                          ? null
                          : super.claim(length);
                    }
                  };
            }
          });
  private final CompletionQueue queue = domain.openCompletionQueue();
  private final Endpoint sender = domain.openEndpoint(queue, Pipes.MANUAL);
  private final Endpoint receiver = domain.openEndpoint(queue, Pipes.MANUAL);
  private final Peer peer = sender.addressVector().insert(receiver.address());
  private final MemoryRegion region = domain.allocate(2 * SIZE);
  private final Completions batch = new Completions(1);
  private final Map<Long, Status> outcomes = new HashMap<>();

  @AfterEach
  void close() {
    domain.close();
  }

  private void read() {
    if (queue.read(batch) > 0) {
      assertThat(outcomes.put(batch.context(0), batch.status(0))).isNull();
    }
  }

  private void readUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      assertThat(Thread.interrupted()).as("the test has timed out").isFalse();
      read();
    }
  }

  @Test
  void aPullNeverOvertakesTheRewindBeforeIt() {
    receiver.receive(Peer.ANY, region, SIZE, SIZE - 1, 1).orThrow();
    receiver.receive(Peer.ANY, region, SIZE, SIZE, 2).orThrow();
    sender.send(peer, region, 0, SIZE, 3).orThrow();
    readUntil(() -> receiver.dump().contains("the peer to send the rest"));
    refusesNotices.set(true);
    receiver.abort(1);
    IntStream.range(0, 200).forEach(poll -> read());
    refusesNotices.set(false);
    readUntil(() -> outcomes.size() == 3);
    assertThat(outcomes).isEqualTo(Map.of(1L, Status.CANCELLED, 2L, Status.OK, 3L, Status.OK));
  }

  @Test
  void aBufferWhosePiecesOverlapGivesBackAnIntactMessage() {
    byte[] sent = new byte[SIZE];
    new Random(1).nextBytes(sent);
    region.put(0, sent);
    receiver
        .receive(
            Peer.ANY, new Pieces().add(region, SIZE, 100).add(region, SIZE + 50, SIZE - 100), 1)
        .orThrow();
    sender.send(peer, region, 0, SIZE, 3).orThrow();
    readUntil(() -> receiver.dump().matches("(?s).*the rest: [1-9].*"));
    receiver.abort(1);
    receiver.receive(Peer.ANY, region, SIZE, SIZE, 2).orThrow();
    readUntil(() -> outcomes.size() == 3);
    byte[] received = new byte[SIZE];
    region.get(SIZE, received);
    assertThat(received).isEqualTo(sent);
  }

  @Test
  void aMessageThatTheEngineCannotKeepGetsThroughALoopOfAborts() {
    Endpoint poor =
        domain.openEndpoint(queue, Pipes.MANUAL.with(EndpointOptions.UNMATCHED_TOTAL_BYTES, SIZE));
    sender.send(sender.addressVector().insert(poor.address()), region, 0, SIZE, 0).orThrow();
    for (long start = 1; start <= 3; start++) {
      poor.receive(Peer.ANY, region, SIZE, SIZE, start).orThrow();
      readUntil(() -> poor.dump().contains("the peer to send the rest"));
      poor.abort(start);
    }
    readUntil(() -> outcomes.size() == 4);
    assertThat(outcomes)
        .isEqualTo(
            Map.of(0L, Status.OK, 1L, Status.CANCELLED, 2L, Status.CANCELLED, 3L, Status.OK));
  }

  @Test
  void cancelTakesTheOldestWhateverItsKind() {
    sender.flush(peer, 1).orThrow();
    readUntil(() -> outcomes.containsKey(1L));
    sender.send(peer, region, 0, SIZE, 2).orThrow();
    sender.receive(Peer.ANY, region, 0, 8, 3).orThrow();
    sender.flush(peer, 3).orThrow();
    assertThat(sender.cancel(3)).isTrue();
    readUntil(() -> outcomes.containsKey(3L));
    assertThat(batch.kind(0)).isEqualTo(OperationKind.RECEIVE);
  }
}
