/** The shm provider. */
module org.jfabric.shm {
  requires transitive org.jfabric;

  exports org.jfabric.shm;

  provides org.jfabric.spi.Provider with
      org.jfabric.shm.ShmProvider;
}
