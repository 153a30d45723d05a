package org.jfabric.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jfabric.api.Capability;
import org.jfabric.api.Info;
import org.jfabric.api.Option;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.log.Log;
import org.jfabric.spi.Provider;
import org.jspecify.annotations.Nullable;

/** Finds and probes providers. One that is broken is reported, and does not hide the others. */
public final class Discovery {
  /** A provider with what is known of it; there is no provider if it could not be loaded. */
  public record Found(Info info, int rank, @Nullable Provider provider) {}

  private static final Pattern NAME = Pattern.compile("[a-z][a-z0-9-]{0,31}");

  /** An unreadable plugin can make the loader throw without moving on. */
  private static final int MAX_LOAD_FAILURES = 64;

  private static final Set<Capability> OF_THE_ENGINE =
      EnumSet.complementOf(
          EnumSet.of(Capability.REMOTE_HOSTS, Capability.BULK, Capability.ONE_SIDED));

  /** With hidden frames, so that a method reference such as {@code Fabric::open} has a caller. */
  private static final StackWalker STACK =
      StackWalker.getInstance(
          Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_HIDDEN_FRAMES));

  private Discovery() {}

  /** Returns every provider whose name the test picks, and those without one; the best first. */
  public static List<Found> find(Predicate<String> wanted) {
    List<Found> found = new ArrayList<>();
    load(found).stream()
        .filter(provider -> wanted.test(nameOf(provider)))
        .map(Discovery::probe)
        .forEach(found::add);
    found.sort(
        Comparator.comparing((Found one) -> !one.info.available())
            .thenComparing(Found::rank, Comparator.reverseOrder()));
    return found;
  }

  /** Returns the providers unprobed, since a probe may load a library. */
  public static List<Provider> unprobed() {
    return load(new ArrayList<>());
  }

  /**
   * Returns the providers in the order in which a link tries them: those for this host alone, and
   * then the others, each by rank. One that cannot even describe itself is left out.
   */
  public static List<Carrier> carriers(List<Provider> providers) {
    List<Carrier> carriers = new ArrayList<>();
    for (Provider provider : providers) {
      try {
        if (NAME.matcher(provider.name()).matches()) {
          carriers.add(
              new Carrier(
                  provider.name(),
                  provider,
                  () -> CharMatcher.is('.').trimTrailingFrom(probe(provider).info.reason())));
        }
      } catch (RuntimeException | LinkageError e) {
        Log.write(Level.WARNING, nameOf(provider) + " is broken, and is left out.", e);
      }
    }
    carriers.sort(
        Comparator.comparing(Carrier::reachesOtherHosts)
            .thenComparing(carrier -> rankOf(carrier.provider()), Comparator.reverseOrder()));
    return carriers;
  }

  /** Describes a domain that has several carriers. */
  public static Info describe(List<Carrier> carriers) {
    return new Info(
        Carrier.AUTO,
        true,
        "",
        carriers.stream().anyMatch(Carrier::reachesOtherHosts)
            ? Sets.union(OF_THE_ENGINE, Set.of(Capability.REMOTE_HOSTS))
            : OF_THE_ENGINE,
        carriers.stream().map(Carrier::name).toList(),
        List.of());
  }

  /** Returns the providers, and adds those that cannot be loaded to the list. */
  private static List<Provider> load(List<Found> found) {
    Map<String, Provider> byClass = new LinkedHashMap<>();
    for (ClassLoader loader : loaders()) {
      load(loader, found).forEach(each -> byClass.putIfAbsent(each.getClass().getName(), each));
    }
    Map<String, Provider> named = new LinkedHashMap<>();
    for (Provider provider : byClass.values()) {
      String name = nameOf(provider);
      Provider first = named.putIfAbsent(name, provider);
      if (first != null) {
        found.add(
            unusable(
                provider.getClass().getName(),
                "it repeats the name "
                    + name
                    + ", which "
                    + first.getClass().getName()
                    + " has. Rename one, or take it off the class path",
                List.of()));
      }
    }
    return new ArrayList<>(named.values());
  }

  private static List<Provider> load(ClassLoader from, List<Found> found) {
    List<Provider> providers = new ArrayList<>();
    Iterator<Provider> loader = ServiceLoader.load(Provider.class, from).iterator();
    for (int failures = 0; failures < MAX_LOAD_FAILURES; ) {
      try {
        if (!loader.hasNext()) {
          break;
        }
        providers.add(loader.next());
      } catch (ServiceConfigurationError | LinkageError e) {
        failures++;
        Found broken = unloadable(e);
        // Not by Found.equals: the JDK caches a handle for it, which holds this class loader.
        if (found.stream().map(Found::info).noneMatch(broken.info()::equals)) {
          found.add(broken);
        }
      }
    }
    return providers;
  }

  /**
   * Returns the thread's context class loader and those of the code on its stack, JFabric's own
   * among them. The first alone would not do: a pool's thread has the host's, or none.
   */
  private static List<ClassLoader> loaders() {
    List<ClassLoader> ofCallers =
        STACK.walk(
            frames ->
                frames
                    .map(frame -> frame.getDeclaringClass().getClassLoader())
                    .filter(Objects::nonNull)
                    .toList());
    ClassLoader ofThread =
        requireNonNullElseGet(
            Thread.currentThread().getContextClassLoader(), ClassLoader::getSystemClassLoader);
    return Stream.concat(Stream.of(ofThread), ofCallers.stream())
        .distinct()
        .filter(Discovery::seesThisLibrary)
        .toList();
  }

  /** A host may have a copy of JFabric too, whose providers this one cannot use. */
  private static boolean seesThisLibrary(ClassLoader loader) {
    try {
      return Class.forName(Provider.class.getName(), false, loader) == Provider.class;
    } catch (ClassNotFoundException | RuntimeException | LinkageError e) {
      return false; // The loader of an application that has been stopped may throw.
    }
  }

  private static int rankOf(Provider provider) {
    try {
      return provider.rank();
    } catch (RuntimeException | LinkageError e) {
      return 0;
    }
  }

  public static Found probe(Provider provider) {
    String name = nameOf(provider);
    List<Option<?>> options = List.of();
    try {
      if (!NAME.matcher(provider.name()).matches()) {
        throw new IOException(
            "its name is not a lower-case letter and up to 31 more letters, digits and hyphens."
                + " Tell its author");
      }
      options = List.copyOf(provider.options());
      Set<Capability> capabilities = Sets.union(OF_THE_ENGINE, provider.capabilities());
      return new Found(
          new Info(name, true, "", capabilities, provider.probe(), options),
          provider.rank(),
          provider);
    } catch (IOException e) {
      return unusable(name, Closing.describe(e), options);
    } catch (RuntimeException | LinkageError | AssertionError e) {
      return unusable(
          name,
          "its probe threw " + e + ". Tell its author, or take it off the class path",
          options);
    }
  }

  public static String nameOf(Provider provider) {
    try {
      return requireNonNull(provider.name());
    } catch (RuntimeException | LinkageError e) {
      return provider.getClass().getName();
    }
  }

  /** The loader says which class it meant only in its message. */
  private static Found unloadable(Throwable failure) {
    Matcher className =
        Pattern.compile("Provider ([\\w.$]+) |^(\\w+(?:/[\\w$]+)+) ")
            .matcher(String.valueOf(failure.getMessage()));
    String name =
        !className.find()
            ? "(unknown plugin)"
            : className.group(1) != null
                ? className.group(1)
                : className.group(2).replace('/', '.');
    Throwable root = Throwables.getRootCause(failure);
    return unusable(
        name,
        "it could not be loaded ("
            + root
            + "). Check that its jar is whole, and has what it depends on",
        List.of());
  }

  private static Found unusable(String name, String why, List<Option<?>> options) {
    return new Found(new Info(name, false, why + ".", Set.of(), List.of(), options), 0, null);
  }
}
