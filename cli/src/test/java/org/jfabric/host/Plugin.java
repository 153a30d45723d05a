package org.jfabric.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jfabric.Fabric;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.Info;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Peer;
import org.jfabric.async.AsyncEndpoint;
import org.jfabric.job.Job;
import org.jfabric.job.Reduction;

/** An application that runs inside a host. It uses nothing but JFabric and the JDK. */
public final class Plugin {
  private static final InheritableThreadLocal<Object> STATE = new InheritableThreadLocal<>();

  private Plugin() {}

  /** Each argument is a use. */
  public static void main(String[] uses) throws Exception {
    STATE.set(new Plugin());
    try {
      for (String use : uses) {
        switch (use) {
          case "discovery" -> discover();
          case "futures" -> exchangeWithFutures();
          case "failure" -> missAPeer();
          case "job" -> joinJob();
          case "native" -> useNativeProviders();
          default -> exchangeOver(use);
        }
      }
    } finally {
      STATE.remove();
    }
  }

  /** For a host that shares one domain among its plugins. */
  public static AutoCloseable openDomain() {
    return Fabric.open();
  }

  /** Is the first to use the host's domain, and so starts its threads. */
  public static void borrow(AutoCloseable domain) throws InterruptedException {
    STATE.set(new Plugin());
    try {
      exchange((Domain) domain);
    } finally {
      STATE.remove();
    }
  }

  private static void discover() {
    Supplier<List<Info>> providers = Fabric::providers;
    checkFound(providers.get());
    checkFound(CompletableFuture.supplyAsync(providers).join());
    Thread thread = Thread.currentThread();
    ClassLoader own = thread.getContextClassLoader();
    for (ClassLoader other : new ClassLoader[] {null, ClassLoader.getPlatformClassLoader()}) {
      thread.setContextClassLoader(other);
      checkFound(providers.get());
    }
    thread.setContextClassLoader(own);
  }

  private static void checkFound(List<Info> found) {
    List<String> names = found.stream().map(Info::name).toList();
    check(names.equals(List.of("tcp", "shm")), names);
  }

  /** A probe runs much of a provider, also where it then finds no device. */
  private static void useNativeProviders() throws InterruptedException {
    for (String name : List.of("ucx", "verbs")) {
      Info info =
          Fabric.providers().stream()
              .filter(each -> each.name().equals(name))
              .findFirst()
              .orElseThrow();
      check(!info.reason().matches("(?s).*(its probe threw|NoSuch|NoClassDef).*"), info.reason());
      if (info.available()) {
        exchangeOver(name);
      }
    }
  }

  private static void exchangeOver(String provider) throws InterruptedException {
    try (Domain domain = Fabric.open(provider)) {
      exchange(domain);
    }
  }

  private static void exchange(Domain domain) throws InterruptedException {
    int bytes = 1 << 20;
    try (CompletionQueue queue = domain.openCompletionQueue();
        MemoryRegion region = domain.allocate(2L * bytes);
        Endpoint sender = domain.openEndpoint(queue);
        Endpoint receiver = domain.openEndpoint(queue)) {
      region.putLong(0, 42);
      receiver.receive(Peer.ANY, region, bytes, bytes, 1).orThrow();
      sender.send(sender.addressVector().insert(receiver.address()), region, 0, bytes, 2).orThrow();
      Completions done = new Completions(2);
      for (int due = 2; due > 0; due -= done.size()) {
        check(queue.read(done, Duration.ofSeconds(60)) > 0, "No completion came.");
        done.throwIfAnyFailed();
      }
      check(region.getLong(bytes) == 42, receiver.dump());
    }
  }

  private static void missAPeer() throws InterruptedException {
    try (Domain domain = Fabric.open();
        CompletionQueue queue = domain.openCompletionQueue();
        MemoryRegion region = domain.allocate(8);
        Endpoint stranger =
            domain.openEndpoint(
                queue, EndpointOptions.defaults().with(EndpointOptions.SECRET, "another secret"));
        Endpoint endpoint = domain.openEndpoint(queue)) {
      endpoint.send(endpoint.addressVector().insert(stranger.address()), region, 0, 8, 1).orThrow();
      Completions done = new Completions(1);
      check(queue.read(done, Duration.ofSeconds(60)) == 1 && done.hasErrors(), endpoint.dump());
    }
  }

  private static void exchangeWithFutures() throws InterruptedException {
    try (AsyncEndpoint sender = AsyncEndpoint.open();
        AsyncEndpoint receiver = AsyncEndpoint.open()) {
      CompletableFuture<String> text =
          receiver
              .receive()
              .orTimeout(1, TimeUnit.MINUTES)
              .thenApply(message -> new String(message.bytes(), UTF_8));
      sender.send(sender.peer(receiver.address().toString()), "hello".getBytes(UTF_8)).await();
      check(text.join().equals("hello"), text);
    }
  }

  private static void joinJob() {
    try (Job job = Job.join()) {
      check(job.allreduce(1L, Reduction.SUM) == job.size(), job);
    }
  }

  private static void check(boolean holds, Object what) {
    if (!holds) {
      throw new AssertionError(what);
    }
  }
}
