package org.jfabric.conformance.run;

import java.util.function.Consumer;

/** Where a side of a rule can run. */
public interface Host {
  /** A JVM that runs {@link Worker}. */
  interface Jvm {
    void send(Note note);

    /** Sends STOP, CONT or KILL, and returns when that has been done. */
    void signal(String name);
  }

  /** Starts a worker. The listener hears its notes, its output and its end, on another thread. */
  Jvm start(Consumer<Note> listener);
}
