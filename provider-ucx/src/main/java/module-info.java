/** The ucx provider. */
module org.jfabric.ucx {
  requires transitive org.jfabric;
  requires com.google.common;
  requires jucx;
  requires org.jfabric.natives;

  exports org.jfabric.ucx;

  provides org.jfabric.spi.Provider with
      org.jfabric.ucx.UcxProvider;
}
