<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>command</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>src/archive/jfabric</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>755</fileMode>
    </file>
    <file>
      <source>../LICENSE</source>
      <fileMode>644</fileMode>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <fileMode>644</fileMode>
      <directoryMode>755</directoryMode>
    </dependencySet>
  </dependencySets>
</assembly>
