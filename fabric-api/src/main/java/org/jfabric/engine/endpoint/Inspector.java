package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Statistics;
import org.jfabric.engine.flow.SendCredits;
import org.jfabric.engine.message.MessageStore;
import org.jfabric.engine.message.WaitingReceives;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.Outcomes;
import org.jfabric.engine.op.Stage;
import org.jfabric.engine.op.Tally;
import org.jfabric.engine.peer.PeerTable;
import org.jfabric.engine.peer.RemotePeer;
import org.jfabric.engine.session.Session;
import org.jfabric.engine.wire.Frame;

/** Shows what an endpoint is doing, as figures and as text. Called under the lock. */
final class Inspector {
  private static final int OPERATIONS_SHOWN = 8;

  private final PeerTable peers;
  private final OpPool pool;
  private final Outcomes outcomes;
  private final WaitingReceives waiting;
  private final MessageStore messages;

  Inspector(
      PeerTable peers,
      OpPool pool,
      Outcomes outcomes,
      WaitingReceives waiting,
      MessageStore messages) {
    this.peers = peers;
    this.pool = pool;
    this.outcomes = outcomes;
    this.waiting = waiting;
    this.messages = messages;
  }

  Statistics ofPeer(RemotePeer peer) {
    return of(List.of(peer), new Tally(), 0, peer.tally());
  }

  Statistics ofEndpoint() {
    return of(peers.present(), peers.tallyOf(null), waiting.count(null), messages.totals());
  }

  private static Statistics of(
      Collection<RemotePeer> chosen, Tally others, long otherReceives, Tally held) {
    Tally sum = new Tally();
    sum.add(others);
    chosen.forEach(peer -> sum.add(peer.tally()));
    List<Statistics.Credits> credits =
        chosen.stream()
            .map(RemotePeer::session)
            .filter(Objects::nonNull)
            .map(session -> session.sendCredits().left())
            .toList();
    return sum.toStatistics(
        held,
        chosen.stream()
            .mapToLong(peer -> peer.ops().queuedMessages() + peer.ops().queuedRequests())
            .sum(),
        chosen.stream()
            .flatMap(peer -> peer.ops().all().stream())
            .mapToLong(Inspector::unsent)
            .sum(),
        otherReceives + chosen.stream().mapToLong(peer -> peer.tally().postedReceives()).sum(),
        new Statistics.Credits(
            credits.stream().mapToLong(Statistics.Credits::messages).sum(),
            credits.stream().mapToLong(Statistics.Credits::bytes).sum(),
            credits.stream().mapToLong(Statistics.Credits::requests).sum()));
  }

  private static long unsent(Op op) {
    if (op.kind() != OperationKind.SEND) {
      return 0;
    }
    return op.stage() <= Stage.OFFERED ? op.length() : op.left();
  }

  /** Returns a few lines for the endpoint and for each peer. */
  List<String> dump() {
    waiting.indexRecent();
    List<String> lines = new ArrayList<>();
    lines.add(outcomes + "; " + waiting.count(null) + " receives posted for any source");
    addOperations(lines, pool.all().stream().filter(op -> op.peer() == null).toList());
    for (RemotePeer peer : peers.present()) {
      List<Op> own = peer.ops().all();
      lines.add(summary(peer, own.stream().filter(Op::hasStarted).count()));
      addOperations(lines, own);
    }
    addSome(
        lines,
        "",
        messages.unexpected(),
        message ->
            "unmatched: "
                + message.length()
                + " bytes"
                + tag(message.flags(), message.tag())
                + " from "
                + message.sender());
    return lines;
  }

  private static String summary(RemotePeer peer, long started) {
    return String.format(
        Locale.ROOT,
        "%s %s%s: pending %d sends and %d requests; %d operations under way; %d receives posted; %d"
            + " messages held%s",
        peer,
        peer.state(),
        peer.provider().map(name -> " over " + name).orElse(""),
        peer.ops().queuedMessages(),
        peer.ops().queuedRequests(),
        started,
        peer.tally().postedReceives(),
        peer.tally().unexpected(),
        peer.session() == null ? "" : "; " + peer.session());
  }

  private static void addOperations(List<String> lines, List<Op> ops) {
    addSome(
        lines,
        "  ",
        ops,
        op ->
            op.kind()
                + " with context "
                + op.context()
                + tag(
                    op.kind() == OperationKind.SEND || op.kind().isReceive() ? op.frameFlags() : 0,
                    op.tag())
                + " waits for "
                + awaited(op));
  }

  private static <T> void addSome(
      List<String> lines, String indent, List<T> items, Function<T, String> line) {
    items.stream().limit(OPERATIONS_SHOWN).forEach(item -> lines.add(indent + line.apply(item)));
    if (items.size() > OPERATIONS_SHOWN) {
      lines.add(indent + "and " + (items.size() - OPERATIONS_SHOWN) + " later ones");
    }
  }

  private static String tag(int flags, long tag) {
    return Frame.has(flags, Frame.TAGGED) ? ", tag " + tag + "," : "";
  }

  private static String awaited(Op op) {
    String progress = op.moved() + " of " + (op.moved() + op.left()) + " bytes";
    return switch (op.stage()) {
      case Stage.UNMATCHED ->
          op.has(Op.BOUND) ? "the rest of its message, or heap for it" : "a matching message";
      case Stage.FENCED -> "earlier operations";
      case Stage.PENDING -> holdUp(((RemotePeer) requireNonNull(op.peer())).canonical(), op.kind());
      case Stage.OFFERED -> "the peer to post a matching receive";
      case Stage.FILLING -> "the peer to send the rest: " + progress + " are here";
      case Stage.AWAITING_ANSWER -> "the peer's acknowledgement";
      default ->
          op.takesMany()
              ? "the messages that it has taken"
              : "the link: " + progress + " have left";
    };
  }

  /** Returns what a peer's pending operations of this kind wait for. */
  static String holdUp(RemotePeer peer, OperationKind kind) {
    Session session = peer.session();
    if (session == null) {
      return "the link to come up";
    }
    SendCredits credits = session.sendCredits();
    if (kind == OperationKind.SEND && !credits.hasMessage()) {
      return "the peer to receive what it holds, which its options "
          + EndpointOptions.UNMATCHED_MESSAGES
          + " and "
          + EndpointOptions.UNMATCHED_TOTAL_BYTES
          + " limit";
    }
    if (kind != OperationKind.SEND && !(credits.hasRequest() && credits.hasNotification())) {
      return "the peer to serve requests and read their completions, which its option "
          + EndpointOptions.REMOTE_REQUESTS
          + " limits";
    }
    return session.isFull() ? "the peer to read the link, which is full" : "earlier operations";
  }
}
