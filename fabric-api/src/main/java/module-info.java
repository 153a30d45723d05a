/** JFabric's API, its provider interface, and the engine between them. */
module org.jfabric {
  requires static com.google.common;
  requires java.logging; // For the jar's own copy of Guava.
  requires jdk.jfr;
  requires jdk.management;
  requires jdk.net;
  requires jdk.unsupported;
  requires static transitive com.google.errorprone.annotations;
  requires static transitive org.jspecify;

  exports org.jfabric;
  exports org.jfabric.api;
  exports org.jfabric.async;
  exports org.jfabric.job;
  exports org.jfabric.spi;

  uses org.jfabric.spi.Provider;
}
