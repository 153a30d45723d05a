package org.jfabric.engine.endpoint;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jfabric.api.EndpointOptions;
import org.jfabric.api.OperationKind;
import org.jfabric.api.PostResult;
import org.jfabric.api.Statistics;
import org.jfabric.engine.match.Arrival;
import org.jfabric.engine.wire.Frame;

/** Shows what an endpoint is doing, as figures and as text. Called under the lock. */
final class Inspector {
  private static final int OPERATIONS_SHOWN = 8;

  private final Core core;
  private final PeerTable peers;

  Inspector(Core core, PeerTable peers) {
    this.core = core;
    this.peers = peers;
  }

  Statistics ofPeer(RemotePeer peer) {
    return of(List.of(peer), new Tally(), 0, peer.held, peer.heldBytes);
  }

  Statistics ofEndpoint() {
    HeldMessages held = core.receives.held;
    return of(
        peers.present, peers.others, core.receives.postedForAny(), held.count(), held.bytes());
  }

  private static Statistics of(
      Collection<RemotePeer> chosen,
      Tally others,
      long otherReceives,
      long unmatched,
      long unmatchedBytes) {
    Tally sum = new Tally();
    sum.add(others);
    chosen.forEach(peer -> sum.add(peer.tally));
    List<Statistics.Credits> credits =
        chosen.stream()
            .map(peer -> peer.session)
            .filter(Objects::nonNull)
            .map(session -> session.outbound.left())
            .toList();
    return new Statistics(
        sum.messagesSent,
        sum.bytesSent,
        sum.messagesReceived,
        sum.bytesReceived,
        sum.oneSided,
        sum.oneSidedBytes,
        Maps.toMap(
            EnumSet.complementOf(EnumSet.of(PostResult.ACCEPTED)),
            reason -> sum.refusals[reason.ordinal()]),
        chosen.stream()
            .mapToLong(peer -> peer.pending.messages.size() + peer.pending.requests.size())
            .sum(),
        otherReceives + chosen.stream().mapToLong(peer -> peer.postedReceives).sum(),
        unmatched,
        unmatchedBytes,
        new Statistics.Credits(
            credits.stream().mapToLong(Statistics.Credits::messages).sum(),
            credits.stream().mapToLong(Statistics.Credits::bytes).sum(),
            credits.stream().mapToLong(Statistics.Credits::requests).sum()));
  }

  /** Returns a few lines for the endpoint and for each peer. */
  List<String> dump() {
    List<Operation> all = core.select(operation -> true);
    Map<RemotePeer, List<Operation>> byPeer =
        all.stream()
            .filter(operation -> operation.peer != null)
            .collect(
                Collectors.groupingBy(operation -> requireNonNull(operation.peer).canonical()));
    List<String> lines = new ArrayList<>();
    lines.add(
        core.completer + "; " + core.receives.postedForAny() + " receives posted for any source");
    addOperations(lines, all.stream().filter(operation -> operation.peer == null).toList());
    for (RemotePeer peer : peers.present) {
      List<Operation> own = byPeer.getOrDefault(peer, List.of());
      lines.add(
          summary(
              peer, own.stream().filter(operation -> operation.stage > Operation.PENDING).count()));
      addOperations(lines, own);
    }
    List<Arrival> unmatched = core.receives.held.all();
    addSome(
        lines,
        "",
        unmatched,
        arrival ->
            "unmatched: "
                + arrival.length
                + " bytes"
                + tag(arrival.flags, arrival.tag)
                + " from "
                + arrival.source);
    return lines;
  }

  private static String summary(RemotePeer peer, long started) {
    Session session = peer.session;
    return peer
        + " "
        + peer.state
        + peer.provider().map(name -> " over " + name).orElse("")
        + ": pending "
        + peer.pending.messages.size()
        + " sends and "
        + peer.pending.requests.size()
        + " requests; "
        + started
        + " operations under way; "
        + peer.postedReceives
        + " receives posted; "
        + peer.held
        + " messages held"
        + (session == null
            ? ""
            : "; "
                + session.outbound
                + "; "
                + session.lender.size()
                + " leases granted and "
                + session.borrower.size()
                + " held");
  }

  private static void addOperations(List<String> lines, List<Operation> operations) {
    addSome(
        lines,
        "  ",
        operations,
        operation ->
            operation.kind
                + " with context "
                + operation.context
                + tag(operation.flags, operation.tag)
                + " waits for "
                + awaited(operation));
  }

  private static <T> void addSome(
      List<String> lines, String indent, List<T> items, Function<T, String> line) {
    items.stream().limit(OPERATIONS_SHOWN).forEach(item -> lines.add(indent + line.apply(item)));
    if (items.size() > OPERATIONS_SHOWN) {
      lines.add(indent + "and " + (items.size() - OPERATIONS_SHOWN) + " later ones");
    }
  }

  private static String tag(int flags, long tag) {
    return Frame.has(flags, Frame.FLAG_TAGGED) ? ", tag " + tag + "," : "";
  }

  private static String awaited(Operation operation) {
    return switch (operation.stage) {
      case Operation.UNMATCHED -> "a matching message";
      case Operation.PENDING ->
          operation.kind == OperationKind.FLUSH && operation.outstanding > 0
              ? "earlier operations"
              : holdUp(requireNonNull(operation.peer).canonical(), operation.kind);
      case Operation.OFFERED -> "the peer to post a matching receive";
      case Operation.FILLING ->
          "the peer to send the rest: "
              + operation.moved
              + " of "
              + operation.total
              + " bytes are here";
      case Operation.AWAITING_ACK -> "the peer's acknowledgement";
      default ->
          operation.takesMany()
              ? "the messages that it has taken"
              : "the link: " + operation.moved + " of " + operation.total + " bytes have left";
    };
  }

  /** Returns what a peer's pending operations of this kind wait for. */
  static String holdUp(RemotePeer peer, OperationKind kind) {
    Session session = peer.session;
    if (session == null) {
      return "the link to come up";
    }
    if (kind == OperationKind.SEND && !session.outbound.hasEnvelope()) {
      return "the peer to receive what it holds, which its options "
          + EndpointOptions.UNMATCHED_MESSAGES
          + " and "
          + EndpointOptions.UNMATCHED_TOTAL_BYTES
          + " limit";
    }
    if (kind != OperationKind.SEND
        && !(session.outbound.hasRequest() && session.outbound.hasNotification())) {
      return "the peer to serve requests and read their completions, which its option "
          + EndpointOptions.REMOTE_REQUESTS
          + " limits";
    }
    return session.writer.blocked
        ? "the peer to read the link, which is full"
        : "earlier operations";
  }
}
