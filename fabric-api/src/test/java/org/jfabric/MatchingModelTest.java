package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.PostResult;
import org.jfabric.api.Status;

/** Holds the engine's matching and credits against lists that are searched from the front. */
class MatchingModelTest {
  private static final int SENDERS = 2;

  private static final int PENDING = 3;
  private static final int LARGE = 3000;
  private static final int ANY = -1;
  private static final Outcome CANCELLED = new Outcome(Status.CANCELLED, ANY, 0, 0, 0);

  sealed interface Step {}

  record Send(int sender, boolean tagged, long tag, int size, int times) implements Step {}

  record Receive(int source, boolean tagged, long tag, long mask, int room, int times)
      implements Step {}

  record Cancel(int index) implements Step {}

  record Message(long id, Send send) {}

  record Posted(long id, Receive receive) {
    boolean takes(Send send) {
      return (receive.source == ANY || receive.source == send.sender)
          && receive.tagged == send.tagged
          && (!send.tagged || ((receive.tag ^ send.tag) & ~receive.mask) == 0);
    }
  }

  record Outcome(Status status, int sender, long tag, long length, long firstWord) {}

  /** What should have happened once all is quiet. */
  static final class Model {
    final int envelopes;
    final List<Posted> posted = new ArrayList<>();
    final List<Message> unmatched = new ArrayList<>();
    final List<Deque<Message>> pending = List.of(new ArrayDeque<>(), new ArrayDeque<>());
    final Map<Long, Outcome> received = new HashMap<>();
    final Set<Long> mustBeSent = new HashSet<>();
    final Set<Long> mayBeSent = new HashSet<>();

    Model(int envelopes) {
      this.envelopes = envelopes;
    }

    void send(Message message) {
      pending.get(message.send.sender).add(message);
      flow();
    }

    void receive(Posted receive) {
      Optional<Message> match =
          unmatched.stream().filter(message -> receive.takes(message.send)).findFirst();
      match.ifPresentOrElse(message -> deliver(receive, message), () -> posted.add(receive));
      flow();
    }

    private void flow() {
      for (Deque<Message> queue : pending) {
        while (!queue.isEmpty()
            && unmatched.stream()
                    .filter(message -> message.send.sender == queue.peek().send.sender)
                    .count()
                < envelopes) {
          Message message = queue.remove();
          unmatched.add(message);
          if (message.send.size < LARGE) {
            (message.send.size <= Endpoint.MAX_INJECT_BYTES ? mustBeSent : mayBeSent)
                .add(message.id);
          }
          posted.stream()
              .filter(receive -> receive.takes(message.send))
              .findFirst()
              .ifPresent(receive -> deliver(receive, message));
        }
      }
    }

    private void deliver(Posted receive, Message message) {
      Send send = message.send;
      posted.remove(receive);
      unmatched.remove(message);
      mustBeSent.add(message.id);
      received.put(
          receive.id,
          new Outcome(
              send.size > receive.receive.room ? Status.TRUNCATED : Status.OK,
              send.sender,
              send.tagged ? send.tag : 0,
              send.size,
              message.id));
    }
  }

  /** The real thing: three endpoints in one domain, which one thread drives. */
  static final class Engine implements AutoCloseable {
    final Domain domain = Fabric.open(new Pipes());
    final CompletionQueue queue = domain.openCompletionQueue();
    final Endpoint receiver;
    final List<Endpoint> senders;
    final List<Peer> sources;
    final Completions batch = new Completions(5);
    final Map<Long, MemoryRegion> buffers = new HashMap<>();
    final Map<Long, Outcome> received = new HashMap<>();
    final Set<Long> sent = new HashSet<>();

    Engine(int envelopes) {
      EndpointOptions options =
          Pipes.MANUAL
              .with(EndpointOptions.UNMATCHED_MESSAGES, envelopes)
              .with(EndpointOptions.UNMATCHED_BYTES, 1000)
              .with(EndpointOptions.PENDING_OPERATIONS, PENDING);
      receiver = domain.openEndpoint(queue, options);
      senders = Stream.generate(() -> domain.openEndpoint(queue, options)).limit(SENDERS).toList();
      sources =
          senders.stream()
              .map(sender -> receiver.addressVector().insert(sender.address()))
              .toList();
      for (Peer source : sources) {
        assertThat(receiver.flush(source, 0).accepted()).isTrue();
        assertThat(queue.read(batch, Duration.ofSeconds(20))).isEqualTo(1);
      }
    }

    PostResult send(long id, Send send) {
      Endpoint from = senders.get(send.sender);
      Peer to = from.addressVector().insert(receiver.address());
      MemoryRegion region = domain.allocate(send.size);
      region.putLong(0, id);
      return send.tagged
          ? from.sendTagged(to, region, 0, send.size, send.tag, id)
          : from.send(to, region, 0, send.size, id);
    }

