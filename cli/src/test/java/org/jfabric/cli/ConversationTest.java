package org.jfabric.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import org.jfabric.api.EndpointOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A client that stalls for so long that its server asks whether it lives. */
@Timeout(60)
class ConversationTest {
  private final Conversation server = new Conversation("tcp", EndpointOptions.defaults());
  private final Conversation client =
      new Conversation(
          "tcp", EndpointOptions.defaults().with(EndpointOptions.AUTOMATIC_PROGRESS, false));
  private CompletableFuture<String> heard;

  @BeforeEach
  void stall() throws InterruptedException {
    heard =
        CompletableFuture.supplyAsync(
            () -> {
              server.awaitGreeting(() -> {});
              server.tell("ready");
              return server.hear();
            });
    client.greet(server.endpoint.address());
    assertThat(client.hear()).isEqualTo("ready");
    Thread.sleep(1000);
  }

  @AfterEach
  void close() {
    client.close();
    server.close();
  }

  @Test
  void itsLastNoteIsHeardAlthoughTheQuestionGetsNoAnswer() {
    client.tell("end");
    client.close();
    assertThat(heard.join()).isEqualTo("end");
  }

  @Test
  void itsLeavingWithoutOneIsReported() {
    client.close();
    assertThatThrownBy(heard::join).hasCauseInstanceOf(Conversation.PeerLost.class);
  }
}
