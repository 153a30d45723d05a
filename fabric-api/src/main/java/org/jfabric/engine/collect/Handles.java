package org.jfabric.engine.collect;

/**
 * The name of a reusable slot: its id in the low half, and its generation in the high half. A slot
 * gets a new generation when it is freed, so a handle that comes late names nothing.
 */
public final class Handles {
  private Handles() {}

  public static long of(int id, int generation) {
    return (long) generation << Integer.SIZE | id;
  }

  public static int id(long handle) {
    return (int) handle;
  }
}
