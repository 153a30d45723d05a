package org.jfabric.conformance.stage;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.jfabric.conformance.fault.ForwardingProvider;
import org.jfabric.spi.Link;
import org.jfabric.spi.LinkContext;
import org.jfabric.spi.Provider;
import org.jfabric.spi.Transport;

/**
 * A provider whose links' packets can be dropped without a word. Only for a rule that has network
 * namespaces of its own. Each side drops what comes in.
 */
public final class Firewall extends ForwardingProvider {
  private static final String CHAIN =
      "add table ip wall; add chain ip wall in { type filter hook input priority 0; };";

  private final List<String> sockets = new CopyOnWriteArrayList<>();

  public Firewall(Provider inner) {
    super(inner);
  }

  @Override
  protected Link openLink(Transport transport, LinkContext context) throws IOException {
    if (usesSocket()) {
      sockets.add(
          context.socket().socket().getPort() + " . " + context.socket().socket().getLocalPort());
    }
    return transport.openLink(context);
  }

  /** Drops everything for a time, which the kernel keeps. */
  public void cutFor(Duration time) throws IOException {
    nft(
        "add set ip wall cut { type inet_proto; flags timeout; };"
            + " add element ip wall cut { tcp timeout %dms };".formatted(time.toMillis())
            + " add rule ip wall in meta l4proto @cut drop");
  }

  /** Drops all but the control connections to the endpoints with these ports. */
  public void dropData(List<Integer> ports) throws IOException {
    filter(ports, "drop", "accept");
  }

  /** Drops the control connections to the endpoints with these ports. */
  public void dropControl(List<Integer> ports) throws IOException {
    filter(ports, "accept", "drop");
  }

  /** A link's socket leads to an endpoint's port too, so it is picked out first. */
  private void filter(List<Integer> ports, String data, String control) throws IOException {
    String listed = ports.stream().map(String::valueOf).collect(Collectors.joining(", "));
    nft(
        sockets.stream()
                .map(pair -> "add rule ip wall in tcp sport . tcp dport { " + pair + " } " + data)
                .collect(Collectors.joining("; ", "", "; "))
            + "add rule ip wall in tcp sport { %s } %s;".formatted(listed, control)
            + "add rule ip wall in tcp dport { %s } %s;".formatted(listed, control)
            + "add rule ip wall in "
            + data);
  }

  private static void nft(String commands) throws IOException {
    Programs.shell("nft '" + CHAIN + commands + "'");
  }
}
