package org.jfabric.ucx;

import org.jfabric.conformance.ProviderConformance;

/** The build runs it once over tcp and once over shared memory. */
class UcxConformanceTest extends ProviderConformance {
  UcxConformanceTest() {
    super("ucx");
  }
}
