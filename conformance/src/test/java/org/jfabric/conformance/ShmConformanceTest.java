package org.jfabric.conformance;

class ShmConformanceTest extends ProviderConformance {
  ShmConformanceTest() {
    super("shm");
  }
}
