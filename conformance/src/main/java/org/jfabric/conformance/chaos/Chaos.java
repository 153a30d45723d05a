package org.jfabric.conformance.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.base.Splitter;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.Gson;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.jfabric.conformance.stage.Programs;
import org.jfabric.conformance.stage.Side;

/**
 * Starts the members, and kills, pauses and restarts them as its seed says. The first is never
 * killed, so that its growth shows. The seed fixes the choices, not the timing.
 */
public final class Chaos implements AutoCloseable {
  static final int SEATS = 4;

  /** Short of the release and abort timeouts, so that no link between living members may end. */
  private static final int LONGEST_PAUSE_MILLIS = 1500;

  /** With a fixed heap, private memory moves only with the JIT and with native libraries. */
  private static final List<String> FLAGS =
      List.of(
          "-Xms64m",
          "-Xmx64m",
          "-XX:+AlwaysPreTouch",
          "-XX:+UseSerialGC",
          "-XX:MaxDirectMemorySize=256m");

  /** With fewer, the first touch of the links' memory would count as growth. */
  private static final int WARM_OPERATIONS = 500;

  private static final long PRIVATE_SLACK_BYTES = 96 << 20;
  private static final long HEAP_SLACK_MIB = 24;

  /** One process. {@code area} is where it writes on the others' boards. */
  private final class Launch {
    final int number = launches++;
    final int area;
    final Process process;
    final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
    final Queue<String> output = new ConcurrentLinkedQueue<>();
    String address = "";
    volatile boolean doomed;

    Launch(int area) throws IOException {
      this.area = area;
      List<String> command =
          Programs.java(FLAGS, System.getProperty("java.class.path"), Member.class);
      command.addAll(
          Stream.of(
                  side.provider().name(),
                  side.host(),
                  side.slowdown(),
                  random.nextLong(),
                  number,
                  area)
              .map(Object::toString)
              .toList());
      process = new ProcessBuilder(command).redirectErrorStream(true).start();
      all.put(number, this);
      side.start(this::listen);
    }

    void awaitAddress() {
      // It starts beside three busy members, which can take longer than a rule's patience.
      side.idleUntil(() -> !answers.isEmpty(), side.millis(60_000, 60_000));
      address = answer();
    }

    private void listen() {
      process.inputReader(UTF_8).lines().forEach(this::hear);
      int status = process.onExit().join().exitValue();
      assertTrue(
          doomed,
          () ->
              "With seed "
                  + seed
                  + ", member "
                  + number
                  + " ended with status "
                  + status
                  + ":\n"
                  + String.join("\n", output));
      answers.add(
          status == 0 ? "" : "It ended with status " + status + ":\n" + String.join("\n", output));
    }

    private void hear(String line) {
      if (line.startsWith(Member.ANSWER)) {
        answers.add(line.substring(Member.ANSWER.length()));
      } else if (line.startsWith(Member.LOST)) {
        int lost =
            Integer.parseInt(
                Splitter.on(' ').splitToList(line.substring(Member.LOST.length())).get(0));
        assertTrue(
            requireNonNull(all.get(lost)).doomed,
            () -> "With seed " + seed + ", member " + number + " lost a living member: " + line);
      } else if (output.add(line) && output.size() > 30) {
        output.remove();
      }
    }

    String answer() {
      String answer = Uninterruptibles.takeUninterruptibly(answers);
      side.pulse();
      return answer;
    }

    void order(String line) throws IOException {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    }
  }

  private final Side side;
  private final long seed;
  private final Random random;
  private final List<Launch> seats = new ArrayList<>();
  private final Map<Integer, Launch> all = new ConcurrentHashMap<>();
  private int launches;
  private int pauses;

  public Chaos(Side side, long seed) {
    this.side = side;
    this.seed = seed;
    random = new Random(seed);
  }

  public void run(Duration time) throws IOException {
    List<Launch> founders = new ArrayList<>();
    for (int seat = 0; seat < SEATS; seat++) {
      founders.add(new Launch(seat));
    }
    for (Launch founder : founders) {
      seats.add(introduced(founder));
    }
    Member.Report before = disturbFor(time.dividedBy(4));
    for (int more = 0; more < 3 && before.succeeded() < WARM_OPERATIONS / side.slowdown(); more++) {
      before = disturbFor(time.dividedBy(4));
    }
    Member.Report after = disturbFor(time.multipliedBy(3).dividedBy(4));
    String summary =
        "Seed "
            + seed
            + ": "
            + (launches - SEATS)
            + " kills and "
            + pauses
            + " pauses. The first member after a quarter: "
            + before
            + ". At the end: "
            + after
            + ".";
    assertTrue(after.succeeded() > before.succeeded(), summary);
    assertTrue(after.aborted() > 0, "Nothing was aborted. " + summary);
    assertTrue(
        after.usage().isWithin(before.usage(), HEAP_SLACK_MIB)
            && after.usage().privateBytes() <= before.usage().privateBytes() + PRIVATE_SLACK_BYTES,
        "Something grew. " + summary);
    seats.forEach(member -> member.doomed = true);
    for (Launch member : seats) {
      member.order(Member.CLOSE);
      assertEquals("", member.answer());
    }
    side.remark(summary);
  }

  /** Ends with all members at rest, which they reach only when nothing is stuck. */
  private Member.Report disturbFor(Duration time) throws IOException {
    orderAll(Member.WORK);
    long end = System.nanoTime() + time.toNanos();
    do {
      side.idle(side.millis(1, 1).multipliedBy(random.nextInt(800)));
      disturb();
    } while (System.nanoTime() - end < 0);
    orderAll(Member.REST);
    return seats.stream()
        .map(member -> new Gson().fromJson(member.answer(), Member.Report.class))
        .toList()
        .get(0);
  }

  /** Pauses one member, kills one, or kills one while another or it itself is paused. */
  private void disturb() throws IOException {
    int kind = random.nextInt(3);
    Launch paused = kind == 0 ? null : seats.get(random.nextInt(SEATS));
    int victim = kind == 1 ? -1 : 1 + random.nextInt(SEATS - 1);
    if (paused != null) {
      pauses++;
      Programs.signal(paused.process, "STOP");
    }
    if (victim >= 0) {
      seats.get(victim).doomed = true;
      Programs.signal(seats.get(victim).process, "KILL");
    }
    if (paused != null) {
      side.idle(Duration.ofMillis(random.nextInt(LONGEST_PAUSE_MILLIS)));
      Programs.signal(paused.process, "CONT");
    }
    if (victim >= 0) {
      // Another area than its forerunner's, whose last write may still be on its way.
      seats.set(victim, introduced(new Launch((seats.get(victim).area + SEATS) % (2 * SEATS))));
      seats.get(victim).order(Member.WORK);
    }
  }

  private Launch introduced(Launch newcomer) throws IOException {
    newcomer.awaitAddress();
    for (Launch other : seats) {
      if (!other.doomed) {
        other.order(newcomer.number + " " + newcomer.address);
        newcomer.order(other.number + " " + other.address);
      }
    }
    return newcomer;
  }

  private void orderAll(String line) throws IOException {
    for (Launch member : seats) {
      member.order(line);
    }
  }

  @Override
  public void close() throws IOException {
    all.values().forEach(member -> member.doomed = true);
    for (Launch member : all.values()) {
      Programs.signal(member.process, "KILL");
    }
  }
}
