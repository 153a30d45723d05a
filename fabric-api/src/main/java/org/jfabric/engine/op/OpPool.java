package org.jfabric.engine.op;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jfabric.api.OperationKind;
import org.jfabric.engine.collect.Handles;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.collect.IntStack;
import org.jfabric.engine.wire.Protocol;
import org.jspecify.annotations.Nullable;

/** An endpoint's operations, by id, by handle and by context. */
public final class OpPool {
  public static final Comparator<Op> OLDEST_FIRST = Comparator.comparingLong(Op::sequence);

  private final IntStack free = new IntStack();
  private final ContextIndex contexts = new ContextIndex(this);
  private final Runnable grow = this::grow;
  private Op[] all = {};
  private int[] links = {};
  private long posts;

  public Op get(int id) {
    return all[id];
  }

  /** Returns a blank operation, which the caller gives its first stage or recycles. */
  public Op start(OperationKind kind, @Nullable OpPeer peer, long context, int flags) {
    if (free.isEmpty()) {
      Heap.insist(grow);
    }
    Op op = all[free.pop()];
    op.start(kind, peer, context, flags);
    makeYoungest(op);
    contexts.onStarted(op);
    if (peer != null) {
      peer.track(op);
    }
    return op;
  }

  /** Binds a receive from any source to the peer whose message it has matched. */
  public void bind(Op receive, OpPeer sender) {
    if (receive.peer() == null) {
      receive.bind(sender);
      sender.track(receive);
    }
  }

  /** Puts back an operation whose outcome has been reported, or that was never accepted. */
  public void recycle(Op op) {
    OpPeer peer = op.peer();
    if (peer != null) {
      peer.untrack(op);
    }
    OpQueue.forget(links, op.id());
    contexts.onEnded(op);
    op.free();
    free.push(op.id());
  }

  /** Returns the operation that a peer names, or null if the peer's word comes too late. */
  public @Nullable Op named(long handle, OpPeer by) {
    int id = Handles.id(handle);
    Protocol.require(id >= 0 && id < all.length, "a handle that it was not given");
    Op op = all[id];
    if (op.handle() != handle) {
      return null;
    }
    OpPeer peer = op.peer();
    Protocol.require(
        op.stage() != Stage.FREE && peer != null && peer.canonical() == by,
        "a handle that it was not given");
    return op.isAborted() ? null : op;
  }

  /** Returns the operations with this context, oldest first. Injects are not among them. */
  public List<Op> withContext(long context) {
    return contexts.all(context);
  }

  /** Returns the oldest of {@link #withContext} that has not started. */
  public @Nullable Op firstUnstarted(long context) {
    return contexts.firstUnstarted(context);
  }

  /** Returns every live operation, oldest first. */
  public List<Op> all() {
    return Arrays.stream(all).filter(op -> op.stage() != Stage.FREE).sorted(OLDEST_FIRST).toList();
  }

  /** Returns the next place in the order of posts, for a receive that has no operation yet. */
  public long nextSequence() {
    return posts++;
  }

  void makeYoungest(Op op) {
    op.setSequence(nextSequence());
  }

  int[] links() {
    return links;
  }

  private void grow() {
    int old = all.length;
    Op[] more = Arrays.copyOf(all, Math.max(16, 2 * old));
    Arrays.setAll(more, id -> id < old ? all[id] : new Op(id));
    free.reserve(more.length);
    contexts.reserve(more.length);
    links = Arrays.copyOf(links, more.length * OpQueue.WORDS);
    all = more;
    for (int id = more.length - 1; id >= old; id--) {
      free.push(id);
    }
  }
}
