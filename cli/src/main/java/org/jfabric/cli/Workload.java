package org.jfabric.cli;

/** What the server does during a run. */
enum Workload {
  /** Checks each message, and answers with one of its own. */
  CHECKED,
  /** Answers each message. */
  ECHO,
  /** Answers each window of messages with one byte. */
  SINK,
  /** Nothing: the client accesses its memory. */
  TARGET;

  void serve(Conversation talk, Buffers buffers, long size, long count) {
    if (this == CHECKED) {
      CheckedPingPong.answer(talk, buffers, size, count);
    } else if (this == ECHO) {
      for (long i = 0; i < count; i++) {
        echo(talk, buffers, size);
      }
    } else if (this == SINK) {
      for (long left = count; left > 0; left -= Conversation.WINDOW) {
        sink(talk, buffers, size, (int) Math.min(left, Conversation.WINDOW));
      }
    }
    talk.drain();
  }

  private static void echo(Conversation talk, Buffers buffers, long size) {
    talk.receive(buffers.in(), size);
    talk.drain();
    talk.send(buffers.out(), size);
  }

  private static void sink(Conversation talk, Buffers buffers, long size, int window) {
    for (int i = 0; i < window; i++) {
      talk.receive(buffers.in(), size);
    }
    talk.drain();
    talk.send(buffers.out(), 1);
  }
}
