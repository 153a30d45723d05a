package org.jfabric.engine;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jfabric.api.Access;
import org.jfabric.api.Backing;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Counter;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.EventQueue;
import org.jfabric.api.FabricException;
import org.jfabric.api.Info;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Option;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.connect.Carrier;
import org.jfabric.engine.connect.Closing;
import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.connect.Listener;
import org.jfabric.engine.connect.Secret;
import org.jfabric.engine.endpoint.DomainParts;
import org.jfabric.engine.endpoint.EngineEndpoint;
import org.jfabric.engine.link.ScratchPool;
import org.jfabric.engine.link.Transports;
import org.jfabric.engine.memory.Regions;
import org.jfabric.engine.op.Outcomes;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.progress.ProgressThread;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.progress.Waits;
import org.jfabric.engine.queue.EngineCounter;
import org.jfabric.engine.queue.EngineEventQueue;
import org.jfabric.engine.queue.EngineQueue;

/** A domain: it opens its children, and closes them in an order that loses nothing. */
public final class EngineDomain implements Domain {
  private final List<Carrier> carriers;
  private final Info info;
  private final DomainLock lock = new DomainLock();
  private final DomainParts parts;
  private final Set<EngineEndpoint> endpoints = new LinkedHashSet<>();
  private final Set<EngineQueue> queues = new HashSet<>();
  private final Set<EngineCounter> counters = new HashSet<>();
  private final Set<EngineEventQueue> eventQueues = new HashSet<>();
  private final ExitHook.Sender exiting =
      new ExitHook.Sender(
          lock, () -> endpoints.stream().flatMap(open -> open.deliverAll().stream()).toList());
  private boolean closed;
  private boolean freed;

  public EngineDomain(List<Carrier> carriers, Info info) {
    this.carriers = carriers;
    this.info = info;
    Misspellings.report(carriers.stream().map(Carrier::provider).toList());
    Reactor reactor = null;
    try {
      reactor = new Reactor(lock);
      Waits waits = new Waits(lock, reactor);
      ControlLoop control = new ControlLoop();
      Regions regions =
          new Regions(
              lock,
              region -> endpoints.forEach(endpoint -> endpoint.reclaim(region)),
              control::execute);
      parts =
          new DomainParts(
              lock,
              reactor,
              waits,
              new ProgressThread(
                  lock,
                  reactor,
                  waits,
                  cause -> endpoints.forEach(endpoint -> endpoint.failLinks(cause))),
              control,
              regions,
              new ScratchPool(reactor.mailbox()));
    } catch (IOException | OutOfMemoryError e) {
      if (reactor != null) {
        Closing.quietly(reactor::close);
      }
      if (e instanceof OutOfMemoryError noThread) {
        throw Closing.noThread(noThread);
      }
      throw new FabricException(
          "A domain cannot be opened: "
              + Closing.describe(e)
              + ". Close other domains, or raise the limit on open files.",
          e);
    }
    ExitHook.remember(exiting);
  }

  @Override
  public Info info() {
    return info;
  }

  @Override
  public CompletionQueue openCompletionQueue() {
    return whileOpen(
        () -> {
          EngineQueue queue =
              new EngineQueue(lock, parts.waits(), this::closeEndpointsOf, queues::remove);
          queues.add(queue);
          return queue;
        });
  }

  @Override
  public EventQueue openEventQueue(int capacity) {
    return whileOpen(
        () -> {
          EngineEventQueue events =
              new EngineEventQueue(lock, parts.waits(), capacity, eventQueues::remove);
          eventQueues.add(events);
          return events;
        });
  }

  @Override
  public Counter openCounter() {
    return whileOpen(
        () -> {
          EngineCounter counter = new EngineCounter(lock, parts.waits(), counters::remove);
          counters.add(counter);
          return counter;
        });
  }

  @Override
  public Endpoint openEndpoint(
      CompletionQueue sends, CompletionQueue receives, EndpointOptions given) {
    EndpointOptions options = resolve(given);
    Secret secret = Secret.find(options);
    Listener listener = Listener.bind(info.name(), options);
    Transports transports =
        new Transports(options, listener.boundAddress(), parts.reactor(), parts.scratch());
    try {
      if (carriers.size() == 1) {
        transports.open(
            carriers.get(0)); // With nothing to fall back on, a failure is best known now.
      }
      return whileOpen(
          () -> {
            Outcomes outcomes =
                new Outcomes(
                    EngineQueue.of(sends, lock),
                    EngineQueue.of(receives, lock),
                    options.get(EndpointOptions.UNREAD_COMPLETIONS));
            EngineEndpoint endpoint =
                EngineEndpoint.open(
                    parts,
                    carriers,
                    listener,
                    transports,
                    secret,
                    options,
                    outcomes,
                    endpoints::remove);
            endpoints.add(endpoint);
            return endpoint;
          });
    } catch (IOException e) {
      listener.close();
      throw new FabricException(e.getMessage() + ".", e);
    } catch (RuntimeException | Error e) {
      listener.close();
      transports.close();
      throw e;
    }
  }

  /**
   * Sets every option to the value that it has now. So a bad setting throws here, and no later
   * change of a system property reaches the endpoint or its providers.
   */
  private EndpointOptions resolve(EndpointOptions given) {
    List<Option<?>> all = new ArrayList<>(EndpointOptions.common());
    carriers.forEach(carrier -> all.addAll(carrier.options()));
    EndpointOptions resolved = given;
    for (Option<?> option : all) {
      resolved = resolve(resolved, option);
    }
    return resolved;
  }

  private static <T> EndpointOptions resolve(EndpointOptions options, Option<T> option) {
    return options.with(option, options.get(option));
  }

  @Override
  public MemoryRegion allocate(long size, Access... rights) {
    return parts.regions().allocate(size, rights);
  }

  @Override
  public MemoryRegion map(
      Path file, FileChannel.MapMode mode, long position, long size, Access... rights) {
    return parts.regions().map(file, mode, position, size, rights);
  }

  @Override
  public MemoryRegion wrap(List<ByteBuffer> buffers, Backing backing, Access... rights) {
    return parts.regions().wrap(buffers, backing, rights);
  }

  /** Synchronized so that a second caller, too, returns only when all is closed. */
  @Override
  public synchronized void close() {
    if (freed) {
      return;
    }
    Heap.require(Heap.CALL_PATIENCE_NANOS);
    lock.lock();
    closed = true;
    lock.unlock();
    try {
      EngineEndpoint.closeAll(snapshot(endpoints));
    } finally {
      closeTheRest(); // If it lacks heap, another call goes on from here.
      ExitHook.forget(exiting);
      freed = true;
    }
  }

  private void closeTheRest() {
    snapshot(queues).forEach(EngineQueue::close);
    snapshot(counters).forEach(EngineCounter::close);
    snapshot(eventQueues).forEach(EngineEventQueue::close);
    parts.progress().stop();
    parts.control().stop();
    lock.run(
        () -> {
          parts.regions().close();
          Closing.quietly(parts.reactor()::close);
        });
  }

  private void closeEndpointsOf(EngineQueue queue) {
    EngineEndpoint.closeAll(
        snapshot(endpoints).stream().filter(endpoint -> endpoint.uses(queue)).toList());
  }

  private <T> List<T> snapshot(Set<T> children) {
    return lock.get(() -> List.copyOf(children));
  }

  private <T> T whileOpen(Supplier<T> action) {
    return lock.get(
        () -> {
          checkState(!closed, "The domain is closed. Open another one.");
          return action.get();
        });
  }

  @Override
  public String toString() {
    return "domain of " + info.name();
  }
}
