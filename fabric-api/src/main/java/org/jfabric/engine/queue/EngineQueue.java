package org.jfabric.engine.queue;

import static com.google.common.base.Preconditions.checkState;

import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.function.Consumer;
import org.jfabric.api.CompletionQueue;
import org.jfabric.api.Completions;
import org.jfabric.api.OperationKind;
import org.jfabric.api.Peer;
import org.jfabric.api.Status;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.progress.DomainLock;
import org.jfabric.engine.progress.Waitable;
import org.jfabric.engine.progress.Waits;
import org.jfabric.format.CompletionList;
import org.jfabric.format.Hidden;

/** The completion queue. The API's methods take the lock; the others are called under it. */
public final class EngineQueue extends Waitable implements CompletionQueue {
  private static final VarHandle LIST =
      Hidden.field(Completions.class, "list", CompletionList.class);
  private static final OperationKind[] KINDS = OperationKind.values();

  private final DomainLock lock;
  private final Waits waits;
  private final Consumer<EngineQueue> closeEndpoints;
  private final Consumer<EngineQueue> onClosed;

  /** What no reader has taken yet. The endpoints' budgets bound it. */
  private final CompletionList<Peer> unread = new CompletionList<>(256);

  /**
   * The batch of a thread that is inside a read. While nothing is unread, it is filled directly.
   */
  private CompletionList<Peer> batch = new CompletionList<>(0);

  private int roomWanted;
  private final Runnable grow = this::grow;
  private boolean batchIsLent;
  private boolean skippedInput;
  private int roomInBatch;
  private int unreadSends;
  private int unreadReceives;
  private int blockedReaders;
  private long signals;
  private boolean signalKept;
  private boolean closing;
  private boolean closed;
  private boolean endSeen;

  public EngineQueue(
      DomainLock lock,
      Waits waits,
      Consumer<EngineQueue> closeEndpoints,
      Consumer<EngineQueue> onClosed) {
    this.onClosed = onClosed;
    this.lock = lock;
    this.waits = waits;
    this.closeEndpoints = closeEndpoints;
  }

  public void add(
      OperationKind kind,
      Status status,
      String message,
      long context,
      Peer source,
      long tag,
      long length,
      boolean hasData,
      long data) {
    if (roomInBatch > 0 && kind != OperationKind.REMOTE_WRITE) {
      roomInBatch--;
      batch.add(
          kind.ordinal(), status.ordinal(), message, context, source, tag, length, hasData, data);
    } else {
      roomInBatch = 0;
      makeRoom(1);
      unread.add(
          kind.ordinal(), status.ordinal(), message, context, source, tag, length, hasData, data);
      if (kind.isReceive()) {
        unreadReceives++;
      } else if (kind != OperationKind.REMOTE_WRITE) {
        unreadSends++;
      }
    }
    waits.wake(this);
  }

  /** Makes sure that this many completions can be added without allocating. */
  public void makeRoom(int count) {
    if (!unread.hasRoom(count)) {
      roomWanted = count;
      Heap.insist(grow);
    }
  }

  private void grow() {
    unread.makeRoom(roomWanted);
  }

  /** Returns the list to which the caller must now add this many receives. */
  public CompletionList<Peer> reserveReceives(int count) {
    waits.wake(this);
    if (roomInBatch >= count) {
      roomInBatch -= count;
      return batch;
    }
    makeRoom(count);
    roomInBatch = 0;
    unreadReceives += count;
    return unread;
  }

  /** Gives the completion that has just been added its offset or claim. */
  public void placeLast(long place) {
    lastAddedTo().placeLast(place);
  }

  /** Gives the completion that has just been added its array. */
  public void attachToLast(byte[] array) {
    lastAddedTo().attachToLast(array);
  }

  private CompletionList<Peer> lastAddedTo() {
    return unread.size() == 0 ? batch : unread;
  }

  /** Returns the unread completions of sends and one-sided operations. */
  public int unreadSends() {
    return unreadSends;
  }

