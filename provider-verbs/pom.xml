<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jfabric</groupId>
    <artifactId>jfabric-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>provider-verbs</artifactId>
  <description>RDMA through libibverbs</description>

  <dependencies>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>native-support</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>conformance</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
