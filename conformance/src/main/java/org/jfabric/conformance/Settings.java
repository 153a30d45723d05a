package org.jfabric.conformance;

import java.io.File;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jfabric.conformance.stage.Figures;

/**
 * How to run the kit. Immutable.
 *
 * @param provider the provider's name
 * @param full whether to use the full counts and pauses, which take minutes
 * @param slowdown for an emulator: divides the counts of repetitions, and multiplies the deadlines
 * @param patience how long a rule may make no headway before it counts as hung
 * @param classpath the class path of the JVMs that run the rules
 */
public record Settings(
    String provider, boolean full, int slowdown, Duration patience, String classpath) {
  /** The patience unless another is set. */
  public static final Duration DEFAULT_PATIENCE = Duration.ofSeconds(20);

  /** Returns the short figures, the default patience and this JVM's class path. */
  public static Settings of(String provider) {
    String classpath =
        Stream.of("java.class.path", "jdk.module.path")
            .map(name -> System.getProperty(name, ""))
            .filter(path -> !path.isEmpty())
            .collect(Collectors.joining(File.pathSeparator));
    return new Settings(provider, false, 1, DEFAULT_PATIENCE, classpath);
  }

  /** Returns these settings with the full figures or the short ones. */
  public Settings withFull(boolean useFull) {
    return new Settings(provider, useFull, slowdown, patience, classpath);
  }

  /** Returns these settings with another patience. */
  public Settings withPatience(Duration other) {
    return new Settings(provider, full, slowdown, other, classpath);
  }

  Figures figures() {
    return new Figures(full, slowdown, patience.toMillis());
  }
}
