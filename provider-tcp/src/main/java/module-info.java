/** The tcp provider. */
module org.jfabric.tcp {
  requires org.jfabric;

  provides org.jfabric.spi.Provider with
      org.jfabric.tcp.TcpProvider;
}