    PostResult receive(long id, Receive receive) {
      Peer from = receive.source == ANY ? Peer.ANY : sources.get(receive.source);
      MemoryRegion region = domain.allocate(receive.room);
      buffers.put(id, region);
      return receive.tagged
          ? receiver.receiveTagged(from, region, 0, receive.room, receive.tag, receive.mask, id)
          : receiver.receive(from, region, 0, receive.room, id);
    }

    /** A poll moves a frame on each link, and nothing here needs fifty without a completion. */
    void settle() {
      for (int idle = 0; idle < 50; idle++) {
        for (int i = 0, count = queue.read(batch); i < count; i++, idle = 0) {
          long id = batch.context(i);
          if (batch.kind(i) == OperationKind.SEND) {
            assertThat(batch.status(i)).isEqualTo(Status.OK);
            assertThat(sent.add(id)).isTrue();
          } else {
            assertThat(
                    received.put(
                        id,
                        batch.status(i) == Status.CANCELLED
                            ? CANCELLED
                            : new Outcome(
                                batch.status(i),
                                sources.indexOf(batch.source(i)),
                                batch.tag(i),
                                batch.length(i),
                                buffers.get(id).getLong(0))))
                .isNull();
          }
        }
      }
    }

    @Override
    public void close() {
      domain.close();
    }
  }

  @Property(tries = 200, seed = "20261231")
  void theEngineAgreesWithTheModel(@ForAll("scripts") List<Step> script, @ForAll boolean ample) {
    int envelopes = ample ? 40 : 6; // Messages are bundled only while credit is ample.
    Model model = new Model(envelopes);
    long id = 0;
    try (Engine engine = new Engine(envelopes)) {
      for (Step step : script) {
        if (step instanceof Send send) {
          for (int i = 0; i < send.times; i++) {
            send(engine, model, new Message(++id, send));
          }
        } else if (step instanceof Receive receive) {
          for (int i = 0; i < receive.times; i++) {

            assertThat(engine.receive(++id, receive).accepted()).isTrue();
            boolean wasStalled = model.pending.stream().anyMatch(queue -> !queue.isEmpty());
            model.receive(new Posted(id, receive));
            if (wasStalled) {
              engine.settle(); // Otherwise two senders' waiting messages would race.
            }
          }
        } else if (step instanceof Cancel cancel && !model.posted.isEmpty()) {
          long cancelled = model.posted.remove(cancel.index % model.posted.size()).id;
          model.received.put(cancelled, CANCELLED);
          assertThat(engine.receiver.cancel(cancelled)).isTrue();
        }
        engine.settle();
        assertThat(engine.received).isEqualTo(model.received);
        assertThat(engine.sent)
            .containsAll(model.mustBeSent)
            .isSubsetOf(Sets.union(model.mustBeSent, model.mayBeSent));
      }
    }
  }

  private static void send(Engine engine, Model model, Message message) {
    boolean fits = model.pending.get(message.send.sender).size() < PENDING;
    if (!fits || !engine.send(message.id, message.send).accepted()) {
      engine.settle();
      assertThat(engine.send(message.id, message.send))
          .isEqualTo(fits ? PostResult.ACCEPTED : PostResult.PENDING_QUEUE_FULL);
    }
    if (fits) {
      model.send(message);
    }
  }

  @Provide
  Arbitrary<List<Step>> scripts() {
    Arbitrary<Boolean> tagged = Arbitraries.of(true, true, true, false);
    Arbitrary<Long> tags = Arbitraries.of(0L, 0L, 1L, 2L, 3L, Long.MIN_VALUE);
    Arbitrary<Integer> times = Arbitraries.of(1, 1, 2, 5, 25);
    Arbitrary<Step> send =
        Combinators.combine(
                Arbitraries.of(0, 1),
                tagged,
                tags,
                Arbitraries.of(8, 8, 21, 256, 600, LARGE),
                times)
            .as(Send::new);
    Arbitrary<Step> receive =
        Combinators.combine(
                Arbitraries.of(ANY, 0, 1),
                tagged,
                tags,
                Arbitraries.of(0L, 0L, 1L, -1L),
                Arbitraries.of(8, 300, LARGE),
                times)
            .as(Receive::new);
    Arbitrary<Step> cancel = Arbitraries.integers().between(0, 50).map(Cancel::new);
    return Arbitraries.oneOf(List.of(send, send, send, receive, receive, receive, cancel))
        .list()
        .ofMinSize(10)
        .ofMaxSize(80);
  }
}
