/** The conformance kit, and providers that inject faults. */
module org.jfabric.conformance {
  requires static com.google.common;
  requires java.logging; // For the jar's own copy of Guava.
  requires com.google.gson;
  requires jdk.management;
  requires transitive org.jfabric;
  requires transitive org.junit.jupiter.api;

  exports org.jfabric.conformance;
  exports org.jfabric.conformance.fault;

  opens org.jfabric.conformance.stage to
      com.google.gson;
  opens org.jfabric.conformance.chaos to
      com.google.gson;
  opens org.jfabric.conformance.run to
      com.google.gson;
}
