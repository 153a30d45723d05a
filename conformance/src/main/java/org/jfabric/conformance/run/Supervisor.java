package org.jfabric.conformance.run;

import com.google.gson.Gson;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jfabric.conformance.stage.Figures;
import org.jspecify.annotations.Nullable;

/**
 * Runs a rule on two workers: relays what they tell each other, sends the signals that they ask
 * for, and notices a crash or a hang. Workers are kept from rule to rule until one fails.
 */
public final class Supervisor implements AutoCloseable {
  /** A rule that did not fail has a reason only if it does not apply. */
  public record Verdict(boolean failed, String reason, String details) {}

  /** Ends a rule that shows signs of life for ever. */
  private static final int PATIENCES_PER_RULE = 60;

  private static final Duration START_UP = Duration.ofSeconds(60);
  private static final Duration DUMP_WAIT = Duration.ofSeconds(3);
  private static final int KEPT_OUTPUT_LINES = 30;

  private record Event(Seat from, Note note) {}

  /** One worker, from its start to its end. */
  private final class Seat {
    final String name;
    final Host.Jvm jvm;
    final Deque<String> output = new ArrayDeque<>();
    boolean started;
    boolean killed;
    boolean exited;
    boolean stopped;
    Note.@Nullable Type answered;
    String answer = "";

    Seat(String name, Host host) {
      this.name = name;
      jvm = host.start(note -> events.add(new Event(this, note)));
    }

    boolean isAlive() {
      return !killed && !exited;
    }

    void signal(String signal) {
      stopped = signal.equals("STOP");
      killed |= signal.equals("KILL");
      jvm.signal(signal);
    }
  }

  private final String provider;
  private final Figures figures;
  private final Duration patience;
  private final Host nearHost;
  private final Host farHost;
  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private final List<Seat> seats = new ArrayList<>();

  public Supervisor(String provider, Figures figures, Host nearHost, Host farHost) {
    this.provider = provider;
    this.figures = figures;
    this.patience = figures.patience();
    this.nearHost = nearHost;
    this.farHost = farHost;
  }

  public Verdict run(String rule) {
    seat(0, "near", nearHost);
    seat(1, "far", farHost);
    for (Seat seat : seats) {
      seat.output.clear();
      seat.jvm.send(
          new Note(
              Note.Type.RUN,
              new Gson().toJson(new Assignment(rule, provider, seat == seats.get(0), figures))));
    }
    String failure = await(Note.Type.FINISHED);
    String undeclared = seats.get(0).answer;
    if (failure == null) {
      seats.forEach(seat -> seat.jvm.send(Note.of(Note.Type.TIDY)));
      failure = await(Note.Type.TIDY);
    }
    if (failure == null) {
      return new Verdict(false, undeclared, seats.get(0).isAlive() ? seats.get(0).answer : "");
    }
    String details = describeSeats();
    close();
    return new Verdict(true, failure, details);
  }

  @Override
  public void close() {
    seats.forEach(seat -> seat.signal("KILL"));
    seats.clear();
  }

  private void seat(int index, String name, Host host) {
    if (index == seats.size()) {
      seats.add(new Seat(name, host));
    } else if (!seats.get(index).isAlive()) {
      seats.set(index, new Seat(name, host));
    }
  }

  /** Waits until each living side has sent this note, and returns the failure if there is one. */
  private @Nullable String await(Note.Type wanted) {
    long start = System.nanoTime();
    long lastSign = start;
    while (!allHaveAnswered(wanted)) {
      Duration allowed =
          seats.stream().allMatch(seat -> seat.started)
              ? patience
              : START_UP.multipliedBy(figures.slowdown());
      Event event = next(lastSign + allowed.toNanos());
      if (event == null) {
        return "It hung: neither side made headway for " + allowed.toSeconds() + " s.";
      }
      if (System.nanoTime() - start > PATIENCES_PER_RULE * patience.toNanos()) {
        return "It did not end within " + PATIENCES_PER_RULE * patience.toSeconds() + " s.";
      }
      String failure = handle(event.from, event.note);
      if (failure != null) {
        return failure;
      }
      lastSign = event.note.type() == Note.Type.OUTPUT ? lastSign : System.nanoTime();
    }
    return null;
  }

  private boolean allHaveAnswered(Note.Type wanted) {
    return seats.stream().allMatch(seat -> !seat.isAlive() || seat.answered == wanted);
  }

  private @Nullable Event next(long deadline) {
    try {
      Event event;
      do {
        event = events.poll(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
      } while (event != null && (!seats.contains(event.from) || event.from.killed));
      return event;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The run was interrupted.", e);
    }
  }

  private @Nullable String handle(Seat from, Note note) {
    Seat other = seats.get(1 - seats.indexOf(from));
    switch (note.type()) {
      case TELL -> other.jvm.send(note);
      case SIGNAL -> {
        other.signal(note.text());
        from.jvm.send(note);
      }
      case PULSE -> from.started = true;
      case OUTPUT -> {
        from.output.add(note.text());
        if (from.output.size() > KEPT_OUTPUT_LINES) {
          from.output.remove();
        }
      }
      case FAILED -> {
        return "On the " + from.name + " side: " + note.text();
      }
      case EXITED -> {
        from.exited = true;
        return "The " + from.name + " side's JVM ended with exit status " + note.text() + ".";
      }
      default -> {
        from.answered = note.type();
        from.answer = note.text();
      }
    }
    return null;
  }

  private String describeSeats() {
    for (Seat seat : seats) {
      if (seat.stopped) {
        seat.signal("CONT");
      }
      seat.jvm.send(Note.of(Note.Type.DUMP));
    }
    long deadline = System.nanoTime() + DUMP_WAIT.toNanos();
    while (!allHaveAnswered(Note.Type.DUMP)) {
      Event event = next(deadline);
      if (event == null) {
        break;
      }
      if (EnumSet.of(Note.Type.DUMP, Note.Type.OUTPUT, Note.Type.EXITED)
          .contains(event.note.type())) {
        handle(event.from, event.note);
      }
    }
    return seats.stream().map(Supervisor::describe).collect(Collectors.joining());
  }

  private static String describe(Seat seat) {
    String state =
        seat.answered == Note.Type.DUMP
            ? seat.answer
            : seat.isAlive() ? "It does not answer." : "Its JVM has ended.";
    String output =
        seat.output.isEmpty() ? "" : "It printed:\n" + String.join("\n", seat.output).indent(2);
    return "The " + seat.name + " side:\n" + (state.strip() + "\n" + output).indent(2);
  }
}
