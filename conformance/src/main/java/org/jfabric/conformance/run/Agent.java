package org.jfabric.conformance.run;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jfabric.api.Address;
import org.jfabric.api.EndpointOptions;

/** Runs one worker at a time for a supervisor on another host. */
public final class Agent {
  private Agent() {}

  public static String serve(
      EndpointOptions listening, String classpath, Consumer<Address> onListening) {
    Host.Jvm worker = null;
    AtomicLong generation = new AtomicLong();
    try (Line line = new Line(listening)) {
      onListening.accept(line.address());
      try {
        for (Note note = line.receive(); ; note = line.receive()) {
          switch (note.type()) {
            case END -> {
              return note.text();
            }
            case START -> {
              long started = retire(generation);
              String bound = listening.get(EndpointOptions.HOST);
              line.send(note);
              worker =
                  new ThisHost(
                          classpath, bound.matches("0\\.0\\.0\\.0|::") ? note.text() : bound, null)
                      .start(
                          heard -> {
                            synchronized (generation) {
                              if (generation.get() == started) {
                                line.send(heard);
                              }
                            }
                          });
            }
            case SEND_SIGNAL -> {
              if (worker != null) {
                worker.signal(note.text());
              }
              line.send(note);
            }
            default -> requireNonNull(worker).send(note);
          }
        }
      } finally {
        retire(generation);
        if (worker != null) {
          worker.signal("KILL");
        }
      }
    }
  }

  /** Silences the workers so far, and returns the next one's generation. */
  private static long retire(AtomicLong generation) {
    synchronized (generation) {
      return generation.incrementAndGet();
    }
  }
}