  public int unreadReceives() {
    return unreadReceives;
  }

  /** Returns the queue if it is open and belongs to the domain with this lock. */
  public static EngineQueue of(CompletionQueue queue, DomainLock lock) {
    if (!(queue instanceof EngineQueue own) || own.lock != lock) {
      throw new IllegalArgumentException(
          "The completion queue is not this domain's. Open one with this domain's"
              + " openCompletionQueue().");
    }
    checkState(!own.closing, "The completion queue is closed. Open another one.");
    return own;
  }

  @Override
  public int read(Completions into) {
    return read(into, false, 0);
  }

  @Override
  public int read(Completions into, Duration timeout) {
    return read(into, true, Waits.nanos(timeout));
  }

  @SuppressWarnings("unchecked") // The field has this type.
  private int read(Completions completions, boolean blocking, long nanos) {
    CompletionList<Peer> into = (CompletionList<Peer>) LIST.get(completions);
    into.clear();
    lock.lock();
    boolean lent = !batchIsLent && unread.size() == 0;
    try {
      if (lent) {
        lend(into);
      }
      // Right after a send, the reader had better handle its completion than wait for the answer.
      skippedInput = unread.size() > 0 && !skippedInput;
      if (skippedInput) {
        waits.pushOut();
      } else {
        waits.poll();
      }
      if (blocking && into.size() == 0 && unread.size() == 0) {
        block(into, lent, nanos);
      }
      if (unread.size() > 0) {
        drain(into);
      }
      return into.size();
    } catch (RuntimeException | Error e) {
      if (into.size() == 0) {
        throw e;
      }
      return into.size(); // They are nowhere else. A cause that lasts is the next read's.
    } finally {
      if (lent) {
        batchIsLent = false;
        roomInBatch = 0;
      }
      if (into.size() == 0) {
        lock.unlockIdle();
      } else {
        lock.unlock();
      }
    }
  }

  private void lend(CompletionList<Peer> into) {
    if (batch != into) { // Storing only what differs avoids the GC's write barrier.
      batch = into;
    }
    batchIsLent = true;
    roomInBatch = into.capacity();
  }

  private void block(CompletionList<Peer> into, boolean lent, long nanos) {
    checkState(
        !endSeen,
        "The completion queue is closed and empty, so nothing more can come. Stop reading it.");
    if (signalKept) {
      signalKept = false;
    } else if (!closed) {
      blockedReaders++;
      try {
        waits.await(this, signals << 1 | (lent ? 1 : 0), nanos);
      } finally {
        blockedReaders--;
      }
    }
    endSeen = closed && unread.size() == 0 && into.size() == 0;
  }

  private void drain(CompletionList<Peer> into) {
    for (int left = Math.min(unread.size(), into.capacity() - into.size()); left > 0; left--) {
      Peer source = unread.source(0);
      OperationKind kind = KINDS[unread.kind(0)];
      unread.moveFirstTo(into);
      if (kind.isReceive()) {
        unreadReceives--;
      } else if (kind == OperationKind.REMOTE_WRITE) {
        ((Notifier) source).onNotificationRead();
      } else {
        unreadSends--;
      }
    }
  }

  /** The argument has the signals at the start, and in its low bit whether the batch is lent. */
  @Override
  protected boolean isReady(long reader) {
    return ((reader & 1) != 0 && batch.size() > 0)
        || unread.size() > 0
        || signals != reader >> 1
        || closed;
  }

  @Override
  public void signal() {
    lock.lock();
    try {
      signalKept |= blockedReaders == 0;
      signals++;
      waits.wake(this);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    Heap.require(Heap.CALL_PATIENCE_NANOS);
    lock.run(() -> closing = true);
    try {
      closeEndpoints.accept(this);
    } finally {
      lock.run(
          () -> {
            closed = true;
            waits.wake(this);
            onClosed.accept(this);
          });
    }
  }
}
