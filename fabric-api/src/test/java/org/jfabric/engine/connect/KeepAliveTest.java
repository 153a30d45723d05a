package org.jfabric.engine.connect;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeepAliveTest {
  @ParameterizedTest
  @ValueSource(longs = {4, 5, 30, 180, 3600, 1_000_000})
  void theKernelGivesUpShortlyBeforeTheTimeout(long seconds) throws IOException {
    try (SocketChannel socket = SocketChannel.open()) {
      KeepAlive.within(Duration.ofSeconds(seconds)).applyTo(socket);
      long total =
          socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE)
              + (long) socket.getOption(ExtendedSocketOptions.TCP_KEEPINTERVAL)
                  * socket.getOption(ExtendedSocketOptions.TCP_KEEPCOUNT);
      assertThat(total).isBetween(seconds * 3 / 4, seconds * 9 / 10);
    }
  }
}
