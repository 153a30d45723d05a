package org.jfabric;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jfabric.api.Domain;
import org.jfabric.api.FabricException;
import org.jfabric.api.Hints;
import org.jfabric.api.Info;
import org.jfabric.engine.Discovery;
import org.jfabric.engine.EngineDomain;
import org.jfabric.engine.Misspellings;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.format.Setting;
import org.jfabric.spi.Provider;

/**
 * Finds providers and opens domains. Any thread may call it. Providers come from {@link
 * java.util.ServiceLoader}, through JFabric's own class loader, those of the calling code, and the
 * calling thread's context class loader.
 */
public final class Fabric {
  private Fabric() {}

  /** Returns every provider, the best first and the unusable ones, with their reasons, last. */
  public static List<Info> providers() {
    Misspellings.report(List.of());
    return Discovery.find(name -> true).stream().map(Discovery.Found::info).toList();
  }

  /** Returns the usable providers that satisfy the hints, the best first. */
  public static List<Info> getInfo(Hints hints) {
    return providers().stream().filter(hints::matches).toList();
  }

  /**
   * Opens a domain whose endpoints take the best provider for each peer: shared memory where the
   * two can share it, and otherwise the network of the highest rank that reaches it. Its name is
   * "auto". The system property {@code jfabric.providers} or the variable {@code JFABRIC_PROVIDERS}
   * can name the providers to choose from.
   *
   * @throws FabricException if no provider is usable
   */
  public static Domain open() {
    return open(
        Setting.find("providers")
            .map(Fabric::named)
            .filter(chosen -> !chosen.isEmpty())
            .orElseGet(Discovery::unprobed));
  }

  private static List<Provider> named(Setting names) {
    Map<String, Provider> all = Maps.uniqueIndex(Discovery.unprobed(), Discovery::nameOf);
    return Splitter.on(CharMatcher.whitespace().or(CharMatcher.is(',')))
        .omitEmptyStrings()
        .splitToStream(names.text().toLowerCase(Locale.ROOT))
        .distinct()
        .filter(name -> !name.equals(Carrier.AUTO))
        .map(
            name ->
                Optional.ofNullable(all.get(name))
                    .orElseThrow(
                        () ->
                            new IllegalArgumentException(
                                names.origin() + " is wrong. " + unknown(name).getMessage())))
        .toList();
  }

  /** As {@link #open()}, choosing among these providers alone. */
  public static Domain open(List<Provider> providers) {
    List<Carrier> carriers = Discovery.carriers(providers);
    if (carriers.stream().noneMatch(carrier -> carrier.flaw().isEmpty())) {
      throw new FabricException(
          carriers.stream()
              .map(carrier -> carrier.name() + " is not usable: " + carrier.flaw() + ". ")
              .collect(
                  Collectors.joining(
                      "",
                      "There is no provider. ",
                      "Add org.jfabric:provider-tcp to the class path.")));
    }
    return new EngineDomain(carriers, Discovery.describe(carriers));
  }

  /** Opens a domain of a provider that discovery returned. */
  public static Domain open(Info info) {
    return open(info.name());
  }

  /**
   * Opens a domain of the provider of that name, in any case; "auto" is {@link #open()}.
   *
   * @throws IllegalArgumentException if there is no such provider
   * @throws FabricException if it is not usable here
   */
  public static Domain open(String name) {
    return name.strip().equalsIgnoreCase(Carrier.AUTO) ? open() : open(find(name));
  }

  /** Opens a domain of a provider that the caller made, such as one wrapped around another. */
  public static Domain open(Provider provider) {
    return open(Discovery.probe(provider));
  }

  /**
   * Returns the provider of that name, to wrap or to test. Throws as {@link #open(String)} does.
   */
  public static Provider provider(String name) {
    return usable(find(name));
  }

  private static Discovery.Found find(String name) {
    Predicate<String> wanted = name.strip()::equalsIgnoreCase;
    return Discovery.find(wanted).stream()
        .filter(found -> wanted.test(found.info().name()))
        .findFirst()
        .orElseThrow(() -> unknown(name));
  }

  private static IllegalArgumentException unknown(String name) {
    List<String> names =
        providers().stream()
            .map(info -> info.available() ? info.name() : info.name() + " (not usable)")
            .toList();
    return new IllegalArgumentException(
        "There is no provider \""
            + name
            + "\". "
            + (names.isEmpty() ? "Add" : "Choose one of " + String.join(", ", names) + ", or add")
            + " its jar, which must list it in META-INF/services/"
            + Provider.class.getName()
            + ", to the class path.");
  }

  private static Domain open(Discovery.Found found) {
    return new EngineDomain(
        List.of(new Carrier(found.info().name(), usable(found), () -> "")), found.info());
  }

  private static Provider usable(Discovery.Found found) {
    Provider provider = found.provider();
    if (provider == null) {
      throw new FabricException(found.info().name() + " is not usable: " + found.info().reason());
    }
    return provider;
  }
}
