/** The verbs provider. */
module org.jfabric.verbs {
  requires transitive org.jfabric;
  requires com.google.common;
  requires org.jfabric.natives;

  exports org.jfabric.verbs;

  provides org.jfabric.spi.Provider with
      org.jfabric.verbs.VerbsProvider;
}
