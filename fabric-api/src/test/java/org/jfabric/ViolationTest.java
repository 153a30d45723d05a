package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jfabric.api.Status;
import org.jfabric.engine.collect.Handles;
import org.jfabric.engine.wire.Frame;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Frames that no engine would send drop their sender, and nothing else happens. */
@Timeout(120)
class ViolationTest {
  /** The kind may have flags in its second byte. */
  private static ByteBuffer frame(int kind, long credit, int length, long... words) {
    ByteBuffer frame =
        ByteBuffer.allocate(Math.max(length, 8 + 8 * words.length))
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(Frame.header(kind, 0, credit));
    Arrays.stream(words).forEach(frame::putLong);
    return frame.slice(0, length);
  }

  record Case(String cause, List<ByteBuffer> frames) {
    Case(String cause, ByteBuffer frame) {
      this(cause, List.of(frame));
    }
  }

  static Stream<Case> violations() {
    return Stream.of(
        new Case("too short", frame(Frame.EAGER, 0, 4)),
        new Case("too short for its kind", frame(Frame.WRITE, 0, 40)),
        new Case("unknown kind 99", frame(99, 0, 16)),
        new Case("more credit than it owed", frame(Frame.CREDIT, 5, 12)),
        new Case("more notification credit", frame(Frame.CREDIT, 0, 12, 1)),
        new Case("handle that it was not given", frame(Frame.FRAGMENT, 0, 24, 1 << 30)),
        new Case("handle that it was not given", frame(Frame.ANSWER, 0, 24, -1)),
        new Case("handle that it was not given", frame(Frame.READ_REPLY, 0, 24, 1 << 30)),
        new Case("handle that it was not given", frame(Frame.REWIND, 0, 16, 15)),
        new Case("an answer to no request", frame(Frame.ANSWER, 0, 24, Handles.of(0, 77))),
        new Case(
            "an answer to no request",
            frame(Frame.READ_REPLY | Frame.LAST << 8, 0, 16, Handles.of(0, 77))),
        new Case("unknown status", frame(Frame.ANSWER | 99 << 8, 0, 24)),
        new Case("negative length", frame(Frame.OFFER, 0, 40, 0, 0, 0, -1)),
        new Case("unknown atomic", frame(Frame.ATOMIC | 0xe0 << 8, 0, 56)),
        new Case("bulk length", frame(Frame.WRITE | Frame.BULK << 8, 0, 52, 0, 0, 0, 0, 0, 100)),
        new Case(
            "too short for its kind", frame(Frame.BUNDLE, 0, 32, Frame.header(Frame.EAGER, 0, 9))),
        new Case("a message without credit", Collections.nCopies(5, frame(Frame.EAGER, 0, 16))));
  }

  @ParameterizedTest
  @MethodSource("violations")
  void aViolationDropsThatPeerAlone(Case violation) throws IOException {
    try (SpiedEndpoint spied = new SpiedEndpoint()) {
      assertThat(spied.endpoint.receiveTagged(spied.first, spied.region, 0, 8, 1, 0, 1).accepted())
          .isTrue();
      violation.frames.forEach(spied.links.get(0)::arrive);
      SpiedEndpoint.Outcome outcome = spied.await(1);
      assertThat(outcome.status()).isEqualTo(Status.PEER_FAILED);
      assertThat(outcome.message()).contains("broke the protocol", violation.cause);
      assertThat(spied.roundTrip(spied.second).status()).isEqualTo(Status.OK);
    }
  }

  @Test
  void aPeerCannotAnswerAnotherPeersOperation() throws IOException {
    try (SpiedEndpoint spied = new SpiedEndpoint()) {
      assertThat(spied.endpoint.send(spied.second, spied.region, 0, 1 << 16, 1).accepted())
          .isTrue();
      // The send has the first slot, which the two round trips of the set-up have had before it.
      spied.links.get(0).arrive(frame(Frame.PULL, 0, 32, Handles.of(0, 2), 0, 1 << 16));
      assertThat(spied.roundTrip(spied.first).message()).contains("broke the protocol");
      assertThat(spied.endpoint.dump()).contains("1 operations under way");
    }
  }

  @Test
  void aWordAboutAnOperationThatHasEndedDoesNotReachTheNextInItsSlot() throws IOException {
    try (SpiedEndpoint spied = new SpiedEndpoint()) {
      assertThat(spied.endpoint.send(spied.first, spied.region, 0, 1 << 16, 1).accepted()).isTrue();
      spied.links.get(0).arrive(frame(Frame.PULL, 0, 32, Handles.of(0, 1), 0, 1 << 16));
      spied.links.get(0).arrive(frame(Frame.DELIVERED, 0, 16, Handles.of(0, 1)));
      assertThat(
              spied
                  .endpoint
                  .read(spied.first, spied.region, 0, 8, spied.region.remoteKey(), 0, 2)
                  .accepted())
          .isTrue();
      assertThat(spied.await(2).status()).isEqualTo(Status.FOREIGN_KEY);
      assertThat(spied.endpoint.dump()).contains("waits for the peer to post a matching receive");
    }
  }
}
