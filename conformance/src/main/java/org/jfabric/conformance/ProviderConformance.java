package org.jfabric.conformance;

import java.util.List;
import java.util.stream.Stream;
import org.jfabric.Fabric;
import org.jfabric.api.FabricException;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs every rule of the contract on one provider, as JUnit 5 tests. Its tests run on one thread,
 * one after another.
 *
 * <pre>{@code
 * class MyConformanceTest extends ProviderConformance {
 *   MyConformanceTest() { super("mine"); }
 * }
 * }</pre>
 *
 * <p>The rules run in two further JVMs with this one's class path, where the provider must be
 * listed in {@code META-INF/services}. System properties: {@code jfabric.rule} picks rules or
 * groups, {@code jfabric.full=true} uses the full figures, and {@code jfabric.require} lists the
 * providers that fail, instead of being skipped with the reason, when they are not usable.
 */
public abstract class ProviderConformance {
  private final String provider;

  /** Names the provider to test. */
  protected ProviderConformance(String provider) {
    this.provider = provider;
  }

  /** Returns a test for each rule. */
  @TestFactory
  public final Stream<DynamicTest> rules() {
    assumeUsable(provider);
    List<String> ids = Kit.select(List.of(System.getProperty("jfabric.rule", "")));
    Kit kit = Kit.onThisHost(Settings.of(provider).withFull(Boolean.getBoolean("jfabric.full")));
    kit.startAhead(ids);
    return ids.stream()
        .map(id -> DynamicTest.dynamicTest(id + " " + Kit.title(id), () -> check(kit.run(id))))
        .onClose(kit::close);
  }

  /** Skips the calling test, aloud, if the provider is not usable; fails it if it is required. */
  public static void assumeUsable(String provider) {
    try {
      Fabric.provider(provider);
    } catch (FabricException unusable) {
      assumeThat(provider, false, String.valueOf(unusable.getMessage()));
    }
  }

  /** As {@link #assumeUsable}, for anything else that a provider's test needs. */
  public static void assumeThat(String provider, boolean isThere, String whyNot) {
    if (isThere) {
      return;
    }
    if (Kit.isRequired(provider)) {
      throw new FabricException(whyNot);
    }
    System.err.println("Tests of " + provider + " are skipped, because " + whyNot);
    Assumptions.abort(whyNot);
  }

  private static void check(Result result) {
    if (result.outcome() == Result.Outcome.FAILED) {
      throw new AssertionError(
          result.id()
              + " "
              + result.title()
              + ": "
              + result.reason()
              + "\n"
              + result.details()
              + "\nTo repeat it alone, add -Djfabric.rule="
              + result.id());
    }
    if (result.outcome() == Result.Outcome.SKIPPED) {
      System.err.println(result.id() + " is skipped. " + result.reason());
    }
    Assumptions.assumeTrue(result.outcome() == Result.Outcome.PASSED, result.reason());
  }
}
