package org.jfabric.engine.connect;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.nio.channels.Channel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jfabric.engine.log.Log;

/**
 * Shares out the process's file descriptors among a domain's handshakes. For the control thread.
 *
 * <p>A link takes several, one after another, so handshakes that just took them as they came would
 * each get the first and none the last. Instead a handshake is promised what it needs, or does not
 * begin. Some are always left to the rest of the program: the JDK opens files to load a class, to
 * log and to make a key, and does not recover if that fails once.
 */
final class Descriptors {
  /** An accepted connection that has been promised nothing, and makes way if it takes too long. */
  interface Newcomer {
    long ageNanos();

    void makeWay();
  }

  /** What a link needs at least: its control connection, and a socket or a file for its data. */
  static final int PER_LINK = 2;

  /** A peer's first message comes right behind its connection. */
  private static final long SILENT_GRACE_NANOS = 100_000_000;

  /** The rest takes two round trips. */
  private static final long GRACE_NANOS = 1_000_000_000;

  private static final int LEFT_FREE = 24;

  /** One to accept a connection that is to be refused, and one to load a class or to log. */
  private static final int SPARES = 2;

  private static final int UNKNOWN = Integer.MAX_VALUE;
  private static final Pattern LIMIT = Pattern.compile("Max open files +(\\d{1,9}) ");
  private static final long SHORTAGE_IS_OVER_NANOS = TimeUnit.MINUTES.toNanos(10);

  /** Counting takes longer the more are open, so a count serves this many times its own cost. */
  private static final int COUNT_LASTS = 20;

  private static final int COUNT_LASTS_TO_REFUSE = 2;
  private static final long LONGEST_COUNT_NANOS = 50_000_000;

  // The newcomers, oldest first.
  private final Set<Newcomer> silent = new LinkedHashSet<>();
  private final Set<Newcomer> speaking = new LinkedHashSet<>();

  /** The handshakes that are going ahead, and how many each has still to open. */
  private final Map<Object, Integer> promises = new HashMap<>();

  private final List<Channel> spares = new ArrayList<>();
  private int limit = UNKNOWN;
  private long free;
  private int promised;

  /** How far {@link #free} may be out, since a provider does not say how many it has opened. */
  private int guessed;

  /** Closed connections, whose descriptors the next selection frees. */
  private int closing;

  private long countedAt;
  private long countNanos;
  private long shortAt = System.nanoTime() - SHORTAGE_IS_OVER_NANOS;

  Descriptors() {
    count();
    holdSpares();
    releaseSpares(); // The first close of a socket needs descriptors, on Java 17.
    holdSpares();
  }

  void accepted(Newcomer connection) {
    silent.add(connection);
    free--;
  }

  void heardFrom(Newcomer connection) {
    speaking.add(connection);
    silent.remove(connection);
  }

  /** Notes that a newcomer stays, as a control connection or as a link's socket. */
  void keep(Newcomer connection) {
    silent.remove(connection);
    speaking.remove(connection);
  }

  /** Notes that a connection has been closed, if it was still a newcomer. */
  void dropped(Newcomer connection) {
    if (silent.remove(connection) || speaking.remove(connection)) {
      free++;
      closing++;
    }
  }

  /** Keeps this many for a handshake from now on. */
  void promise(Object handshake, int count) {
    promised += count - requireNonNullElse(promises.put(handshake, count), 0);
  }

  /** Notes that a handshake has opened one of those that it was promised. */
  void opened(Object handshake) {
    promise(handshake, promises.getOrDefault(handshake, 1) - 1);
    free--;
  }

  /** Notes that a handshake has opened all that it will. It may be said twice. */
  void settle(Object handshake) {
    Integer count = promises.remove(handshake);
    if (count != null) {
      promised -= count;
      free -= count;
      guessed += PER_LINK;
    }
  }

  /** Notes that the closed connections' descriptors are being freed. */
  void onSelection() {
    closing = 0;
  }

