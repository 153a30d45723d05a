package org.jfabric.api;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CheckReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The settings and limits of an endpoint. Immutable.
 *
 * <pre>{@code
 * EndpointOptions.defaults().listenOn("eth0", 7000).with(EndpointOptions.LINGER, Duration.ZERO)
 * }</pre>
 */
public final class EndpointOptions {
  private static final int MANY = 1 << 24;

  public static final Option<String> HOST =
      Option.ofText("host", "127.0.0.1", "host name, IP address or interface to listen on");
  public static final Option<Integer> PORT =
      Option.ofInt("port", 0, 0, 65535, "TCP port to listen on; 0 takes a free one");
  public static final Option<String> ADVERTISED_HOST =
      Option.ofText(
          "advertised-host", "", "host in the endpoint's address, if not the one listened on");
  public static final Option<Integer> ADVERTISED_PORT =
      Option.ofInt(
          "advertised-port",
          0,
          0,
          65535,
          "port in the endpoint's address, if not the one listened on");
  public static final Option<String> SECRET =
      Option.ofText(
          "secret",
          "",
          "what peers must prove; else JFABRIC_SECRET, JFABRIC_SECRET_FILE or ~/.jfabric/secret");
  public static final Option<Boolean> AUTOMATIC_PROGRESS =
      Option.ofBoolean(
          "automatic-progress",
          true,
          "a thread moves the domain's data when the application does not poll");
  public static final Option<Boolean> GATHER =
      Option.ofBoolean("gather", true, "frames after the first since the last poll leave together");
  public static final Option<Duration> CONNECT_TIMEOUT =
      Option.ofDuration(
          "connect-timeout", Duration.ofSeconds(30), 1, "how long to try to reach a peer");
  public static final Option<Duration> HANDSHAKE_TIMEOUT =
      Option.ofDuration(
          "handshake-timeout",
          Duration.ofSeconds(10),
          1,
          "how long an incoming connection has to become a link");
  public static final Option<Duration> SILENCE_TIMEOUT =
      Option.ofDuration(
          "silence-timeout",
          Duration.ofSeconds(30),
          4000,
          "within which a silent host or a dropped connection is reported; 4 s at least");
  public static final Option<Duration> LINGER =
      Option.ofDuration(
          "linger",
          Duration.ofSeconds(5),
          "how long a close or an exit waits for a peer that takes nothing more");
  public static final Option<Duration> RELEASE_TIMEOUT =
      Option.ofDuration(
          "release-timeout",
          Duration.ofSeconds(5),
          "how long a stalled peer may hold a closed region before it loses its link");
  public static final Option<Duration> ABORT_TIMEOUT =
      Option.ofDuration(
          "abort-timeout",
          Duration.ofSeconds(1),
          "how long an abort waits for a device to let go of its memory before it drops the link");
  public static final Option<Integer> PENDING_OPERATIONS =
      Option.ofInt(
          "pending-operations",
          1024,
          1,
          MANY,
          "sends that may wait to leave, per peer; as many one-sided operations");
  public static final Option<Integer> POSTED_RECEIVES =
      Option.ofInt(
          "posted-receives", 16384, 1, MANY, "receives that may be outstanding, per source");
  public static final Option<Integer> UNREAD_COMPLETIONS =
      Option.ofInt(
          "unread-completions",
          16384,
          1,
          MANY,
          "unread completions of one direction at which its posts are refused");
  public static final Option<Integer> UNMATCHED_MESSAGES =
      Option.ofInt(
          "unmatched-messages",
          16384,
          1,
          MANY,
          "messages that a peer may send ahead of their receives");
  public static final Option<Integer> UNMATCHED_BYTES =
      Option.ofInt(
          "unmatched-bytes",
          4 << 20,
          0,
          1 << 30,
          "payload that a peer may send ahead, not counting messages of up to 256 bytes");
  public static final Option<Integer> UNMATCHED_TOTAL_BYTES =
      Option.ofInt(
          "unmatched-total-bytes",
          (int) Math.min(Runtime.getRuntime().maxMemory() / 4, 1 << 30),
          1 << 16,
          Integer.MAX_VALUE,
          "heap for all peers' unmatched messages; a quarter of it, up to 1 GiB");
  public static final Option<Integer> EAGER_BYTES =
      Option.ofInt(
          "eager-bytes",
          512 << 10,
          256,
          1 << 20,
          "largest message whose payload is sent before it is matched; past 16 KiB, on tcp only");
  public static final Option<Integer> REMOTE_REQUESTS =
      Option.ofInt(
          "remote-requests",
          1024,
          1,
          MANY,
          "one-sided requests of a peer in service; as many of its unread write completions");
  public static final Option<Integer> LEASES =
      Option.ofInt(
          "leases",
          1024,
          0,
          65536,
          "regions that a peer's device may access by itself, on providers that can");
  public static final Option<Integer> PEERS =
      Option.ofInt(
          "peers",
          65536,
          1,
          MANY,
          "peers at once, counting departed ones whose messages are still held");
  public static final Option<Integer> HANDSHAKES =
      Option.ofInt(
          "handshakes", 1024, 1, MANY, "unauthenticated connections at once; the oldest makes way");

