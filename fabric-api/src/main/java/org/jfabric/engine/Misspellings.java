package org.jfabric.engine;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Option;
import org.jfabric.engine.log.Log;
import org.jfabric.format.Setting;
import org.jfabric.spi.Provider;

/** Reports the variables and system properties that look like JFabric's and mean nothing to it. */
public final class Misspellings {
  /** What is read besides the options. */
  private static final List<String> OTHER_VARIABLES =
      List.of("providers", "secret-file", "rank", "size", "job", "root", "join-timeout");

  /** All but the first are the command's and the kit's. */
  private static final List<String> OTHER_PROPERTIES =
      List.of(
          "providers",
          "command",
          "require",
          "requireRoot",
          "rule",
          "full",
          "chaos.seconds",
          "chaos.seed",
          "fuzz.seconds",
          "fuzz.seed");

  private static final Set<String> REPORTED = ConcurrentHashMap.newKeySet();

  private Misspellings() {}

  /** Logs each one once. Providers are looked for only if a name could be one of their options. */
  public static void report(List<Provider> inUse) {
    List<String> names = new ArrayList<>();
    for (String property : System.getProperties().stringPropertyNames()) {
      if (property.regionMatches(true, 0, Setting.PROPERTIES, 0, Setting.PROPERTIES.length())) {
        names.add(property);
      } else if (property.startsWith(Setting.VARIABLES) && REPORTED.add("-D".concat(property))) {
        Log.write(
            Level.WARNING,
            "The system property "
                + property
                + " has a variable's name, and is ignored. Set it in the environment, or write it"
                + " like jfabric.eager-bytes.");
      }
    }
    for (Map.Entry<String, String> variable : System.getenv().entrySet()) {
      if (variable.getKey().regionMatches(true, 0, Setting.VARIABLES, 0, Setting.VARIABLES.length())
          && !Setting.isOfKubernetes(variable.getKey(), variable.getValue())) {
        names.add(variable.getKey());
      }
    }
    names.removeAll(known(List.of()));
    names.removeAll(REPORTED);
    if (!names.isEmpty()) {
      List<String> known =
          known(ImmutableList.copyOf(Iterables.concat(inUse, Discovery.unprobed())));
      names.stream()
          .filter(name -> REPORTED.add(name) && !known.contains(name))
          .forEach(
              name ->
                  Log.write(
                      Level.WARNING,
                      name
                          + " is set, but means nothing to JFabric and its providers here. Perhaps "
                          + Collections.min(
                              known, Comparator.comparingInt(other -> distance(name, other)))
                          + " was meant."));
    }
  }

  private static List<String> known(List<Provider> providers) {
    List<Option<?>> options = new ArrayList<>(EndpointOptions.common());
    for (Provider provider : providers) {
      try {
        options.addAll(provider.options());
      } catch (RuntimeException | LinkageError e) {
        // Discovery reports a broken provider.
      }
    }
    List<String> known = new ArrayList<>();
    for (Option<?> option : options) {
      known.add(Setting.PROPERTIES.concat(option.name()));
      known.add(Setting.variable(option.name()));
    }
    for (String name : OTHER_VARIABLES) {
      known.add(Setting.variable(name));
    }
    for (String name : OTHER_PROPERTIES) {
      known.add(Setting.PROPERTIES.concat(name));
    }
    return known;
  }

  /**
   * Levenshtein's, in which case does not count, and leaving letters out costs less than wrong
   * ones.
   */
  private static int distance(String typed, String known) {
    int[] row = IntStream.rangeClosed(0, known.length()).toArray();
    for (char letter : Ascii.toLowerCase(typed).toCharArray()) {
      int diagonal = row[0];
      row[0] += 3;
      for (int i = 1; i < row.length; i++) {
        int replaced = diagonal + (letter == Ascii.toLowerCase(known.charAt(i - 1)) ? 0 : 3);
        diagonal = row[i];
        row[i] = Math.min(replaced, Math.min(row[i] + 3, row[i - 1] + 1));
      }
    }
    return row[known.length()];
  }
}