  /** Returns whether this many more can be promised, if the newcomers make way. */
  boolean fits(int count) {
    if (unpromised() + newcomers() - count < leftFree()
        && (guessed > 0 || isCountOlderThan(COUNT_LASTS_TO_REFUSE))) {
      count();
    }
    return free - promised + newcomers() - count >= leftFree();
  }

  /** Returns whether this many might fit, should the handshakes that are under way fail. */
  boolean mayFitLater(int count) {
    return free + promises.size() + newcomers() - count >= leftFree();
  }

  /**
   * Keeps the newcomers to half of what is left, by dropping those that have had their time.
   * Returns whether there is room for another.
   */
  @CanIgnoreReturnValue
  boolean makeWay() {
    while (newcomers() > 0 && newcomers() >= unpromised()) {
      if (!dropOldest(silent, SILENT_GRACE_NANOS) && !dropOldest(speaking, GRACE_NANOS)) {
        return false;
      }
    }
    return true;
  }

  private boolean dropOldest(Set<Newcomer> newcomers, long graceNanos) {
    Newcomer oldest = Iterables.getFirst(newcomers, null);
    if (oldest == null || oldest.ageNanos() < graceNanos) {
      return false;
    }
    dropped(oldest);
    oldest.makeWay();
    warnOnce();
    return true;
  }

  private int newcomers() {
    return silent.size() + speaking.size();
  }

  private long unpromised() {
    if (guessed > free / 8 || isCountOlderThan(COUNT_LASTS)) {
      count();
    }
    return free - promised;
  }

  /** Returns, as the middle of a sentence, why a process such as "this one" has no room. */
  String shortage(String process) {
    return process
        + " is at its limit of "
        + (limit == UNKNOWN ? "" : limit + " ")
        + "open files. Raise the limit (ulimit -n), or close other links and files";
  }

  /** Logs that connections are turned away, once for as long as that goes on. */
  void warnOnce() {
    long before = shortAt;
    shortAt = System.nanoTime();
    if (shortAt - before >= SHORTAGE_IS_OVER_NANOS) {
      releaseSpares(); // The first record has the JDK read its settings and time zones.
      Log.write(Level.WARNING, "Connections are turned away: " + shortage("this process") + ".");
      holdSpares();
    }
  }

  /** Holds the spares, as far as there are descriptors for them. */
  void holdSpares() {
    try {
      while (spares.size() < SPARES) {
        spares.add(SocketChannel.open());
      }
    } catch (IOException e) {
      // The next connection tries again.
    }
  }

  /** Frees the spares, for when the rest of the program has taken all others. */
  void releaseSpares() {
    spares.forEach(Closing::quietly);
    spares.clear();
  }

  private int leftFree() {
    return Math.min(LEFT_FREE, limit / 8);
  }

  /** Where the system does not tell, only a failure to open shows that they have run out. */
  private void count() {
    long start = System.nanoTime();
    try (InputStream limits = new FileInputStream("/proc/self/limits")) {
      Matcher found = LIMIT.matcher(new String(limits.readAllBytes(), US_ASCII));
      limit = found.find() ? Integer.parseInt(found.group(1)) : UNKNOWN;
    } catch (IOException e) {
      // There is no such file, or no descriptor to read it with. The last limit stands.
    }
    String[] open = limit == UNKNOWN ? null : new File("/proc/self/fd").list();
    if (open != null) {
      free = Math.max(0L, limit - open.length + 1) + closing; // The listing had one of its own.
    } else {
      free = limit == UNKNOWN ? limit : closing;
    }
    guessed = 0;
    countedAt = System.nanoTime();
    countNanos = Math.min(countedAt - start, LONGEST_COUNT_NANOS);
  }

  private boolean isCountOlderThan(int timesItsCost) {
    return System.nanoTime() - countedAt >= timesItsCost * countNanos;
  }
}
