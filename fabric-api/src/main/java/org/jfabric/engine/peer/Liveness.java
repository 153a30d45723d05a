package org.jfabric.engine.peer;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jfabric.api.EndpointOptions;
import org.jfabric.engine.connect.ControlLoop;
import org.jfabric.engine.connect.Switchboard;
import org.jfabric.engine.progress.Reactor;
import org.jfabric.engine.session.Session;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an endpoint's idle links from expiring, and ends those that have fallen silent. One timer
 * serves them all, and runs only while one of them crosses a network.
 *
 * <p>Heartbeats fall on the same moments of the wall clock everywhere, so that those of many peers
 * wake an endpoint once.
 */
public final class Liveness {
  private static final int TICKS_PER_BEAT = 4;

  /** The data path gets a turn after each so many, since a heartbeat takes a system call. */
  private static final int LINKS_AT_ONCE = 64;

  private final Reactor reactor;
  private final Timers timers;
  private final Teardown teardown;
  private final Vigil.Timing timing;
  private final long tickMillis;
  private final Map<RemotePeer, Vigil> vigils = new LinkedHashMap<>();
  private ControlLoop.@Nullable Timer nextTick;
  private long polls;
  private long beat;
  private long tickedAt = System.nanoTime();

  /** The time for which this process has been running: its own pause is no silence of its peers. */
  private long now;

  private record Round(List<RemotePeer> peers, boolean polled, boolean beats) {}

  public Liveness(Reactor reactor, Timers timers, Teardown teardown, Duration timeout) {
    this.reactor = reactor;
    this.timers = timers;
    this.teardown = teardown;
    timing = Vigil.Timing.of(timeout);
    tickMillis = TimeUnit.NANOSECONDS.toMillis(timing.tick());
  }

  /** Answers a new link's control connection, and watches the link until it breaks. */
  void watch(RemotePeer peer, Session session, ControlLine control, Switchboard.Line line) {
    line.listen(
        new Responder(
            timers.mailbox(), session, control, () -> teardown.onLineReset(peer, session)));
    if (line.crossesNetwork()) {
      vigils.put(peer, new Vigil(session, control, timing));
      control.onHangUp(() -> vigils.remove(peer));
      if (nextTick == null) {
        scheduleTick();
      }
    }
  }

  private void scheduleTick() {
    if (nextTick != null) {
      nextTick.cancel(); // A tick that ran out of memory is run again.
    }
    Duration delay = Duration.ofMillis(tickMillis - System.currentTimeMillis() % tickMillis);
    nextTick = vigils.isEmpty() ? null : timers.control().schedule(delay, this::tick);
  }

  /** Runs on the control thread, without the lock. */
  private void tick() {
    Round round = timers.mailbox().get(this::beginRound);
    for (List<RemotePeer> some : Iterables.partition(round.peers, LINKS_AT_ONCE)) {
      timers.mailbox().run(() -> some.forEach(peer -> visit(peer, round)));
    }
  }

  private Round beginRound() {
    scheduleTick();
    long nanos = System.nanoTime();
    now += Math.min(nanos - tickedAt, TICKS_PER_BEAT * timing.tick());
    tickedAt = nanos;
    long nextBeat = (System.currentTimeMillis() + tickMillis / 2) / (TICKS_PER_BEAT * tickMillis);
    Round round =
        new Round(List.copyOf(vigils.keySet()), reactor.polls() != polls, nextBeat != beat);
    polls = reactor.polls();
    beat = nextBeat;
    return round;
  }

  private void visit(RemotePeer peer, Round round) {
    Vigil vigil = vigils.get(peer);
    if (vigil == null || vigil.isOver()) {
      return;
    }
    if (round.beats) {
      vigil.beat();
    }
    switch (vigil.look(now, round.polled)) {
      case ALIVE -> {}
      case HOST_SILENT ->
          teardown.onSilent(
              peer,
              "nothing has been heard of its host within the option "
                  + EndpointOptions.SILENCE_TIMEOUT
                  + ". Check that the host is up, and the network to it");
      case DATA_DROPPED ->
          teardown.onSilent(
              peer,
              "it answers, but nothing has come over its data connection within the option "
                  + EndpointOptions.SILENCE_TIMEOUT
                  + ". Check for a firewall or NAT that drops connections, and insert its address"
                  + " again");
    }
  }
}
