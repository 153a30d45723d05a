package org.jfabric.ucx;

import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** How UCX is configured. A variable that the user has set stands, except for the devices. */
final class UcxSettings {
  private static final String SHARED_MEMORY = "(MM|SM|POSIX|SYSV|XPMEM)_";
  private static final String TCP = "TCP_";
  private static final String RDMA = "(IB|(RC|UD|DC)(_VERBS|_MLX5)?)_";

  /** A default, and the pattern of the variables with which a user sets the same thing. */
  private record Default(String key, String value, String variables) {
    static Default of(String key, String value, String prefixes) {
      return new Default(
          key, value, "UCX_(" + prefixes + ")?" + key.replaceFirst("^(MM|TCP|IB)_", ""));
    }
  }

  private static final List<Default> DEFAULTS =
      List.of(
          // Without it, asking to hear of errors silently turns shared memory off.
          Default.of("MM_ERROR_HANDLING", "y", SHARED_MEMORY),
          // Few large segments: a quarter of the memory for each worker, and faster copies.
          Default.of("MM_SEG_SIZE", "24640", SHARED_MEMORY),
          Default.of("MM_FIFO_SIZE", "32", SHARED_MEMORY),
          Default.of("MM_RX_BUFS_GROW", "40", SHARED_MEMORY),
          // A worker has one peer, and its receive buffers are locked memory.
          Default.of("IB_RX_QUEUE_LEN", "256", RDMA),
          Default.of("IB_RX_BUFS_GROW", "288", RDMA),
          Default.of("IB_TX_BUFS_GROW", "64", RDMA),
          Default.of("TCP_TX_SEG_SIZE", "64k", TCP),
          // Else an unreachable peer holds up the control thread, or a poll.
          Default.of("TCP_CONN_NB", "y", TCP),
          // The engine judges liveness, and does not take a paused peer for dead.
          Default.of("KEEPALIVE_INTERVAL", "inf", ""),
          // Else a late message names a request that has ended by its address.
          Default.of("PROTO_INDIRECT_ID", "on", ""));

  /** The engine has made its own rendezvous, so another only pays where it saves a copy. */
  private static final Default WITHOUT_RDMA = Default.of("RNDV_THRESH", "inf", "");

  private final Map<String, String> environment;

  UcxSettings(Map<String, String> environment) {
    this.environment = environment;
  }

  /** Returns what to pass to UCX, which reads the environment by itself. */
  Map<String, String> overrides(NetDevices devices) {
    Map<String, String> settings = new HashMap<>();
    Stream.concat(DEFAULTS.stream(), devices.hasRdma() ? Stream.empty() : Stream.of(WITHOUT_RDMA))
        .filter(
            setting ->
                environment.keySet().stream().noneMatch(name -> name.matches(setting.variables)))
        .forEach(
            setting -> {
              settings.put(setting.key, setting.value);
              // Older releases know tcp's settings only without the prefix.
              settings.put(setting.key.replaceFirst("^TCP_", ""), setting.value);
            });
    if (!devices.names().isEmpty()) {
      settings.put("NET_DEVICES", String.join(",", devices.names()));
    }
    return settings;
  }

  String askedDevices() {
    return environment.getOrDefault("UCX_NET_DEVICES", "");
  }

  /** Returns the user's sizes of buffers. UCX overruns those of a peer whose sizes differ. */
  String bufferSizes() {
    return variables("UCX_.*(SEG|FIFO|FIFO_ELEM)_SIZE");
  }

  @Override
  public String toString() {
    return variables("UCX_.*");
  }

  private String variables(String pattern) {
    return new TreeMap<>(Maps.filterKeys(environment, name -> name.matches(pattern))).toString();
  }
}
