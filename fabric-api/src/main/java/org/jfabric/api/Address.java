package org.jfabric.api;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where an endpoint listens. Immutable; its text and serialized forms stay readable in later
 * releases.
 *
 * <pre>
 * tcp://10.0.0.7:40123/5f0c9a1e77b2d403-9c41e2aa    provider://host:port/incarnation-network
 * node7:40123                                       written by hand
 * </pre>
 *
 * <p>The incarnation tells one endpoint from a later one on the same port, and the network tells
 * whose loopback is meant. An address without them reaches whichever endpoint listens there.
 */
public final class Address implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  private static final Pattern TEXT =
      Pattern.compile(
          "(?:([a-z][a-z0-9-]{0,31})://)?([^/\\s]{1,300})(?:/(?:([0-9a-f]{16})-([0-9a-f]{8}))?)?");
  private static final Pattern HOST = Pattern.compile("[a-z0-9_.:%-]+", Pattern.CASE_INSENSITIVE);

  private final transient String provider;
  private final transient String host;
  private final transient int port;
  private final transient long incarnation;
  private final transient int network;

  private Address(String provider, String host, int port, long incarnation, int network) {
    this.provider = provider;
    this.host = host;
    this.port = port;
    this.incarnation = incarnation;
    this.network = network;
  }

  /**
   * Reads an address in any case, ignoring the space around it.
   *
   * @throws IllegalArgumentException if the text is not an address
   */
  public static Address parse(String text) {
    Matcher parts = TEXT.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw malformed(text, "it is cut short or has stray characters");
    }
    HostAndPort place;
    try {
      place = HostAndPort.fromString(parts.group(2)).requireBracketsForIPv6();
    } catch (IllegalArgumentException e) {
      throw malformed(text, "it needs a port from 1 to 65535, and brackets around an IPv6 host");
    }
    if (place.getPortOrDefault(0) == 0) {
      throw malformed(text, "it needs a host, a colon and a port from 1 to 65535");
    }
    String host = place.getHost();
    if (!HOST.matcher(host).matches()
        || (host.contains(":") && !InetAddresses.isInetAddress(host.replaceFirst("%[^:]*$", "")))) {
      throw malformed(text, "it needs a host name or an IP address");
    }
    if (host.equals("0.0.0.0") || host.equals("::")) {
      throw malformed(text, "a wildcard names no host");
    }
    boolean exact = parts.group(3) != null;
    return new Address(
        Strings.nullToEmpty(parts.group(1)),
        host,
        place.getPort(),
        exact ? HexFormat.fromHexDigitsToLong(parts.group(3)) : 0,
        exact ? HexFormat.fromHexDigits(parts.group(4)) : 0);
  }

  private static IllegalArgumentException malformed(String text, String why) {
    return new IllegalArgumentException(
        "\""
            + Ascii.truncate(text.strip(), 100, "...")
            + "\" is not an address: "
            + why
            + ". Write HOST:PORT, or copy the whole text of the endpoint's address.");
  }

  /** Returns the provider's name, or an empty string if the address names none. */
  public String provider() {
    return provider;
  }

  /** Returns the host name or IP address, without brackets. */
  public String host() {
    return host;
  }

  /** Returns the TCP port on which the endpoint takes new peers. */
  public int port() {
    return port;
  }

  /** Returns the endpoint's random identity, or 0 if the address was written by hand. */
  public long incarnation() {
    return incarnation;
  }

  /** Returns a fingerprint of the endpoint's host and network namespace, or 0 if unknown. */
  public int network() {
    return network;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Address that && toString().equals(that.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  /** Returns the text that {@link #parse} reads. */
  @Override
  public String toString() {
    HexFormat hex = HexFormat.of();
    return (provider.isEmpty() ? "" : provider + "://")
        + HostAndPort.fromParts(host, port)
        + (incarnation == 0
            ? ""
            : "/" + hex.toHexDigits(incarnation) + "-" + hex.toHexDigits(network));
  }

  @Serial
  private Object writeReplace() {
    return new Text(toString());
  }

  @Serial
  private void readObject(ObjectInputStream in) throws InvalidObjectException {
    throw new InvalidObjectException("An address is serialized as its text.");
  }

  private record Text(String text) implements Serializable {
    @Serial
    private Object readResolve() {
      return parse(text);
    }
  }
}
