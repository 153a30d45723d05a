/** What the providers on native libraries share. Not an API. */
module org.jfabric.natives {
  requires transitive org.jfabric;
  requires transitive org.jnrproject.ffi;
  requires static com.google.common;
  requires java.logging; // For the jar's own copy of Guava.
  requires jffi;

  exports org.jfabric.natives;
}
