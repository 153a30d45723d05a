package org.jfabric.cli;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import org.jfabric.api.RemoteKey;

/** The side that does as the client says. Each order is a note, and each is answered when ready. */
final class Server {
  private static final String END = "end ";

  private static final String COMPILING = "compiling";

  private static final String PIN = "pin";

  private Server() {}

  /** Pins the two sides to different cores of their host, and returns whether both are pinned. */
  static boolean pinBoth(Conversation talk) {
    talk.tell(PIN);
    return Boolean.parseBoolean(talk.hear()) && Pinning.pin(0);
  }

  /** Asks how long the server's JIT has worked. */
  static long compilingMillis(Conversation talk) {
    talk.tell(COMPILING);
    return Long.parseLong(talk.hear());
  }

  /** Orders a run, and returns the server's answer: the key of its memory. */
  @CanIgnoreReturnValue
  static RemoteKey order(Conversation talk, Workload workload, long size, long count) {
    talk.tell(workload + " " + size + " " + count);
    return RemoteKey.parse(talk.hear());
  }

  /** Ends the server, which reports the text as the outcome. */
  static void dismiss(Conversation talk, String outcome) {
    talk.tell(END + outcome);
  }

  /** Follows orders until dismissed, and returns the outcome. */
  static String serve(Conversation talk) {
    try (Buffers buffers = new Buffers(talk.domain)) {
      while (true) {
        String order = talk.hear();
        if (order.startsWith(END)) {
          return order.substring(END.length());
        }
        switch (order) {
          case COMPILING -> talk.tell(Long.toString(WarmUp.compilingMillis()));
          case PIN -> talk.tell(Boolean.toString(Pinning.pin(1)));
          default -> run(talk, buffers, order);
        }
      }
    }
  }

  private static void run(Conversation talk, Buffers buffers, String order) {
    List<String> words = Splitter.on(' ').splitToList(order);
    long size = Long.parseLong(words.get(1));
    buffers.fit(size);
    talk.tell(buffers.in().remoteKey().toString());
    Workload.valueOf(words.get(0)).serve(talk, buffers, size, Long.parseLong(words.get(2)));
  }
}
