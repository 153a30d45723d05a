package org.jfabric.conformance;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.util.concurrent.MoreExecutors;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jfabric.conformance.rules.Catalog;
import org.jfabric.conformance.run.Host;
import org.jfabric.conformance.run.Supervisor;
import org.jfabric.conformance.run.ThisHost;
import org.jfabric.conformance.run.Venues;
import org.jfabric.conformance.stage.Venue;

/**
 * Runs rules on one provider. The rules' two sides run in JVMs of their own, so a crash or a hang
 * fails one rule and the run goes on. For one thread at a time.
 */
public final class Kit implements AutoCloseable {
  private final Settings settings;
  private final Supervisor supervisor;

  private final boolean onOneHost;
  private final Map<String, CompletableFuture<Result>> ahead = new HashMap<>();

  private Kit(Settings settings, boolean onOneHost, Supervisor supervisor) {
    this.onOneHost = onOneHost;
    this.settings = settings;
    this.supervisor = supervisor;
  }

  /** Returns a kit with both sides on this host, on loopback. */
  public static Kit onThisHost(Settings settings) {
    Host host = new ThisHost(settings.classpath(), "127.0.0.1", UUID.randomUUID().toString());
    return new Kit(
        settings, true, new Supervisor(settings.provider(), settings.figures(), host, host));
  }

  /** Returns a kit whose far side is on another host. */
  public static Kit between(Settings settings, OtherHost other) {
    Host here = new ThisHost(settings.classpath(), other.localAddress(), null);
    return new Kit(
        settings, false, new Supervisor(settings.provider(), settings.figures(), here, other.host));
  }

  /**
   * Returns the ids that the patterns pick, in the contract's order. A pattern is a list of ids and
   * groups, in any case, such as {@code "msg-1, CQ"}. Nothing picks all.
   *
   * @throws IllegalArgumentException if one names no rule
   */
  public static List<String> select(List<String> patterns) {
    List<String> wanted =
        Splitter.on(CharMatcher.anyOf(", "))
            .omitEmptyStrings()
            .splitToList(String.join(",", patterns).toUpperCase(Locale.ROOT));
    for (String one : wanted) {
      checkArgument(
          Catalog.ids().stream().anyMatch(id -> picks(one, id)),
          "There is no rule %s. Give an id from the contract, such as MSG-1, or one of the groups"
              + " %s.",
          one,
          String.join(
              " ",
              Catalog.ids().stream()
                  .map(id -> id.substring(0, id.indexOf('-')))
                  .distinct()
                  .toList()));
    }
    return Catalog.ids().stream()
        .filter(id -> wanted.isEmpty() || wanted.stream().anyMatch(one -> picks(one, id)))
        .toList();
  }

  private static boolean picks(String pattern, String id) {
    return id.equals(pattern) || id.startsWith(pattern + "-");
  }

  /** Returns what a rule says, in a few words. */
  public static String title(String id) {
    return Catalog.title(id);
  }

  /** Returns the providers that the system property {@code jfabric.require} lists. */
  public static List<String> required() {
    return Splitter.on(',')
        .trimResults()
        .omitEmptyStrings()
        .splitToList(System.getProperty("jfabric.require", "").toLowerCase(Locale.ROOT));
  }

  static boolean isRequired(String provider) {
    return required().contains(provider.strip().toLowerCase(Locale.ROOT));
  }

  /**
   * Starts those of the rules that mostly wait, on JVMs of their own, for {@link #run} to collect.
   * Between two hosts it does nothing.
   */
  public void startAhead(List<String> ids) {
    Executor threads = task -> new Thread(task, "jfabric-kit").start();
    // On a slow machine, that many JVMs would starve each other while they start.
    Executor runner =
        settings.slowdown() > 1 ? MoreExecutors.newSequentialExecutor(threads) : threads;
    for (String id : ids) {
      if (onOneHost && Catalog.waits(id)) {
        ahead.put(
            id,
            CompletableFuture.supplyAsync(
                () -> {
                  try (Kit own = onThisHost(settings)) {
                    return own.run(id);
                  }
                },
                runner));
      }
    }
  }

  /** Runs one rule. */
  public Result run(String id) {
    CompletableFuture<Result> started = ahead.remove(id);
    if (started != null) {
      return started.join();
    }
    String title = title(id);
    long start = System.nanoTime();
    Supervisor.Verdict verdict;
    Result.Outcome outcome;
    try {
      verdict = runAtItsVenue(id);
      outcome =
          verdict.failed()
              ? Result.Outcome.FAILED
              : verdict.reason().isEmpty() ? Result.Outcome.PASSED : Result.Outcome.UNDECLARED;
    } catch (IOException noVenue) {
      verdict = new Supervisor.Verdict(true, String.valueOf(noVenue.getMessage()), "");
      outcome =
          Boolean.getBoolean("jfabric.requireRoot")
              ? Result.Outcome.FAILED
              : Result.Outcome.SKIPPED;
    }
    return new Result(
        settings.provider(),
        id,
        title,
        outcome,
        verdict.reason(),
        verdict.details(),
        Math.round((System.nanoTime() - start) / 1e6) / 1e3);
  }

  private Supervisor.Verdict runAtItsVenue(String id) throws IOException {
    if (Catalog.venue(id) == Venue.ANYWHERE) {
      return supervisor.run(id);
    }
    try (Venues hosts = new Venues(Catalog.venue(id), settings.classpath());
        Supervisor own =
            new Supervisor(settings.provider(), settings.figures(), hosts.near, hosts.far)) {
      return own.run(id);
    }
  }

  /** Ends the two JVMs. */
  @Override
  public void close() {
    supervisor.close();
  }
}
