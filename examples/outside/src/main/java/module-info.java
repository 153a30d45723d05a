module com.example.hello {
  requires org.jfabric;
}
