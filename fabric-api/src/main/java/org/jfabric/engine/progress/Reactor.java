package org.jfabric.engine.progress;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jfabric.engine.collect.Heap;
import org.jfabric.engine.log.Log;

/**
 * Polls a domain's links and sleeps on them. Called under the lock, except where noted.
 *
 * <p>Hot links are polled directly, which costs no selector call and no garbage. When there are
 * many, the quiet ones go cold: they stay armed, and the selector tells when to poll them again.
 *
 * <p>No poll or sleep throws, so no thread that moves data, the application's included, pays for
 * another's failure. While the {@link Heap} is short, they do nothing and nap.
 */
public final class Reactor {
  private static final int ALWAYS_HOT = 4;
  private static final int POLLS_PER_CLOCK_READ = 4;
  private static final int BUSY_POLLS = 128;
  private static final long COLD_CHECK_NANOS = 5_000;
  private static final long COOLING_NANOS = 200_000;

  private final DomainLock lock;
  private final Selector selector;
  private final Sources transports = new Sources();
  private final Sources hot = new Sources();
  private final Sources backlog = new Sources();
  private final List<Source> ready = new ArrayList<>(16);
  private final Consumer<SelectionKey> noteReady = this::noteReady;
  private final Mailbox mailbox;
  private Consumer<Throwable> failLinks = cause -> {};
  private boolean hasFailed;
  private int coldCount;
  private long tendings;
  private long checkedColdAt;
  private long cooledAt;
  private long polls;

  /** The polls since the last sleep that moved something, up to {@link #BUSY_POLLS}. */
  private int busyPolls;

  private boolean moved;
  private boolean batching;
  private boolean sleeping;
  private boolean nudged;
  private boolean removedInSleep;

  public Reactor(DomainLock lock) throws IOException {
    Heap.await(0); // So that it has its cushion before anything depends on that.
    this.lock = lock;
    this.selector = Selector.open();
    mailbox = new Mailbox(lock);
  }

  /** Needs no lock. */
  public Mailbox mailbox() {
    return mailbox;
  }

  /** Says how to fail every link, for a failure that is no one link's. */
  void onFailure(Consumer<Throwable> failEveryLink) {
    failLinks = failEveryLink;
  }

  public void addTransport(Source transport) {
    transports.add(transport);
    nudge();
  }

  public void removeTransport(Source transport) {
    transports.remove(transport);
    backlog.forgetRemoved();
  }

  public void addLink(Source link) {
    addHot(link);
    link.setRecentlyActive(true);
    nudge();
  }

  /** Forgets a link whose channels have been closed. Not to be called from a poll. */
  public void removeLink(Source link) {
    if (link.place() == Source.Place.COLD) {
      coldCount--;
    } else if (link.place() == Source.Place.HOT) {
      removeHot(link);
    }
    link.moveTo(Source.Place.OUTSIDE, 0);
    // A registered channel keeps its descriptor until the next selection.
    if (sleeping) {
      removedInSleep = true;
      nudge();
    } else if (selector.isOpen()) {
      selectNow();
    }
  }

  public SelectionKey watch(SelectableChannel channel, Source link) throws IOException {
    return channel.register(selector, 0, link);
  }

  /** Has the link serviced by the next poll, and wakes a sleeper to make one. */
  public void schedule(Source link) {
    if (!link.isScheduled()) {
      backlog.add(link);
      link.setScheduled(true);
      heat(link);
      nudge();
    }
  }

  /** Has the link polled directly. */
  public void heat(Source link) {
    link.setRecentlyActive(true);
    if (link.place() == Source.Place.COLD) {
      addHot(link);
      coldCount--;
    }
  }

  /** Returns a number that changes with every poll. */
  public long polls() {
    return polls;
  }

  /** Notes that something left, so that whoever is spinning goes on. */
  public void noteMovement() {
    moved = true;
  }

  /** Pushes out what is waiting, takes in what has arrived, and returns whether anything moved. */
  @CanIgnoreReturnValue
  public boolean poll() {
    polls++;
    moved = false;
    try {
      if (!Heap.isShort()) {
        pollAll();
      }
    } catch (Throwable e) {
      recover(e);
    }
    return moved;
  }

  private void pollAll() {
    if (mailbox.isFlagUp()) {
      mailbox.deliver();
    }
    if (!backlog.isEmpty()) {
      serviceBacklog();
    }
    for (int i = 0; i < transports.size(); i++) {
      moved |= transports.get(i).poll();
    }
    for (int i = 0; i < hot.size(); i++) {
      Source link = hot.get(i);
      if (link.poll()) {
        link.setRecentlyActive(true);
        moved = true;
      }
    }
    if (!backlog.isEmpty()) {
      serviceBacklog();
    }
    if (sleeping) {
      if (moved || !backlog.isEmpty() || hot.size() > ALWAYS_HOT) {
        nudge(); // What the sleeper armed may be out of date, or quiet links are due to go cold.
      }
    } else if (hot.size() + coldCount > ALWAYS_HOT || coldCount > 0) {
      tendColdLinks();
    } else if (moved && busyPolls < BUSY_POLLS && ++busyPolls == BUSY_POLLS) {
      disarmLinks();
    }
  }

  /** What lacked only heap is tried again. Otherwise no link can be trusted, so all fail. */
  private void recover(Throwable cause) {
    try {
      if (!Heap.isLackOfMemory(cause)) {
        failLinks.accept(new IOException("polling the domain failed with " + cause, cause));
        if (!hasFailed) {
          hasFailed = true;
          Log.write(Level.ERROR, "Polling failed, and with it the domain's links.", cause);
        }
      }
    } catch (RuntimeException | Error e) {
      // The cause comes again, if it lasts.
    }
  }

