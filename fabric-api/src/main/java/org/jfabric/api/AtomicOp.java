package org.jfabric.api;

/** How an atomic combines its operand with the value in memory. */
public enum AtomicOp {
  ADD,
  /** Signed for integers; as {@link Math#min(double, double)} for floats and doubles. */
  MIN,
  /** Signed for integers; as {@link Math#max(double, double)} for floats and doubles. */
  MAX,
  /** Integers only. */
  AND,
  /** Integers only. */
  OR,
  /** Integers only. */
  XOR,
  /** Stores the operand. Integers only. */
  SWAP
}
