package org.jfabric.engine.memory;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jfabric.api.Access;
import org.jfabric.api.AtomicOp;
import org.jfabric.api.AtomicType;
import org.jfabric.api.Counter;
import org.jfabric.api.MemoryRegion;
import org.jfabric.api.RemoteKey;
import org.jfabric.callback.Callbacks;
import org.jfabric.engine.offheap.Allocator;
import org.jfabric.engine.queue.EngineCounter;
import org.jfabric.format.Hidden;
import org.jfabric.format.KeyFields;
import org.jfabric.format.KeyFormat;
import org.jspecify.annotations.Nullable;

/**
 * A region or a window: its key, and its life from open through closed to released. The API's
 * methods take the lock where they need it; the others are called under it.
 *
 * <p>Operations and open windows pin it. Accessors are counted, except on allocated memory, which
 * the {@link Allocator} keeps valid for one that races with the close.
 */
public final class Region extends RegionAccessors implements ByteSource {
  private static final VarHandle ACCESS_BIT = Hidden.field(Access.class, "bit", int.class);

  private final Regions owner;
  private final int rights;
  private final long secret;
  private long handle;
  private final @Nullable Region parent;
  private final @Nullable AtomicInteger accessors;
  private @Nullable Set<Region> windows;
  private @Nullable ReleaseFutures whenReleased;
  private @Nullable EngineCounter remoteWrites;

  /** The storage's buffer if it has only one, which saves each message a search. */
  private @Nullable ByteBuffer only;

  private volatile boolean closed;
  private boolean isReleased;
  private int pins;
  private int remotePins;

  Region(
      Regions owner,
      Storage storage,
      @Nullable Region parent,
      long base,
      long size,
      int rights,
      long secret) {
    super(storage, base, size);
    this.owner = owner;
    this.parent = parent;
    this.rights = rights;
    this.secret = secret;
    this.only = storage.only();
    this.accessors = storage.origin() == Storage.Origin.ALLOCATED ? null : new AtomicInteger();
  }

  Regions owner() {
    return owner;
  }

  public boolean isClosed() {
    return closed;
  }

  public void checkOpen() {
    if (closed) {
      throw Storage.closedException();
    }
  }

  @Override
  void enter() {
    if (accessors == null) {
      storage().noteThread();
    } else {
      accessors.incrementAndGet();
    }
    if (closed) {
      leave();
      throw Storage.closedException();
    }
  }

  @Override
  void leave() {
    if (accessors != null && accessors.decrementAndGet() == 0 && closed) {
      owner.lock().run(this::releaseIfUnused);
      storage().settle(); // The domain may be closed, and have no thread for it.
    }
  }

  public void pin() {
    pins++;
  }

  public void unpin() {
    if (--pins == 0 && closed) {
      releaseIfUnused();
      if (storage().isUnsettled()) {
        owner.lastResort().execute(Allocator::settle); // Freeing is too slow for the lock.
      }
    }
  }

  /** Pins the region while a peer has a hold on its bytes, which a close will not wait out. */
  public void pinForPeer() {
    remotePins++;
    pin();
  }

  public void unpinForPeer() {
    remotePins--;
    unpin();
  }

  @Override
  public boolean copyTo(long offset, ByteBuffer to, int at, int length) {
    if (only == null) {
      return storage().copyTo(base() + offset, to, at, length);
    }
    Bytes.copy(only, (int) (base() + offset), to, at, length);
    return true;
  }

  @Override
  public boolean copyTo(long offset, byte[] to, int at, int length) {
    if (only == null) {
      return storage().copyTo(base() + offset, to, at, length);
    }
    Bytes.copy(only, (int) (base() + offset), to, at, length);
    return true;
  }

  /** Returns false if it is a mapped file that could not take the bytes. */
  @CanIgnoreReturnValue
  public boolean copyFrom(long offset, ByteBuffer from, int at, int length) {
    if (only == null) {
      return storage().copyFrom(base() + offset, from, at, length);
    }
    Bytes.copy(from, at, only, (int) (base() + offset), length);
    return true;
  }

  @CanIgnoreReturnValue
  public boolean copyFrom(long offset, byte[] from, int at, int length) {
    if (only == null) {
      return storage().copyFrom(base() + offset, from, at, length);
    }
    Bytes.copy(from, at, only, (int) (base() + offset), length);
    return true;
  }

  public Chunk chunkAt(long offset) {
    return storage().chunkAt(base() + offset);
  }

  /** Returns where an offset lies in its {@link #chunkAt}. */
  public int indexInChunk(long offset) {
    return chunkAt(offset).index(base() + offset);
  }

  /** Returns how many of {@code length} bytes from an offset lie in one chunk. */
  public int contiguous(long offset, long length) {
    return chunkAt(offset).fit(base() + offset, length);
  }

