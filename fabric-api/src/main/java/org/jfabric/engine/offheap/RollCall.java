package org.jfabric.engine.offheap;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Finds out that no thread is still inside an accessor that began before a region's close, with no
 * atomic instruction in any accessor. It is for JDKs without arenas, whose close does much the
 * same: one look at all stacks clears most threads, and each other one is cleared when it is next
 * seen outside, or begins another accessor. Any thread may call it.
 */
public final class RollCall {
  /** Marks a thread that is inside an accessor. */
  private static final String ACCESSORS = "org.jfabric.engine.memory.RegionAccessors";

  private static final String REGION = "org.jfabric.engine.memory.Region";

  private static final int MOST_LOOKS = 1000;
  private static final long LOOK_AGAIN_NANOS = 1_000_000;
  private static final Set<Thread> ANSWERED = ConcurrentHashMap.newKeySet();

  private static volatile boolean isUnderWay;

  private RollCall() {}

  /** Each accessor calls it before it checks that its region is open. */
  public static void answer() {
    if (!Block.IS_GUARDED && isUnderWay) {
      ANSWERED.add(Thread.currentThread());
    }
  }

  /** Returns whether every accessor that was running at the call has ended. */
  static synchronized boolean take() {
    boolean interrupted = Thread.interrupted(); // It would end every pause at once.
    ANSWERED.clear();
    isUnderWay = true;
    try {
      Set<Thread> missing = new HashSet<>();
      Thread.getAllStackTraces()
          .forEach(
              (thread, stack) -> {
                if (isInside(stack)) {
                  missing.add(thread);
                }
              });
      for (int looks = 0; looks < MOST_LOOKS && !missing.isEmpty(); looks++) {
        LockSupport.parkNanos(RollCall.class, LOOK_AGAIN_NANOS);
        missing.removeIf(thread -> ANSWERED.contains(thread) || !isInside(thread.getStackTrace()));
      }
      return missing.isEmpty();
    } finally {
      isUnderWay = false;
      ANSWERED.clear();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** One that is leaving is done with the memory, and may be waiting for the caller. */
  private static boolean isInside(StackTraceElement[] stack) {
    boolean isLeaving = false;
    for (StackTraceElement frame : stack) {
      if (frame.getClassName().equals(ACCESSORS)) {
        return !isLeaving;
      }
      isLeaving |= frame.getClassName().equals(REGION) && frame.getMethodName().equals("leave");
    }
    return false;
  }
}
