/** The API, with the providers that need no native code. */
module org.jfabric.standard {
  requires transitive org.jfabric;
  requires transitive org.jfabric.shm;
  requires org.jfabric.tcp;
}
