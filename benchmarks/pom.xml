<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jfabric</groupId>
    <artifactId>jfabric-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>benchmarks</artifactId>
  <description>JMH benchmarks</description>

  <dependencies>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>fabric-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>provider-tcp</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>provider-shm</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>provider-ucx</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>provider-verbs</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>conformance</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
