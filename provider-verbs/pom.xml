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

  <properties>
    <guava.package>org.jfabric.shaded.verbs</guava.package>
  </properties>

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
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-console</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
      <plugin>
        <!-- For the tests that run in the guest, where Maven would take minutes. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>libraries</id>
            <configuration>
              <includeScope>test</includeScope>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
