package org.jfabric.api;

/** The type of the value that an atomic works on. Its address must be a multiple of its size. */
public enum AtomicType {
  INT,
  LONG,
  FLOAT,
  DOUBLE;

  /** Returns the size of a value. */
  public int bytes() {
    return this == INT || this == FLOAT ? 4 : 8;
  }

  /** Returns whether this is {@link #INT} or {@link #LONG}. */
  public boolean isInteger() {
    return this == INT || this == LONG;
  }
}
