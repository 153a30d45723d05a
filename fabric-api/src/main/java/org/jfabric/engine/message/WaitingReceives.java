package org.jfabric.engine.message;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Consumer;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Status;
import org.jfabric.engine.match.PostedReceives;
import org.jfabric.engine.op.Completer;
import org.jfabric.engine.op.MultiReceive;
import org.jfabric.engine.op.Op;
import org.jfabric.engine.op.OpPool;
import org.jfabric.engine.op.Outcomes;
import org.jfabric.engine.op.Stage;
import org.jspecify.annotations.Nullable;

/** The receives and claims that wait for a message. Indexed ones are older than recent ones. */
public final class WaitingReceives {
  private final OpPool pool;
  private final Completer completer;
  private final PostedReceives indexed = new PostedReceives();
  private final RecentReceives recent;
  private Consumer<Op> onUnbinding = receive -> {};

  /** While any sender is set aside, no message may go to a recent receive unchecked. */
  private int setAside;

  public WaitingReceives(OpPool pool, Completer completer, Outcomes outcomes) {
    this.pool = pool;
    this.completer = completer;
    recent = new RecentReceives(pool, outcomes);
  }

  /**
   * Returns how many wait for this source. Each has its own limit, so a silent one holds no other.
   */
  public int count(@Nullable MessagePeer source) {
    return recent.tallyOf(source).postedReceives();
  }

  RecentReceives recent() {
    return recent;
  }

  /** The listener hears of an array receive that is withdrawn after its match. */
  void onUnbinding(Consumer<Op> listener) {
    onUnbinding = listener;
  }

  void countSetAside(int change) {
    setAside += change;
  }

  boolean areAnySetAside() {
    return setAside > 0;
  }

  /** Returns the receive that would take a message, and leaves it waiting. */
  @Nullable Op peek(Message message) {
    indexRecent();
    int id = indexed.find(message.key(), message.tag());
    return id == PostedReceives.NONE ? null : pool.get(id);
  }

  void add(Op receive) {
    indexRecent();
    index(receive);
    recent.tallyOf((MessagePeer) receive.peer()).countPosted(1);
  }

  /** Makes every receive an operation, for those who look for receives among the operations. */
  public void indexRecent() {
    while (!recent.isEmpty()) {
      index(recent.removeOldest());
    }
  }

  /** Returns them all as operations, oldest first. */
  public List<Op> all() {
    indexRecent();
    return pool.all().stream().filter(op -> op.stage() == Stage.UNMATCHED).toList();
  }

  /** Takes an operation out of matching, if it is a receive that waits for a message. */
  public void withdraw(Op op) {
    if (op.has(Op.BOUND)) {
      onUnbinding.accept(op);
      op.setFlag(Op.BOUND, false);
      op.setStage(Stage.ENDING);
    } else if (op.stage() == Stage.UNMATCHED) {
      indexed.remove(op.id());
      stopCounting(op);
    }
  }

  /** Returns whether no indexed receive comes before the recent ones for this message. */
  boolean areRecentFirstFor(MessagePeer sender, int flags, long tag) {
    return setAside == 0
        && (indexed.isEmpty()
            || indexed.find(MessagePeer.key(sender, flags), tag) == PostedReceives.NONE);
  }

  boolean areAllRecent() {
    return setAside == 0 && indexed.isEmpty();
  }

  /**
   * Takes the oldest receive for a message. Of a buffer for many messages it takes a part; one that
   * has no room ends, and is passed over.
   */
  @Nullable Op match(long key, long tag, long length) {
    for (int id = indexed.find(key, tag); id != PostedReceives.NONE; id = indexed.find(key, tag)) {
      Op receive = pool.get(id);
      MultiReceive multi = receive.multi();
      if (multi == null) {
        withdraw(receive);
        return receive;
      }
      Op part = multi.takes(length) ? carve(receive, length) : null;
      if (part == null || multi.isFull()) {
        withdraw(receive);
        completer.endMany(multi, Status.OK, "");
      }
      if (part != null) {
        return part;
      }
    }
    return matchRecent(key, tag);
  }

  /** Starts the operation of one message in a buffer for many. */
  Op carve(Op buffer, long length) {
    Op part = pool.start(OperationKind.MESSAGE, buffer.peer(), buffer.context(), 0);
    requireNonNull(buffer.multi()).carve(part, length);
    return part;
  }

  /** Only those that the message passes by are indexed. */
  private @Nullable Op matchRecent(long key, long tag) {
    while (!recent.isEmpty()) {
      boolean takes = recent.oldestTakes(key, tag);
      Op receive = recent.removeOldest();
      if (takes) {
        stopCounting(receive);
        return receive;
      }
      index(receive);
    }
    return null;
  }

  private void stopCounting(Op receive) {
    recent.tallyOf((MessagePeer) receive.peer()).countPosted(-1);
    receive.setStage(Stage.ENDING);
  }

  private void index(Op receive) {
    indexed.add(
        receive.id(),
        MessagePeer.key((MessagePeer) receive.peer(), receive.frameFlags()),
        receive.tag(),
        receive.ignoreMask());
    receive.setStage(Stage.UNMATCHED);
  }
}
