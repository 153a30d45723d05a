package org.jfabric.engine.progress;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Application threads' polls and blocking waits. One sleeper is in the reactor's selector; the
 * others are parked, and one of them takes over when it leaves. Called under the lock.
 */
public final class Waits {
  private static final long FOREVER_SECONDS = TimeUnit.DAYS.toSeconds(36_500);

  private final DomainLock lock;
  private final Reactor reactor;
  private final SpinBudget spin = new SpinBudget();
  private final List<Thread> parked = new ArrayList<>(16);
  private final ArrayList<Waitable> parkedOn = new ArrayList<>(16);
  private @Nullable Waitable selectingFor;
  private @Nullable Thread standby;
  private int waiting;
  private long applicationPolls;

  public Waits(DomainLock lock, Reactor reactor) {
    this.lock = lock;
    this.reactor = reactor;
  }

  /** Returns a timeout in nanoseconds; a negative one as 0 and a huge one as a century. */
  @SuppressWarnings("JavaDurationGetSecondsGetNano")
  public static long nanos(Duration timeout) {
    return timeout.isNegative()
        ? 0
        : Math.min(timeout.getSeconds(), FOREVER_SECONDS) * 1_000_000_000 + timeout.getNano();
  }

  /** Polls for the application, which keeps the progress thread away. */
  @CanIgnoreReturnValue
  public boolean poll() {
    applicationPolls++;
    return reactor.poll();
  }

  /** As {@link #poll}, but takes nothing in. */
  public void pushOut() {
    applicationPolls++;
    reactor.pushOut();
  }

  /** Polls until the target is ready, the time is up or the thread is interrupted. */
  public void await(Waitable target, long argument, long timeoutNanos) {
    if (timeoutNanos == 0) {
      return;
    }
    waiting++;
    try {
      pollUntilReady(target, argument, timeoutNanos);
    } finally {
      waiting--;
      handOver();
    }
  }

  /** As {@link #await}, but an earlier interrupt does not end it. The thread's flag stays set. */
  public void awaitUninterruptibly(Waitable target, long timeoutNanos) {
    boolean interrupted = Thread.interrupted();
    try {
      await(target, 0, timeoutNanos);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The clock is first read after some polls, so a short wait never pays for it. */
  private void pollUntilReady(Waitable target, long argument, long timeoutNanos) {
    long deadline = 0;
    long quietSince = 0;
    boolean moved = true;

    for (long polls = 1; ; polls++) {
      lock.giveWay();
      boolean polled = poll();
      spin.polled(polled);
      moved |= polled;
      if (target.isReady(argument)) {
        return;
      }
      if (polls % SpinBudget.POLLS_PER_LOOK == 0) {
        long now = System.nanoTime();
        deadline = polls == SpinBudget.POLLS_PER_LOOK ? now + timeoutNanos : deadline;
        if (now - deadline >= 0 || Thread.currentThread().isInterrupted()) {
          spin.timedOut();
          return;
        }
        if (moved) {
          quietSince = now;
          moved = false;
        }
        if (now - quietSince >= spin.nanos()) {
          sleep(target, deadline - now);
          spin.slept(System.nanoTime() - now);
        }
      }
    }
  }

  private void sleep(Waitable target, long nanos) {
    target.setHasSleepers(true);
    if (reactor.isSleeping()) {
      park(target, nanos);
      return;
    }
    selectingFor = target;
    try {
      reactor.sleep(TimeUnit.NANOSECONDS.toMillis(nanos) + 1);
    } finally {
      selectingFor = null;
    }
  }

  private void park(Waitable target, long nanos) {
    if (selectingFor == null) {
      reactor.nudge(); // The progress thread has the selector, and will hand it over.
    }
    parkedOn.ensureCapacity(parked.size() + 1); // A full heap must not leave it in only one.
    parked.add(Thread.currentThread());
    parkedOn.add(target);
    lock.unlock();
    LockSupport.parkNanos(target, nanos);
    lock.lock();
    int index = parked.indexOf(Thread.currentThread());
    parked.remove(index);
    parkedOn.remove(index);
  }

  /** Wakes the threads that sleep on the target, to look at it again. */
  public void wake(Waitable target) {
    if (target.hasSleepers()) {
      wakeSleepers(target);
    }
  }

  private void wakeSleepers(Waitable target) {
    target.setHasSleepers(false);
    if (selectingFor == target) {
      reactor.nudge();
    }
    for (int i = 0; i < parked.size(); i++) {
      if (parkedOn.get(i) == target) {
        LockSupport.unpark(parked.get(i));
      }
    }
  }

  /** Makes sure that somebody looks after the links when a thread stops doing so. */
  void handOver() {
    if (!parked.isEmpty()) {
      if (!reactor.isSleeping()) {
        LockSupport.unpark(parked.get(0));
      }
    } else if (waiting == 0 && standby != null) {
      LockSupport.unpark(standby);
      standby = null;
    }
  }

  /** Returns whether an application thread is in a wait, and so looks after the links. */
  boolean isAnyoneWaiting() {
    return waiting > 0;
  }

  /** Has this thread unparked when the last waiter leaves. */
  void standBy() {
    standby = Thread.currentThread();
  }

  /** Without the lock the value may be stale, which costs the caller one look under it. */
  long applicationPolls() {
    return applicationPolls;
  }
}
