/** What the providers on native libraries share. Not an API. */
module org.jfabric.natives {
  requires transitive org.jfabric;
  requires transitive org.jnrproject.ffi;
  requires com.google.common;
  requires jffi;

  exports org.jfabric.natives;
}
