package org.jfabric.verbs;

import org.jfabric.conformance.ProviderConformance;

/** Runs where the machine has an RDMA device. {@code scripts/test-on-soft-roce} needs none. */
class VerbsConformanceTest extends ProviderConformance {
  VerbsConformanceTest() {
    super("verbs");
  }
}
