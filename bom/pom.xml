<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <!-- No parent, whose versions of other libraries would come along. -->
  <groupId>org.jfabric</groupId>
  <artifactId>jfabric-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>One version for all of JFabric's artifacts</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.jfabric</groupId>
        <artifactId>jfabric</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jfabric</groupId>
        <artifactId>fabric-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jfabric</groupId>
        <artifactId>provider-tcp</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jfabric</groupId>
        <artifactId>provider-shm</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jfabric</groupId>
        <artifactId>provider-ucx</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jfabric</groupId>
        <artifactId>provider-verbs</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jfabric</groupId>
        <artifactId>native-support</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.jfabric</groupId>
        <artifactId>conformance</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <!-- So that `mvn spotless:apply` finds its plugin in every module. -->
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
