package org.jfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Domain;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.FabricException;
import org.jfabric.api.Status;
import org.jfabric.spi.Provider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** How the engine takes whatever a provider throws. */
@Timeout(60)
class ProviderFailureTest {
  private final SpiedEndpoint spied = new SpiedEndpoint();

  ProviderFailureTest() throws IOException {}

  @AfterEach
  void close() {
    spied.close();
  }

  static Stream<Throwable> faults() {
    return Stream.of(
        new IOException("the cable is gone"),
        new IllegalStateException("the cable is gone"),
        new UnsatisfiedLinkError("the cable is gone"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFailedClaimFailsThatPeerAlone(Throwable fault) throws IOException {
    doThrow(fault).when(spied.links.get(0)).claim(anyInt());
    firstPeerFailsAlone("the cable is gone");
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFailedCommitFailsThatPeerAlone(Throwable fault) throws IOException {
    doThrow(fault).when(spied.links.get(0)).commit();
    firstPeerFailsAlone("the cable is gone");
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFailedFlushFailsThatPeerAlone(Throwable fault) throws IOException {
    doThrow(fault).when(spied.links.get(0)).flush();
    firstPeerFailsAlone("the cable is gone");
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFailedPollFailsThatPeerAlone(Throwable fault) throws IOException {
    doThrow(fault).when(spied.links.get(0)).poll();
    firstPeerFailsAlone("the cable is gone");
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFailedArmFailsThatPeerAlone(Throwable fault) throws IOException {
    doThrow(fault).when(spied.links.get(0)).arm();
    firstPeerFailsAlone("the cable is gone");
  }

  @Test
  void aClaimWithTooLittleRoomIsNotWrittenTo() throws IOException {
    doReturn(ByteBuffer.allocate(4)).when(spied.links.get(0)).claim(anyInt());
    firstPeerFailsAlone("less room");
  }

  @Test
  void aFailureReportedFromTheTransportFailsThatPeerAlone() throws IOException {
    doAnswer(
            call -> {
              spied.links.get(0).context.onFailure(new IOException("retries exceeded"));
              return false;
            })
        .when(spied.transport)
        .poll();
    firstPeerFailsAlone("retries exceeded");
  }

  @Test
  void aLinkThatCannotBeClosedStillEndsItsOperations() throws IOException {
    doThrow(new IOException("the cable is gone")).when(spied.links.get(0)).poll();
    doThrow(new IllegalStateException("stuck")).when(spied.links.get(0)).close();
    firstPeerFailsAlone("the cable is gone");
  }

  private void firstPeerFailsAlone(String cause) throws IOException {
    assertThat(spied.endpoint.receive(spied.first, spied.region, 0, 8, 1).accepted()).isTrue();
    assertThat(spied.endpoint.send(spied.first, spied.region, 0, 1 << 16, 2).accepted()).isTrue();
    for (long context = 1; context <= 2; context++) {
      SpiedEndpoint.Outcome outcome = spied.await(context);
      assertThat(outcome.status()).isEqualTo(Status.PEER_FAILED);
      assertThat(outcome.message()).contains(cause, spied.first.toString());
    }
    assertThat(spied.roundTrip(spied.second).status()).isEqualTo(Status.OK);
    spied.region.close();
    assertThat(spied.region.released()).isDone();
    spied.close();
    verify(spied.links.get(0), times(1)).close();
    verify(spied.transport, times(1)).close();
  }

  @Test
  void aShortSendThatTheLinkDropsIsAnErrorAndNoSuccess() throws IOException {
    doThrow(new IOException("the cable is gone")).when(spied.links.get(0)).commit();
    assertThat(spied.endpoint.send(spied.first, spied.region, 0, 8, 1).accepted()).isTrue();
    assertThat(spied.await(1).status()).isEqualTo(Status.PEER_FAILED);
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFailedTransportFailsEveryPeerAndLaterOnesToo(Throwable fault) throws IOException {
    doThrow(fault).when(spied.transport).poll();
    assertThat(spied.endpoint.receive(spied.first, spied.region, 0, 8, 1).accepted()).isTrue();
    assertThat(spied.await(1).message()).contains("the cable is gone");
    assertThat(spied.roundTrip(spied.second).status()).isEqualTo(Status.PEER_FAILED);
    assertThat(spied.roundTrip(spied.unlinked()).message()).contains("the cable is gone");
  }

  @Test
  void aLinkThatCannotBeOpenedMakesThePeerUnreachable() throws IOException {
    doThrow(new IOException("no queue pair is left")).when(spied.transport).openLink(any());
    SpiedEndpoint.Outcome outcome = spied.roundTrip(spied.unlinked());
    assertThat(outcome.status()).isEqualTo(Status.UNREACHABLE);
    assertThat(outcome.message()).contains("no queue pair is left");
    assertThat(spied.roundTrip(spied.first).status()).isEqualTo(Status.OK);
  }

  @Test
  void aLinkThatCannotConnectIsClosed() throws IOException {
    spied.onNewLink =
        link -> {
          try {
            doThrow(new IOException("the other version")).when(link).connect(any());
          } catch (IOException e) {
            throw new AssertionError(e);
          }
          return link;
        };
    assertThat(spied.roundTrip(spied.unlinked()).message()).contains("the other version");
    verify(spied.links.get(2), times(1)).close();
  }

  @Test
  void aTransportThatCannotBeOpenedFreesThePort() throws IOException {
    int port = spied.endpoint.address().port();
    spied.endpoint.close();
    Provider provider = spy(new Pipes());
    doThrow(new IOException("no device is up")).doCallRealMethod().when(provider).open(any());
    try (Domain domain = Fabric.open(provider)) {
      CompletionQueue queue = domain.openCompletionQueue();
      EndpointOptions options = Pipes.MANUAL.with(EndpointOptions.PORT, port);
      assertThatThrownBy(() -> domain.openEndpoint(queue, options))
          .isInstanceOf(FabricException.class)
          .hasMessageContaining("no device is up");
      assertThat(domain.openEndpoint(queue, options).address().port()).isEqualTo(port);
    }
  }

  @Test
  void aFailedProbeGivesItsReason() throws IOException {
    Provider provider = spy(new Pipes());
    doThrow(new IOException("libpipe was not found. Install it")).when(provider).probe();
    assertThatThrownBy(() -> Fabric.open(provider))
        .isInstanceOf(FabricException.class)
        .hasMessage("pipes is not usable: libpipe was not found. Install it.");
  }
}
