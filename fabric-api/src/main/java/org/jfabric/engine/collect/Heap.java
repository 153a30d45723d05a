package org.jfabric.engine.collect;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.ref.SoftReference;
import java.lang.reflect.Array;
import java.util.concurrent.locks.LockSupport;

/**
 * Carries the engine through a heap that is full for a while. Any thread may call it.
 *
 * <p>Any code can fail then, since even its first use of a class or a string takes heap. So the
 * engine starts no work while the heap {@linkplain #isShort is short}, and what peers send waits in
 * the links. It knows by a cushion that is softly held: the JVM frees that before it throws an
 * {@link OutOfMemoryError}. Work that is under way gets the cushion's room, and {@linkplain #insist
 * waits} where it needs more.
 */
public final class Heap {
  /** How often a thread that is held up should look again. */
  public static final long LOOK_AGAIN_NANOS = 10_000_000;

  /** How long a call waits for heap. It may hold the lock, or be the one who would free some. */
  public static final long CALL_PATIENCE_NANOS = 5_000_000_000L;

  /** After this, the engine does what it can without a cushion, rather than hang. */
  private static final long PATIENCE_NANOS = 30_000_000_000L;

  private static final long LEAST_PAUSE_NANOS = 50_000_000;

  /** On a tight heap, a new cushion must last this long. Whoever filled it may not be done. */
  private static final long PROBATION_NANOS = 200_000_000;

  /** With its header, it is one of G1's smallest regions, and G1 has no use for less. */
  private static final int CUSHION_BYTES = (1 << 20) - 64;

  private static final long AMPLE_BYTES = 16L * CUSHION_BYTES;
  private static final int MOST_CAUSES = 8;

  private static volatile SoftReference<byte[]> cushion = newCushion();
  private static SoftReference<byte[]> onProbation = new SoftReference<>(null);
  private static boolean lacksCushion;
  private static long shortSince;
  private static long nextAttempt;
  private static long restoredAt = System.nanoTime();

  static {

    // The first use of each takes heap.
    pause(0);
    resize(new int[0], 0);
    freeBytes();
  }

  private Heap() {}

  /** Returns whether work should wait. It costs three loads while the heap has room. */
  public static boolean isShort() {
    return cushion.get() == null && staysShort();
  }

  /** Waits until the heap is not short, and returns whether that was in time. */
  @CanIgnoreReturnValue
  public static boolean await(long timeoutNanos) {
    for (long start = System.nanoTime(); isShort(); pause(LOOK_AGAIN_NANOS)) {
      if (System.nanoTime() - start >= timeoutNanos) {
        return false;
      }
    }
    return true;
  }

  /** As {@link #await}, but throws. For the start of a call that must not stop halfway. */
  public static void require(long timeoutNanos) {
    if (!await(timeoutNanos)) {
      throw full();
    }
  }

  /** Returns whether the heap may have been full since this {@link System#nanoTime}. */
  public static synchronized boolean hasRunOutSince(long time) {
    return cushion.get() == null || restoredAt - time > 0;
  }

  /** Returns whether a failure is for lack of memory. The JDK wraps some of those in others. */
  public static boolean isLackOfMemory(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; depth < MOST_CAUSES && cause != null; depth++) {
      if (cause instanceof OutOfMemoryError) {
        return true;
      }
      cause = cause instanceof LinkageError ? null : cause.getCause(); // That one is for ever.
    }
    return false;
  }

  /** Returns the error for a call that gives up, or has the JVM throw its own for lack of room. */
  public static OutOfMemoryError full() {
    return new OutOfMemoryError(
        "The Java heap is full. Free some of it, or raise -Xmx, and make the call again.");
  }

  /** Runs a step that allocates, and has no effect if it cannot, until there is heap for it. */
  public static void insist(Runnable step) {
    for (long start = System.nanoTime(); ; ) {
      try {
        step.run();
        return;
      } catch (OutOfMemoryError e) {
        pauseOrThrow(start, e);
      }
    }
  }

  /** Returns a copy of an array with another length, and waits for heap as {@link #insist} does. */
  @SuppressWarnings("unchecked") // The copy has the array's own type.
  @CanIgnoreReturnValue
  public static <A> A resize(A array, int length) {
    for (long start = System.nanoTime(); ; ) {
      try {
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, Math.min(length, Array.getLength(array)));
        return (A) copy;
      } catch (OutOfMemoryError e) {
        pauseOrThrow(start, e);
      }
    }
  }

  private static void pauseOrThrow(long start, OutOfMemoryError failure) {
    if (System.nanoTime() - start >= CALL_PATIENCE_NANOS) {
      throw failure;
    }
    pause(LEAST_PAUSE_NANOS);
  }

  private static void pause(long nanos) {
    boolean interrupted = Thread.interrupted();
    LockSupport.parkNanos(nanos);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static synchronized boolean staysShort() {
    long now = System.nanoTime();
    if (cushion.get() != null) {
      return false;
    }
    if (!lacksCushion || now - nextAttempt >= PATIENCE_NANOS) {
      shortSince = now; // After so long without a look, it may well be another shortage.
      nextAttempt = now;
      lacksCushion = true;
    }
    if (now - nextAttempt >= 0 && tryToRestore(now)) {
      cushion = onProbation;
      restoredAt = now;
      lacksCushion = false;
    }
    return lacksCushion && now - shortSince < PATIENCE_NANOS;
  }

  /** The JVM also frees a cushion that has long been unused, and that must cost no time. */
  private static boolean tryToRestore(long now) {
    if (onProbation.get() != null) {
      return true;
    }
    try {
      onProbation = newCushion();
      nextAttempt = System.nanoTime() + PROBATION_NANOS;
      return freeBytes() >= AMPLE_BYTES;
    } catch (OutOfMemoryError e) {
      // Each attempt costs a full collection, which must leave the program time to run.
      long end = System.nanoTime();
      nextAttempt = end + Math.max(LEAST_PAUSE_NANOS, 2 * (end - now));
      return false;
    }
  }

  @CanIgnoreReturnValue
  private static long freeBytes() {
    Runtime jvm = Runtime.getRuntime();
    return jvm.maxMemory() - jvm.totalMemory() + jvm.freeMemory();
  }

  private static SoftReference<byte[]> newCushion() {
    return new SoftReference<>(new byte[CUSHION_BYTES]);
  }
}
