package com.example.uds;

import org.jfabric.conformance.ProviderConformance;

class UdsConformanceTest extends ProviderConformance {
  UdsConformanceTest() {
    super("uds");
  }
}