  private static final EndpointOptions DEFAULTS = new EndpointOptions(Map.of());

  private final Map<String, Object> values;

  private EndpointOptions(Map<String, Object> values) {
    this.values = values;
  }

  /** Returns options in which nothing is set. */
  public static EndpointOptions defaults() {
    return DEFAULTS;
  }

  /** Returns the options that every provider has. */
  public static List<Option<?>> common() {
    return List.of(
        HOST,
        PORT,
        ADVERTISED_HOST,
        ADVERTISED_PORT,
        SECRET,
        AUTOMATIC_PROGRESS,
        GATHER,
        CONNECT_TIMEOUT,
        HANDSHAKE_TIMEOUT,
        SILENCE_TIMEOUT,
        LINGER,
        RELEASE_TIMEOUT,
        ABORT_TIMEOUT,
        PENDING_OPERATIONS,
        POSTED_RECEIVES,
        UNREAD_COMPLETIONS,
        UNMATCHED_MESSAGES,
        UNMATCHED_BYTES,
        UNMATCHED_TOTAL_BYTES,
        EAGER_BYTES,
        REMOTE_REQUESTS,
        LEASES,
        PEERS,
        HANDSHAKES);
  }

  /**
   * Returns these options with one set.
   *
   * @throws IllegalArgumentException if the value is outside the option's limits
   */
  @CheckReturnValue
  public <T> EndpointOptions with(Option<T> option, T value) {
    return new EndpointOptions(
        ImmutableMap.<String, Object>builder()
            .putAll(values)
            .put(option.name(), option.checked(value))
            .buildKeepingLast());
  }

  /** Returns these options with {@link #HOST} and {@link #PORT} set. */
  @CheckReturnValue
  public EndpointOptions listenOn(String host, int port) {
    return with(HOST, host).with(PORT, port);
  }

  /**
   * Returns the option's value. If none was set here, that of {@code shm.ring-bytes} comes from the
   * system property {@code jfabric.shm.ring-bytes}, the variable {@code JFABRIC_SHM_RING_BYTES} or
   * its default. An endpoint reads its own options and its providers' once, when it is opened.
   *
   * @throws IllegalArgumentException if the property or the variable has no valid value
   */
  public <T> T get(Option<T> option) {
    Object value = values.get(option.name());
    return value == null ? option.fromOutside() : option.checked(value);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EndpointOptions that && values.equals(that.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  /** Returns what is set, without the secret. */
  @Override
  public String toString() {
    Map<String, Object> shown = new TreeMap<>(values);
    shown.replace(SECRET.name(), "(hidden)");
    return shown.toString();
  }
}
