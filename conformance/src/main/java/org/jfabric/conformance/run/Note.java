package org.jfabric.conformance.run;

import com.google.gson.Gson;

/** One line between the supervisor and a worker, or between two hosts. */
public record Note(Type type, String text) {
  /** Tells a note from whatever else a worker or its native code prints. */
  static final String MARK = "@@jfabric-note ";

  private static final Gson GSON = new Gson();

  enum Type {
    /** To a worker: an {@link Assignment}. */
    RUN,
    /** From one side of a rule to the other. */
    TELL,
    /** From a worker: send the other side this signal. Comes back when that is done. */
    SIGNAL,
    /** From a worker: the rule has made headway. */
    PULSE,
    /** From a worker: its part is over, with why the rule does not apply if it does not. */
    FINISHED,
    /** To a worker: close what the rule opened. Comes back when that is done. */
    TIDY,
    FAILED,
    /** To a worker: describe your queues. Comes back with the text. */
    DUMP,
    /** About a worker: it printed this line. */
    OUTPUT,
    /** About a worker: it has ended with this status. */
    EXITED,
    /** Between hosts: start a worker, which is to listen on this host. Comes back as its start. */
    START,
    /** Between hosts: send the worker this signal. Comes back when that is done. */
    SEND_SIGNAL,
    /** Between hosts: the run is over, with this summary. */
    END
  }

  static Note of(Type type) {
    return new Note(type, "");
  }

  static Note decode(String json) {
    return GSON.fromJson(json, Note.class);
  }

  String encode() {
    return GSON.toJson(this);
  }
}
