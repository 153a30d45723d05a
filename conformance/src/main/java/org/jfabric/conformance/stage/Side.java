package org.jfabric.conformance.stage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jfabric.Fabric;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.RemoteKey;
import org.jfabric.spi.Provider;

/**
 * One side of a running rule: it opens nodes, and talks to the other side apart from the provider.
 * Waits have no deadline of their own; a rule without a {@link #pulse} is ended as hung.
 */
public final class Side {
  /** The way to the supervisor. */
  public interface Backstage {
    void tell(String text);

    String hear();

    /** Returns whether {@link #hear} would return at once. */
    boolean canHear();

    void signalOther(String name);

    void pulse();
  }

  /** Long enough for something that should not happen to have happened. */
  public static final Duration A_WHILE = Duration.ofMillis(100);

  private final Backstage backstage;
  private final Provider provider;
  private final String host;
  private final boolean near;
  private final Figures figures;
  private final List<Node> nodes = new CopyOnWriteArrayList<>();
  private String remark = "";

  public Side(Backstage backstage, Provider provider, String host, boolean near, Figures figures) {
    this.backstage = backstage;
    this.provider = provider;
    this.host = host;
    this.near = near;
    this.figures = figures;
  }

  public Provider provider() {
    return provider;
  }

  public String host() {
    return host;
  }

  public int slowdown() {
    return figures.slowdown();
  }

  /** Sets what a rule that passes has to tell. */
  public void remark(String text) {
    remark = text;
  }

  public String remark() {
    return remark;
  }

  public boolean isNear() {
    return near;
  }

  /** Returns the short figure, or the full one if that was asked for. */
  public int figure(int shortOne, int fullOne) {
    return figures.full() ? fullOne : shortOne;
  }

  /** Returns how often to repeat something: a {@link #figure}, scaled to this machine. */
  public int count(int shortOne, int fullOne) {
    return Math.max(1, figure(shortOne, fullOne) / figures.slowdown());
  }

  /** Returns a time limit: a {@link #figure}, scaled to this machine. */
  public Duration millis(int shortOne, int fullOne) {
    return Duration.ofMillis((long) figure(shortOne, fullOne) * figures.slowdown());
  }

  /** Returns the time after which a check that knows what is missing should say so. */
  public Duration deadline() {
    return figures.patience().dividedBy(2);
  }

  /** Returns the options that rules start from. */
  public EndpointOptions options() {
    return EndpointOptions.defaults()
        .with(EndpointOptions.HOST, host)
        .with(EndpointOptions.LINGER, millis(500, 5000))
        .with(EndpointOptions.RELEASE_TIMEOUT, millis(5000, 5000))
        .with(EndpointOptions.ABORT_TIMEOUT, millis(10_000, 10_000))
        .with(EndpointOptions.HANDSHAKE_TIMEOUT, millis(10_000, 10_000))
        .with(EndpointOptions.CONNECT_TIMEOUT, millis(30_000, 30_000));
  }

  public EndpointOptions manual() {
    return options().with(EndpointOptions.AUTOMATIC_PROGRESS, false);
  }

  /** Opens a node with no peer, which is closed and checked when the rule ends. */
  public Node open(Provider through, EndpointOptions options) {
    Node node = new Node(this, Fabric.open(through), options);
    nodes.add(node);
    return node;
  }

  public Node open(EndpointOptions options) {
    return open(provider, options);
  }

  public Node open() {
    return open(options());
  }

  /**
   * Opens a node whose peer is the node that the other side opens now. Nothing is connected yet.
   */
  public Node join(Provider through, EndpointOptions options) {
    Node node = open(through, options);
    tell(node.endpoint.address());
    node.aimAt(Address.parse(hear()));
    return node;
  }

  public Node join(EndpointOptions options) {
    return join(provider, options);
  }

  @CanIgnoreReturnValue
  public Node join() {
    return join(options());
  }

  /** As {@link #join}, and returns when each side has the other's greeting. */
  public Node link(EndpointOptions options) {
    Node node = join(options);
    node.greet();
    settle();
    return node;
  }

  @CanIgnoreReturnValue
  public Node link() {
    return link(options());
  }

  public void tell(Object value) {
    backstage.tell(value.toString());
  }

  @CanIgnoreReturnValue
  public String hear() {
    return backstage.hear();
  }

  /** Returns whether {@link #hear} would return at once. */
  public boolean canHear() {
    return backstage.canHear();
  }

  public long hearNumber() {
    return Long.parseLong(hear());
  }

  public RemoteKey hearKey() {
    return RemoteKey.parse(hear());
  }

  /**
   * As {@link #meet}, but nodes with manual progress are polled until the other side has come too.
   * Both sides call it, and neither returns while the other polls.
   */
  public void settle() {
    tell("settled");
    pollUntil(backstage::canHear);
    expect("settled");
    meet();
  }

  /** Polls the nodes with manual progress, since even a completed send may not have left. */
  public void pollUntil(BooleanSupplier isOver) {
    List<Node> manual = nodes.stream().filter(node -> node.isManual).toList();
    while (!manual.isEmpty() && !isOver.getAsBoolean()) {
      manual.forEach(node -> node.read(Duration.ofMillis(1)));
    }
  }

  /** Returns when both sides have come here. */
  public void meet() {
    tell("here");
    expect("here");
  }

  private void expect(String word) {
    assertEquals(word, hear(), "The two sides of the rule are out of step");
  }

  public void stopOther() {
    backstage.signalOther("STOP");
  }

  public void resumeOther() {
    backstage.signalOther("CONT");
  }

  public void killOther() {
    backstage.signalOther("KILL");
  }

  /** Notes headway. Any thread may call it. */
  public void pulse() {
    backstage.pulse();
  }

  /** Lets time pass without a call into JFabric. */
  public void idle(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
      pulse();
      LockSupport.parkNanos(Math.min(left, A_WHILE.toNanos()));
    }
  }

  /** Waits for a condition that nothing announces, or fails with the complaint. */
  public void until(BooleanSupplier condition, Supplier<String> complaint) {
    assertTrue(idleUntil(condition, deadline()), complaint);
  }

  /** Idles until the condition holds or the time is up, and returns whether it holds. */
  @CanIgnoreReturnValue
  public boolean idleUntil(BooleanSupplier condition, Duration time) {
    long end = System.nanoTime() + time.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - end >= 0) {
        return false;
      }
      idle(Duration.ofMillis(1));
    }
    return true;
  }

  /** Runs a task on a new thread. Its failure fails the rule at once. */
  @CanIgnoreReturnValue
  public Thread start(Runnable task) {
    Thread thread = new Thread(task, "rule");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Runs a task on several threads, giving each its index, and waits for them. */
  public void inParallel(int threads, IntConsumer task) {
    IntStream.range(0, threads)
        .mapToObj(index -> start(() -> task.accept(index)))
        .toList()
        .forEach(Uninterruptibles::joinUninterruptibly);
  }

  /** Closes the nodes, and checks that each accepted operation completed once. */
  public void tidy() {
    nodes.forEach(Node::close);
  }

  void forget(Node node) {
    nodes.remove(node);
  }

  public String describe() {
    return nodes.stream().map(Node::describe).collect(Collectors.joining());
  }
}
