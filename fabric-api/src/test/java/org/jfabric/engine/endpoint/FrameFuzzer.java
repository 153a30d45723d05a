package org.jfabric.engine.endpoint;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jfabric.Fabric;
import org.jfabric.api.Access;
import org.jfabric.api.Address;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.Capability;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.EventQueue;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Pieces;
import org.jfabric.api.PostResult;
import org.jfabric.api.RemoteKey;
import org.jfabric.api.Status;
import org.jfabric.engine.collect.Handles;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Identity;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.flow.Grant;
import org.jfabric.engine.wire.Frame;
import org.jfabric.format.KeyFields;
import org.jfabric.spi.Link;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;
import org.jfabric.spi.TransportContext;

/**
 * Mixes posts with a peer's frames. The peer may be dropped, but only as one that broke the
 * protocol: every operation completes once, all is let go of, and no byte outside a buffer changes.
 */
public final class FrameFuzzer {
  private static final int SIZE = 4096;
  private static final int GUARD = 64;
  private static final Grant GRANT = new Grant(40, 2048, 3);
  private static final String CUT = "the input ended";
  private static final Carrier CARRIER = new Carrier("scripted", new Scripted(), () -> "");
  private static final Domain DOMAIN = Fabric.open(new Scripted());
  private static final CompletionQueue QUEUE = DOMAIN.openCompletionQueue();
  private static final Address PEER =
      Address.parse("scripted://127.0.0.1:1/0000000000000001-00000000");
  private static final Endpoint ENDPOINT =
      DOMAIN.openEndpoint(
          QUEUE,
          EndpointOptions.defaults()
              .with(EndpointOptions.AUTOMATIC_PROGRESS, false)
              .with(EndpointOptions.RELEASE_TIMEOUT, Duration.ofSeconds(10))
              .with(EndpointOptions.ABORT_TIMEOUT, Duration.ZERO)
              .with(EndpointOptions.UNMATCHED_MESSAGES, 100)
              .with(EndpointOptions.UNMATCHED_TOTAL_BYTES, 1 << 16)
              .with(EndpointOptions.REMOTE_REQUESTS, 4));
  private static final Switchboard.Line SILENT =
      new Switchboard.Line() {
        @Override
        public void explain(String cause) {}

        @Override
        public void hangUp() {}

        @Override
        public boolean crossesNetwork() {
          return false;
        }

        @Override
        public void listen(Switchboard.LineListener listener) {}

        @Override
        public void ask(Switchboard.Question question) {}

        @Override
        public boolean isUnacknowledged() {
          return false;
        }
      };
  private static final int KEY_AT = 16;
  private static ScriptedLink link;

  private static final class Scripted implements Provider {
    @Override
    public String name() {
      return "scripted";
    }

    @Override
    public int rank() {
      return 0;
    }

    @Override
    public Set<Capability> capabilities() {
      return Set.of();
    }

    @Override
    public List<String> probe() {
      return List.of();
    }

    @Override
    public Transport open(TransportContext transport) {
      return context -> link = new ScriptedLink(context);
    }
  }

  private final FuzzedDataProvider input;
  private final MemoryRegion whole = DOMAIN.allocate(2 * SIZE + 3 * GUARD);
  private final MemoryRegion local = whole.window(GUARD, SIZE);
  private final MemoryRegion lent = whole.window(SIZE + 2 * GUARD, SIZE, Access.values());
  private final RemoteKey key = lent.remoteKey();
  private final Completions batch = new Completions(8);
  private final Set<Long> outstanding = new HashSet<>();
  private final EventQueue events = DOMAIN.openEventQueue();
  private final Queue<Long> claims = new ArrayDeque<>();
  private final Switchboard.Attachment end;
  private final Peer peer;
  private long context;

  private FrameFuzzer(FuzzedDataProvider input) throws IOException {
    this.input = input;
    ENDPOINT.report(events);
    end =
        ((EngineEndpoint) ENDPOINT)
            .switchboard()
            .open(new Identity(PEER, "", List.of(), false), CARRIER, false, null);
    end.connect(GRANT.write(ByteBuffer.allocate(Grant.BYTES)).array());
    end.attach(SILENT);
    end.start();
    peer = events.read().orElseThrow().peer();
  }

  public static void fuzzerTestOneInput(FuzzedDataProvider input) throws IOException {
    FrameFuzzer run = new FrameFuzzer(input);
    while (input.remainingBytes() > 0) {
      run.step();
    }
    run.finish();
  }

  private void step() {
    int action = input.consumeInt(0, 30);
    switch (action) {
      case 0 -> link.full = !link.full;
      case 1 -> link.finishTransfers();
      case 2 -> lent.close();
      case 3 -> ENDPOINT.cancel(input.consumeLong(0, context));
      case 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14 -> post(action - 4);
      case 15 -> ENDPOINT.abort(input.consumeLong(0, context));
      case 16 -> link.redirects = !link.redirects;
      default -> link.arrive(frame());
    }
    read();
  }

