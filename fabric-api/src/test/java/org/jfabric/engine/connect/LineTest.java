package org.jfabric.engine.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jfabric.Pipes;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Status;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the two ends of a control connection learn why their link ended. */
@Timeout(60)
class LineTest {
  private static final EndpointOptions OPTIONS =
      EndpointOptions.defaults().with(EndpointOptions.SECRET, "line");

  private record Loss(String cause, boolean toldByPeer) {}

  /** An endpoint with nothing above its bootstrap. */
  private static final class End
      implements Switchboard, Switchboard.Attachment, Switchboard.Caller {
    private final ControlLoop loop = new ControlLoop();
    private final Listener listener = Listener.bind("pipes", OPTIONS);
    private final Bootstrap bootstrap =
        new Bootstrap(
            loop,
            listener,
            OPTIONS,
            Secret.find(OPTIONS),
            List.of(new Carrier("pipes", new Pipes(), () -> "")),
            this);
    private final CompletableFuture<Line> line = new CompletableFuture<>();
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final CompletableFuture<Loss> loss = new CompletableFuture<>();
    private volatile Runnable onAttach = () -> {};

    End() throws IOException {
      bootstrap.listen();
    }

    /** Stops the control thread among its tasks, until the result is run. */
    Runnable pause() {
      CompletableFuture<Void> paused = new CompletableFuture<>();
      CompletableFuture<Void> resumed = new CompletableFuture<>();
      loop.execute(
          () -> {
            paused.complete(null);
            resumed.join();
          });
      paused.join();
      return () -> resumed.complete(null);
    }

    @Override
    public @Nullable String refusal(Identity remote) {
      return null;
    }

    @Override
    public boolean isLinked(Identity remote) {
      return false;
    }

    @Override
    public Attachment open(
        Identity remote, Carrier carrier, boolean dialer, @Nullable SocketChannel socket) {
      return this;
    }

    @Override
    public byte[] name() {
      return new byte[0];
    }

    @Override
    public void connect(byte[] name) {}

    @Override
    public void tryOut(Runnable onArrival, Consumer<String> onFailure) {
      onFailure.accept("one provider needs no trial");
    }

    @Override
    public void attach(Line attached) {
      line.complete(attached);
      onAttach.run();
    }

    @Override
    public void start() {
      started.complete(null);
    }

    @Override
    public void lost(String cause, boolean toldByPeer) {
      loss.complete(new Loss(cause, toldByPeer));
    }

    @Override
    public boolean onAnswer(Identity remote) {
      return true;
    }

    @Override
    public void onFailure(Status status, String message) {
      started.completeExceptionally(new AssertionError(message));
    }
  }

  private final End dialer = new End();
  private final End acceptor = new End();

  LineTest() throws IOException {}

  @AfterEach
  void close() {
    for (End end : List.of(dialer, acceptor)) {
      end.bootstrap.close();
      end.loop.stop();
    }
  }

  private void dial() {
    var unused =
        dialer.bootstrap.dial(
            acceptor.listener.address(), Hosts.resolve(acceptor.listener.address()), dialer);
  }

  private void link() throws Exception {
    dial();
    dialer.started.get();
    acceptor.started.get();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void thePeerHearsAShortPrintableCause(boolean fromDialer) throws Exception {
    link();
    End teller = fromDialer ? dialer : acceptor;
    teller.line.get().explain("a\u001b\nb" + "é".repeat(100_000));
    teller.line.get().hangUp();
    assertThat((fromDialer ? acceptor : dialer).loss.get())
        .isEqualTo(new Loss("a  b" + "é".repeat(493) + "...", true));
    assertThat(teller.loss.get().toldByPeer()).isFalse();
  }

  @Test
  void aHangUpAloneTellsNothing() throws Exception {
    link();
    dialer.line.get().hangUp();
    assertThat(dialer.loss.get()).isEqualTo(new Loss("it was closed", false));
    assertThat(acceptor.loss.get()).isEqualTo(new Loss("it closed the connection", false));
  }

  @Test
  void explanationsThatCrossBothArrive() throws Exception {
    link();
    Runnable resume = acceptor.pause();
    dialer.line.get().explain("the dialer's");
    dialer.pause().run(); // It has been written, so the acceptor reads it before its next task.
    acceptor.line.get().explain("the acceptor's");
    resume.run();
    assertThat(acceptor.loss.get()).isEqualTo(new Loss("the dialer's", true));
    assertThat(dialer.loss.get()).isEqualTo(new Loss("the acceptor's", true));
  }

  /** The dialer's READY resets the closed connection, so that its own explanation cannot leave. */
  @Test
  void aCauseIsHeardFromAnAcceptorThatWentBeforeReady() throws Exception {
    acceptor.onAttach =
        () -> {
          acceptor.line.join().explain("the acceptor's");
          acceptor.bootstrap.close();
        };
    dialer.onAttach =
        () -> {
          acceptor.bootstrap.awaitClosed();
          dialer.line.join().explain("the dialer's");
        };
    dial();
    assertThat(dialer.loss.get()).isEqualTo(new Loss("the acceptor's", true));
    assertThat(acceptor.started).isNotDone();
  }

  @Test
  void anAcceptorHearsACauseInPlaceOfReady() throws Exception {
    dialer.onAttach =
        () -> {
          try {
            ((Handshake) dialer.line.join())
                .channel()
                .send(ControlChannel.Type.ENDED, "early".getBytes(UTF_8));
          } catch (IOException e) {
            throw new AssertionError(e);
          }
        };
    dial();
    assertThat(acceptor.loss.get()).isEqualTo(new Loss("early", true));
    assertThat(acceptor.started).isNotDone();
  }
}
