<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jfabric</groupId>
    <artifactId>jfabric-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>examples</artifactId>
  <description>Lints the examples, and builds each as a project of its own against the built jars</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jfabric</groupId>
      <artifactId>conformance</artifactId>
    </dependency>
  </dependencies>

  <build>
    <!-- Compiled here only for the checks. -->
    <sourceDirectory>uds-provider/src/main/java</sourceDirectory>
    <testSourceDirectory>uds-provider/src/test/java</testSourceDirectory>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-invoker-plugin</artifactId>
        <version>3.9.1</version>
        <configuration>
          <projectsDirectory>${project.basedir}</projectsDirectory>
          <pomIncludes>uds-provider/pom.xml</pomIncludes>
          <cloneProjectsTo>${project.build.directory}/projects</cloneProjectsTo>
          <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
          <settingsFile>settings.xml</settingsFile>
          <mergeUserSettings>true</mergeUserSettings>
          <goals>verify</goals>
          <properties>
            <jfabric.require>uds</jfabric.require>
            <jfabric.rule>${jfabric.providerRules}</jfabric.rule>
          </properties>
          <skipInvocation>${skipTests}</skipInvocation>
          <streamLogsOnFailures>true</streamLogsOnFailures>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>install</goal>
              <goal>run</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