  private void post(int kind) {
    int length = input.consumeInt(0, SIZE);
    long at = (long) SIZE - length;
    PostResult result =
        switch (kind) {
          case 0 ->
              ENDPOINT.receiveTagged(
                  peer, local, at, length, 0, input.consumeLong(0, 1), ++context);
          case 1 ->
              ENDPOINT.receive(
                  peer, new Pieces().add(local, 0, 1).add(local, at, length), ++context);
          case 2 -> ENDPOINT.send(peer, local, at, length, ++context);
          case 3 -> ENDPOINT.read(peer, local, at, length, key, word(), ++context);
          case 4 ->
              ENDPOINT.read(
                  peer, new Pieces().add(local, 0, 1, 0).add(local, at, length, 1), key, ++context);
          case 5 -> ENDPOINT.write(peer, local, at, length, key, word(), ++context);
          case 6 -> ENDPOINT.fetchAtomic(peer, AtomicOp.ADD, AtomicType.LONG, 1, key, 0, ++context);
          case 7 -> ENDPOINT.receiveMany(peer, local, 0, SIZE, length, ++context);
          case 8 -> ENDPOINT.claim(peer, ++context);
          case 9 ->
              claims.isEmpty()
                  ? ENDPOINT.claim(peer, ++context)
                  : ENDPOINT.receiveClaimed(claims.remove(), local, at, length, ++context);
          default -> ENDPOINT.flush(peer, ++context);
        };
    if (result.accepted()) {
      outstanding.add(context);
    }
  }

  /** Mostly well-formed, since chance alone would not get past the first check. */
  private ByteBuffer frame() {
    int kind = input.consumeInt(0, Frame.RECEIPT + 1);
    int length =
        input.consumeBoolean()
            ? Frame.MAX_FIELD_BYTES
            : input.consumeInt(1, Link.MIN_FRAME_BYTES + 8);
    ByteBuffer frame =
        ByteBuffer.allocate(length + Frame.MAX_FIELD_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    frame.putLong(
        Frame.header(kind, input.consumeInt(0, 255), input.consumeInt(0, 7) == 7 ? word() : 0));
    for (int fields = input.consumeInt(0, 5); fields > 0; fields--) {
      int at = Integer.BYTES * input.consumeInt(2, 14);
      frame.putLong(at, word());
    }
    if (input.consumeBoolean()) {
      KeyFields fields = Arguments.fieldsOf(key);
      if (kind == Frame.REVOKE || kind == Frame.RETURN) {
        frame.putLong(Frame.HEADER_BYTES, fields.handle());
      }
      frame
          .position(KEY_AT)
          .putLong(fields.domain())
          .putLong(fields.handle())
          .putLong(fields.secret());
    }
    return frame.slice(0, length);
  }

  private long word() {
    return switch (input.consumeInt(0, 5)) {
      case 0 -> input.consumeInt(0, 15);
      case 1 -> input.consumeInt(0, 2 * SIZE);
      case 2 -> Long.MAX_VALUE - input.consumeLong(-SIZE, SIZE);
      case 3 -> input.consumeInt();
      case 4 -> Handles.of(input.consumeInt(0, 15), input.consumeInt(0, 3));
      default -> input.consumeLong();
    };
  }

  private void read() {
    do {
      for (int i = 0, count = QUEUE.read(batch); i < count; i++) {
        assertTrue(
            switch (batch.kind(i)) {
              case REMOTE_WRITE -> true;
              case MESSAGE -> outstanding.contains(batch.context(i));
              default -> outstanding.remove(batch.context(i));
            },
            batch.describe(i));
        if (batch.kind(i) == OperationKind.CLAIM && batch.status(i) == Status.OK) {
          claims.add(batch.claim(i));
        }
      }
    } while (batch.size() > 0);
  }

  private void finish() {
    link.cut(CUT);
    read();
    end.lost(CUT, false);
    String cause = events.read(Duration.ofSeconds(10)).orElseThrow().cause();
    read();
    assertTrue(
        cause.contains(CUT)
            || cause.contains("broke the protocol")
            || cause.contains("has closed")
            || cause.contains("abort-timeout"),
        cause);
    assertEquals(Set.of(), outstanding);
    ENDPOINT.addressVector().remove(peer);
    while (!claims.isEmpty()) {
      post(9);
      read();
    }
    for (int guard = 0; guard < 3; guard++) {
      byte[] bytes = new byte[GUARD];
      whole.get((long) guard * (SIZE + GUARD), bytes);
      assertArrayEquals(new byte[GUARD], bytes);
    }
    whole.close();
    events.close();
    assertTrue(
        whole.released().isDone()
            && link.loans == 0
            && ENDPOINT.statistics().unmatchedMessages() == 0);
  }
}
