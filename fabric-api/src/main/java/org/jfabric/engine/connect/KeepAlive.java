package org.jfabric.engine.connect;

import java.io.IOException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Map;

/**
 * The kernel's probes of an idle connection, in seconds. They follow each other closely, so that
 * only a host that answers none for nearly the whole timeout counts as gone.
 */
record KeepAlive(int idle, int interval, int count) {
  /** Far less than a NAT keeps an idle flow. */
  private static final int LONGEST_IDLE = 30;

  // Linux takes no more.
  private static final int MOST_PROBES = 127;
  private static final int LONGEST_INTERVAL = Short.MAX_VALUE;

  static KeepAlive within(Duration timeout) {
    // The kernel's timers run up to a tenth late.
    long seconds = Math.min(timeout.toSeconds(), MOST_PROBES * LONGEST_INTERVAL) * 9 / 10;
    long idle = Math.min(Math.max(1, seconds / 5), LONGEST_IDLE);
    long interval = (seconds - idle + MOST_PROBES - 1) / MOST_PROBES;
    return new KeepAlive((int) idle, (int) interval, (int) ((seconds - idle) / interval));
  }

  /** Sets those of the options that this system has. */
  void applyTo(SocketChannel socket) throws IOException {
    Map<String, Integer> values =
        Map.of("TCP_KEEPIDLE", idle, "TCP_KEEPINTERVAL", interval, "TCP_KEEPCOUNT", count);
    socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
    for (SocketOption<?> option : socket.supportedOptions()) {
      Integer value = values.get(option.name());
      if (value != null) {
        set(socket, option, value);
      }
    }
  }

  private static <T> void set(SocketChannel socket, SocketOption<T> option, Integer value)
      throws IOException {
    socket.setOption(option, option.type().cast(value));
  }
}
