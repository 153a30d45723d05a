package org.jfabric.conformance.run;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jfabric.Fabric;
import org.jfabric.conformance.rules.Catalog;
import org.jfabric.conformance.stage.Side;
import org.jspecify.annotations.Nullable;

/** A JVM that runs one side of rule after rule. It ends when its standard input does. */
public final class Worker implements Side.Backstage {
  private static final long PULSE_MILLIS = 200;
  private static final long DUMP_MILLIS = 1000;
  private static final int STACK_LINES = 12;

  private final String host;
  private final Thread ruleThread = Thread.currentThread();
  private final PrintStream out =
      new PrintStream(new FileOutputStream(FileDescriptor.out), false, UTF_8);
  private final BlockingQueue<Note> orders = new LinkedBlockingQueue<>();
  private final BlockingQueue<String> told = new LinkedBlockingQueue<>();
  private final Semaphore signalled = new Semaphore(0);
  private volatile boolean pulsed = true;
  private volatile @Nullable Side side;
  private volatile @Nullable Throwable failure;

  private Worker(String host) {
    this.host = host;
  }

  public static void main(String[] args) {
    Worker worker = new Worker(args[0]);
    Thread.setDefaultUncaughtExceptionHandler((thread, problem) -> worker.fail(problem));
    daemon(worker::listen);
    daemon(worker::reportPulses);
    worker.serve();
  }

  private void serve() {
    while (true) {
      Assignment job =
          new Gson()
              .fromJson(Uninterruptibles.takeUninterruptibly(orders).text(), Assignment.class);
      try {
        Side current =
            new Side(this, Fabric.provider(job.provider()), host, job.near(), job.figures());
        side = current;
        send(new Note(Note.Type.FINISHED, Catalog.script(job.rule()).play(current)));
        current.pollUntil(() -> !orders.isEmpty());
        checkState(Uninterruptibles.takeUninterruptibly(orders).type() == Note.Type.TIDY);
        current.tidy();
        side = null;
        send(new Note(Note.Type.TIDY, current.remark()));
      } catch (Exception | Error e) {
        fail(e);
      }
    }
  }

  private void fail(Throwable problem) {
    failure = problem;
    send(
        new Note(
            Note.Type.FAILED,
            problem instanceof AssertionError
                ? String.valueOf(problem.getMessage())
                : problem.toString()));
  }

  private void listen() {
    try (BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Note note = Note.decode(line);
        switch (note.type()) {
          case TELL -> told.add(note.text());
          case SIGNAL -> signalled.release();
          case DUMP -> send(new Note(Note.Type.DUMP, dump()));
          default -> orders.add(note);
        }
      }
    } catch (IOException e) {
      // The supervisor has gone, as at the end of the input.
    }
    Runtime.getRuntime().halt(0);
  }

  private void reportPulses() {
    while (true) {
      if (pulsed) {
        pulsed = false;
        send(Note.of(Note.Type.PULSE));
      }
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(PULSE_MILLIS));
    }
  }

  /** Asks the endpoints on another thread, since a hung provider holds their lock. */
  private String dump() {
    Throwable problem = failure;
    Side current = side;
    String stack =
        Arrays.stream(problem == null ? ruleThread.getStackTrace() : problem.getStackTrace())
            .map(StackTraceElement::toString)
            .filter(frame -> !frame.contains("java.base") && !frame.contains("org.junit"))
            .limit(STACK_LINES)
            .map(frame -> "  at " + frame + "\n")
            .collect(Collectors.joining());
    String queues =
        current == null
            ? ""
            : CompletableFuture.supplyAsync(current::describe, Worker::daemon)
                .completeOnTimeout(
                    "A call into the provider holds the domain's lock.\n",
                    DUMP_MILLIS,
                    TimeUnit.MILLISECONDS)
                .join();
    return queues + (problem == null ? "It is\n" : "It failed\n") + stack;
  }

  private synchronized void send(Note note) {
    out.print(Note.MARK + note.encode() + "\n");
    out.flush();
  }

  private static void daemon(Runnable task) {
    Thread thread = new Thread(task, "kit");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void tell(String text) {
    send(new Note(Note.Type.TELL, text));
  }

  @Override
  public String hear() {
    return Uninterruptibles.takeUninterruptibly(told);
  }

  @Override
  public boolean canHear() {
    return !told.isEmpty();
  }

  @Override
  public void signalOther(String name) {
    send(new Note(Note.Type.SIGNAL, name));
    signalled.acquireUninterruptibly();
  }

  @Override
  public void pulse() {
    if (!pulsed) {
      pulsed = true;
    }
  }
}
