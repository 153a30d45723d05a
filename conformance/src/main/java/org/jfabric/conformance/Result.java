package org.jfabric.conformance;

/**
 * How one rule went on one provider. Immutable.
 *
 * @param provider the provider's name
 * @param id the rule's id in the contract, such as {@code MSG-1}
 * @param title what the rule says
 * @param outcome how it went
 * @param reason why it failed or was left out; empty if it passed
 * @param details after a failure, both sides' state and output; else any figures that it took
 * @param seconds how long it took
 */
public record Result(
    String provider,
    String id,
    String title,
    Outcome outcome,
    String reason,
    String details,
    double seconds) {
  /** How a rule can go. */
  public enum Outcome {
    PASSED,
    FAILED,
    /** The provider does not declare the capability, and using it was refused as it should be. */
    UNDECLARED,
    /** It needs something that this machine lacks, such as root. */
    SKIPPED
  }

  /** Returns the part of the id before the hyphen. */
  public String group() {
    return id.substring(0, id.indexOf('-'));
  }
}
