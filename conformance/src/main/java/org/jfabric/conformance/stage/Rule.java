package org.jfabric.conformance.stage;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a static method that returns the {@link Script} of a rule, and is named for what it says.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Rule {
  /** The id in the contract. */
  String value();

  Venue venue() default Venue.ANYWHERE;

  /** Whether it mostly waits, so that other rules can run meanwhile. */
  boolean waits() default false;
}
