<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jfabric</groupId>
    <artifactId>jfabric-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>jfabric</artifactId>
  <description>The one dependency of a working program: the API, with tcp and shm</description>

  <properties>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>fabric-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>provider-tcp</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>provider-shm</artifactId>
    </dependency>
  </dependencies>
</project>
