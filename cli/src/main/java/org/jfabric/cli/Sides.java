package org.jfabric.cli;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import org.jfabric.api.EndpointOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Whether this process is one side of two on different hosts, and which. */
final class Sides {
  @CommandLine.Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description =
          "Serves one client, which decides what is run. HOST may be an interface or 0.0.0.0.")
  @Nullable String listen;

  @CommandLine.Option(
      names = "--connect",
      paramLabel = "HOST:PORT",
      description = "Runs against a side that listens there.")
  @Nullable String connect;

  boolean isLocal() {
    checkArgument(
        listen == null || connect == null,
        "--listen and --connect exclude each other. Give one on each host.");
    return listen == null && connect == null;
  }

  EndpointOptions listenOptions() {
    String text = requireNonNull(listen).strip().replaceFirst("^[A-Za-z][A-Za-z0-9-]*://", "");
    HostAndPort place;
    try {
      place = HostAndPort.fromString(text);
      checkArgument(place.hasPort() && !place.getHost().isEmpty());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "\""
              + listen
              + "\" is not a place to listen. Write HOST:PORT with a port up to 65535, such as"
              + " 0.0.0.0:7000.",
          e);
    }
    return EndpointOptions.defaults().listenOn(place.getHost(), place.getPort());
  }
}
