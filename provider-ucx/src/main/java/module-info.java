/** The ucx provider. */
module org.jfabric.ucx {
  requires transitive org.jfabric;
  requires static com.google.common;
  requires java.logging; // For the jar's own copy of Guava.
  requires jucx;
  requires org.jfabric.natives;

  exports org.jfabric.ucx;

  provides org.jfabric.spi.Provider with
      org.jfabric.ucx.UcxProvider;
}