  /** Moves one link's data, for a note that must not wait for somebody to poll. */
  public void pollOnly(Source link) {
    heat(link);
    link.service();
    for (int i = 0; i < transports.size(); i++) {
      transports.get(i).poll();
    }
    link.poll();
    link.service();
    nudge();
  }

  /** Has all that is posted from now on wait for {@link #endBatch}. */
  public void beginBatch() {
    batching = true;
  }

  public boolean isBatching() {
    return batching;
  }

  public void endBatch() {
    batching = false;
    pushOut();
  }

  /** Does only the first half of a poll. */
  void pushOut() {
    polls++;
    if (!backlog.isEmpty()) {
      if (!Heap.isShort()) {
        serviceBacklog();
      }
      nudge();
    }
  }

  private void disarmLinks() {
    for (int i = 0; i < hot.size(); i++) {
      hot.get(i).disarm();
    }
    selectNow(); // Only a selection tells the kernel.
  }

  private void serviceBacklog() {
    int kept = 0;
    for (int i = 0; i < backlog.size(); i++) {
      Source link = backlog.get(i);
      if (service(link)) {
        link.setScheduled(false);
      } else {
        backlog.set(kept++, link);
      }
    }
    backlog.truncate(kept);
  }

  /** A link throws only while it ends. It stays scheduled, and the others have their turn. */
  private boolean service(Source link) {
    try {
      return link.service();
    } catch (Throwable e) {
      recover(e);
      return false;
    }
  }

  private void tendColdLinks() {
    if (++tendings % POLLS_PER_CLOCK_READ != 0) {
      return;
    }
    long now = System.nanoTime();
    if (hot.size() > ALWAYS_HOT && now - cooledAt > COOLING_NANOS) {
      cooledAt = now;
      coolQuietLinks();
    }
    if (coldCount > 0 && now - checkedColdAt > COLD_CHECK_NANOS) {
      selectNow();
      checkedColdAt = System.nanoTime();
    }
  }

  private void coolQuietLinks() {
    for (int i = hot.size() - 1; i >= 0; i--) {
      Source link = hot.get(i);
      if (!link.isRecentlyActive() && !link.isScheduled() && !link.arm()) {
        cool(i);
      }
      link.setRecentlyActive(false);
    }
  }

  private void selectNow() {
    try {
      selector.selectNow(noteReady);
    } catch (Throwable e) {
      recover(e);
    }
    heatReadyLinks();
  }

  private void noteReady(SelectionKey key) {
    ready.add((Source) key.attachment());
  }

  private void heatReadyLinks() {
    for (int i = 0; i < ready.size(); i++) {
      heat(ready.get(i));
    }
    ready.clear();
  }

  boolean isSleeping() {
    return sleeping;
  }

  /**
   * Sleeps without the lock until a link has work, or for a time (0 for no limit). For one thread
   * at a time. Returns at once if there is work already.
   */
  void sleep(long millis) {
    try {
      if (!Heap.isShort()) {
        select(millis);
        return;
      }
    } catch (Throwable e) {
      recover(e);
    }
    lock.unlock();
    try {
      LockSupport.parkNanos(this, Heap.LOOK_AGAIN_NANOS);
    } finally {
      lock.lock();
    }
  }

  private void select(long millis) throws IOException {
    busyPolls = 0;
    if (mailbox.isFlagUp() || anyHasWork(transports) || anyHasWork(hot)) {
      return;
    }
    if (hot.size() > ALWAYS_HOT) {
      coolArmedLinks();
    }
    sleeping = true;
    nudged = false;
    lock.unlock();
    try {
      selector.select(noteReady, millis);
    } finally {
      lock.lock();
      sleeping = false;
    }
    heatReadyLinks();
    if (removedInSleep) { // The selection may have been over by then, and this may be the last.
      removedInSleep = false;
      selectNow();
    }
  }

  /** So that neither a poll during the sleep nor the next sleep visits them all. */
  private void coolArmedLinks() {
    for (int i = hot.size() - 1; i >= 0; i--) {
      if (!hot.get(i).isScheduled()) {
        cool(i);
      }
    }
  }

  private void cool(int index) {
    Source link = hot.get(index);
    removeHot(link);
    link.moveTo(Source.Place.COLD, 0);
    coldCount++;
  }

  private void addHot(Source link) {
    hot.add(link);
    link.moveTo(Source.Place.HOT, hot.size() - 1);
  }

  private void removeHot(Source link) {
    hot.get(hot.size() - 1).moveTo(Source.Place.HOT, link.hotIndex());
    hot.remove(link.hotIndex());
  }

  private static boolean anyHasWork(Sources sources) {
    for (int i = 0; i < sources.size(); i++) {
      if (sources.get(i).arm()) {
        return true;
      }
    }
    return false;
  }

  /** Ends the sleep, if there is one. */
  void nudge() {
    if (sleeping && !nudged) {
      nudged = true;
      selector.wakeup();
    }
  }

  /** Ends the current or the next sleep. Needs no lock. */
  public void wakeUp() {
    mailbox.raiseFlag(); // A selection that does not sleep would use up the selector's own mark.
    selector.wakeup();
  }

  /** Leaves a note that never throws, and ends the sleep for it. Needs no lock. */
  public void wakeUp(Runnable note) {
    mailbox.leave(note);
    selector.wakeup();
  }

  /** Closes the selector. Nobody may start a sleep afterwards. */
  public void close() throws IOException {
    while (sleeping) {
      nudge();
      lock.unlock();
      LockSupport.parkNanos(COOLING_NANOS);
      lock.lock();
    }
    selector.close();
  }
}
