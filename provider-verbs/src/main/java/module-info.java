/** The verbs provider. */
module org.jfabric.verbs {
  requires transitive org.jfabric;
  requires static com.google.common;
  requires java.logging; // For the jar's own copy of Guava.
  requires org.jfabric.natives;

  exports org.jfabric.verbs;

  provides org.jfabric.spi.Provider with
      org.jfabric.verbs.VerbsProvider;
}
