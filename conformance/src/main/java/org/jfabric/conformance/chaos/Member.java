package org.jfabric.conformance.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jfabric.Fabric;
import org.jfabric.api.Access;
import org.jfabric.api.Address;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Domain;
import org.jfabric.api.Endpoint;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.Option;
import org.jfabric.conformance.stage.Usage;

/**
 * One process of the chaos. It takes orders on standard input, where any other line introduces a
 * partner, and ends with an exception as soon as anything is wrong.
 */
public final class Member {
  static final String WORK = "work";
  static final String REST = "rest";
  static final String CLOSE = "close";
  static final String ANSWER = "answer: ";
  static final String LOST = "lost: ";

  private static final int MOST_LAUNCHES = 1 << 16;

  record Report(long succeeded, long failed, long aborted, int boards, Usage usage) {
    @Override
    public String toString() {
      return succeeded
          + " operations succeeded and "
          + failed
          + " failed, "
          + aborted
          + " of those by an abort, "
          + boards
          + " regions lent; "
          + usage;
    }
  }

  final Random random;
  final int number;
  final int area;
  final Domain domain;
  final Endpoint endpoint;
  final Ledger ledger;
  private final int slowdown;
  private final Boards boards;
  private final MemoryRegion counters;
  private final List<Partner> partners = new ArrayList<>();
  private final Queue<String> orders = new ConcurrentLinkedQueue<>();
  private boolean working;
  private boolean owesReport;
  private long nextBoardAt = System.nanoTime();

  private Member(String[] args) {
    slowdown = Integer.parseInt(args[2]);
    random = new Random(Long.parseLong(args[3]));
    number = Integer.parseInt(args[4]);
    area = Integer.parseInt(args[5]);
    domain = Fabric.open(args[0]);
    CompletionQueue queue = domain.openCompletionQueue();
    EndpointOptions options = EndpointOptions.defaults().with(EndpointOptions.HOST, args[1]);
    for (Option<Duration> limit :
        List.of(
            EndpointOptions.RELEASE_TIMEOUT,
            EndpointOptions.HANDSHAKE_TIMEOUT,
            EndpointOptions.CONNECT_TIMEOUT)) {
      options = options.with(limit, limit.defaultValue().multipliedBy(slowdown));
    }
    // An abort can wait for a device, and the device for a member that is paused.
    options =
        options.with(EndpointOptions.ABORT_TIMEOUT, Duration.ofSeconds(10).multipliedBy(slowdown));
    endpoint = domain.openEndpoint(queue, options);
    ledger = new Ledger(queue, Duration.ofMinutes(slowdown));
    boards = new Boards(domain);
    counters = domain.allocate((long) MOST_LAUNCHES * Long.BYTES, Access.REMOTE_ATOMIC);
  }

  public static void main(String[] args) {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, problem) -> {
          System.out.print(Throwables.getStackTraceAsString(problem));
          Runtime.getRuntime().halt(1);
        });
    Member member = new Member(args);
    Thread listener = new Thread(member::listen);
    listener.setDaemon(true);
    listener.start();
    System.out.println(ANSWER + member.endpoint.address());
    member.run();
  }

  private void listen() {
    new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(orders::add);
    Runtime.getRuntime().halt(0);
  }

  private void run() {
    for (String order = orders.poll(); !CLOSE.equals(order); order = orders.poll()) {
      if (order != null) {
        obey(order);
      }
      step();
    }
    domain.close();
    ledger.checkAllHaveCompleted();
    boards.checkAllAreUntouched();
  }

  private void obey(String order) {
    if (order.equals(WORK) || order.equals(REST)) {
      working = order.equals(WORK);
      owesReport = !working;
    } else {
      List<String> words = Splitter.on(' ').splitToList(order);
      partners.add(new Partner(this, Integer.parseInt(words.get(0)), Address.parse(words.get(1))));
    }
  }

  private void step() {
    if (working && System.nanoTime() - nextBoardAt > 0) {
      boards.replace();
      nextBoardAt =
          System.nanoTime() + TimeUnit.MILLISECONDS.toNanos((long) random.nextInt(400) * slowdown);
    }
    for (Partner partner : partners) {
      partner.step(working, boards, counters);
    }
    if (working && random.nextInt(3) == 0) {
      ledger.abortOne(random, endpoint);
    }
    partners.removeIf(Partner::removeIfFinished);
    ledger.read(Duration.ofMillis(random.nextInt(3)), endpoint);
    if (random.nextInt(200) == 0) {
      LockSupport.parkNanos(random.nextInt(10_000_000)); // The progress thread's turn.
    }
    if (owesReport
        && partners.size() == Chaos.SEATS - 1
        && partners.stream().allMatch(Partner::isAtRest)) {
      owesReport = false;
      System.out.println(
          ANSWER
              + new Gson()
                  .toJson(
                      new Report(
                          ledger.succeeded,
                          ledger.failed,
                          ledger.aborted(),
                          boards.generation(),
                          Usage.now())));
    }
  }
}