  /** Returns the first offset that lies in the same chunk as this one. */
  public long startOfChunk(long offset) {
    return Math.max(0, chunkAt(offset).start() - base());
  }

  public boolean allows(Access access) {
    return (rights & bit(access)) != 0;
  }

  static int bit(Access access) {
    return (int) ACCESS_BIT.get(access);
  }

  /** Returns whether it is of a file, mapped here or wrapped. */
  public boolean isMappedFile() {
    return storage().isFile();
  }

  public boolean countsRemoteWrites() {
    return remoteWrites != null;
  }

  public KeyFields key() {
    return new KeyFields(rights, owner.keys().domain(), handle, secret, size());
  }

  public long keyHandle() {
    return handle;
  }

  void setKeyHandle(long handle) {
    this.handle = handle;
  }

  long keySecret() {
    return secret;
  }

  public boolean isAligned(long offset, AtomicType type) {
    return Atomics.isAligned(storage(), base() + offset, type);
  }

  /** Serves a peer's checked atomic, and returns the old value. */
  public long update(long offset, AtomicType type, AtomicOp op, long operand) {
    return Atomics.update(storage(), base() + offset, type, op, operand);
  }

  /** Serves a peer's checked compare-and-swap, and returns the old value. */
  public long exchange(long offset, AtomicType type, long expected, long value) {
    return Atomics.compareAndSwap(storage(), base() + offset, type, expected, value);
  }

  public void noteRemoteWrite() {
    if (remoteWrites != null) {
      remoteWrites.count(true);
    }
  }

  @Override
  public RemoteKey remoteKey() {
    checkOpen();
    return RemoteKey.fromBytes(KeyFormat.encode(key()));
  }

  @Override
  public MemoryRegion window(long offset, long length, Access... windowRights) {
    checkRange(offset, length);
    Region window = owner.create(storage(), this, base() + offset, length, windowRights);
    owner.lock().run(() -> adopt(window));
    return window;
  }

  private void adopt(Region window) {
    checkOpen();
    owner.keys().add(window);
    if (windows == null) {
      windows = new HashSet<>();
    }
    windows.add(window);
    pin();
  }

  @Override
  public void countRemoteWrites(Counter counter) {
    owner.lock().run(() -> bind(counter));
  }

  private void bind(Counter counter) {
    checkOpen();
    remoteWrites = EngineCounter.of(counter, owner.lock());
    recallFromPeers();
  }

  @Override
  public CompletableFuture<Void> released() {
    CompletableFuture<Void> future = owner.lock().get(this::newReleaseFuture);
    storage().settle(); // If it has just been released, it may not be unmapped yet.
    return future;
  }

  private CompletableFuture<Void> newReleaseFuture() {
    if (isReleased) {
      return CompletableFuture.completedFuture(null);
    }
    if (whenReleased == null) {
      whenReleased = new ReleaseFutures();
    }
    return whenReleased.add();
  }

  @Override
  public void close() {
    ReleaseFutures done;
    owner.lock().lock();
    try {
      closeWithWindows();
      done = isReleased ? whenReleased : null;
    } finally {
      owner.lock().unlock();
    }
    storage().settle();
    if (done != null) {
      done.completeAll(); // So that an idle region is seen as released when close() returns.
    }
  }

  /** Walks the windows without recursion, since they can nest deeper than the stack. */
  void closeWithWindows() {
    Deque<Region> open = new ArrayDeque<>(1);
    for (Region next = this; next != null; next = open.poll()) {
      if (!next.closed) {
        if (next.windows != null) {
          open.addAll(next.windows);
        }
        next.closeAlone();
      }
    }
  }

  private void closeAlone() {
    storage().noteThread();
    closed = true;
    owner.keys().remove(this);
    recallFromPeers();
    releaseIfUnused();
  }

  private void recallFromPeers() {
    if (remotePins > 0) {
      owner.recall(this);
    }
  }

  private void releaseIfUnused() {
    for (Region next = this; next != null && next.isUnused(); next = next.parent) {
      next.isReleased = true;
      next.only = null;
      if (next.parent == null) {
        storage().release();
      } else {
        requireNonNull(next.parent.windows).remove(next);
        next.parent.pins--;
      }
      ReleaseFutures futures = next.whenReleased;
      if (futures != null) {
        Callbacks.runChore(() -> announce(futures), owner.lastResort());
      }
    }
  }

  private void announce(ReleaseFutures futures) {
    storage().settle();
    futures.completeAll();
  }

  private boolean isUnused() {
    return closed && !isReleased && pins == 0 && (accessors == null || accessors.get() == 0);
  }

  @Override
  public String toString() {
    return (closed ? "closed " : "")
        + (parent == null ? "region" : "window")
        + " of "
        + size()
        + " bytes";
  }
}
