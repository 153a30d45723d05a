package org.jfabric.engine.progress;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * Guards a domain. Not reentrant. Uncontended, it costs one compare-and-set and a plain store:
 * waiters are never signalled, they look again.
 */
public final class DomainLock {
  private static final int SPINS = 200;
  private static final long NAP_NANOS = 50_000;
  private static final VarHandle HELD;
  private static final VarHandle SPINNERS;

  static {
    try {
      HELD = MethodHandles.lookup().findVarHandle(DomainLock.class, "held", int.class);
      SPINNERS = MethodHandles.lookup().findVarHandle(DomainLock.class, "spinners", int.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private volatile int held;
  private volatile int spinners;

  public void lock() {
    if (spinners != 0 || !HELD.compareAndSet(this, 0, 1)) {
      contend();
    }
  }

  public void unlock() {
    HELD.setRelease(this, 0);
  }

  /** Lets a waiting thread in, for a holder that loops. */
  void giveWay() {
    if (spinners != 0) {
      unlock();
      contend();
    }
  }

  private void contend() {
    // A thread that polls in a tight loop would otherwise win every time.
    for (int i = 0; i < SPINS && spinners != 0 && held == 0; i++) {
      Thread.onSpinWait();
    }
    while (!tryLock()) {
      LockSupport.parkNanos(this, NAP_NANOS);
    }
  }

  /** Tries for a few microseconds, and returns whether it got the lock. */
  boolean tryLock() {
    SPINNERS.getAndAdd(this, 1);
    boolean acquired = false;
    for (int i = 0; i < SPINS && !acquired; i++) {
      acquired = held == 0 && HELD.compareAndSet(this, 0, 1);
      Thread.onSpinWait();
    }
    SPINNERS.getAndAdd(this, -1);
    return acquired;
  }
}
