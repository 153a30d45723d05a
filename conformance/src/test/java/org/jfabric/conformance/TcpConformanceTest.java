package org.jfabric.conformance;

class TcpConformanceTest extends ProviderConformance {
  TcpConformanceTest() {
    super("tcp");
  }
}
