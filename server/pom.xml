<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.plait</groupId>
    <artifactId>plait-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>plait-server</artifactId>
  <description>Assembles a node, as a server or embedded in an application.</description>

  <dependencies>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-sequencer</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-logunit</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-objects</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-protocol</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-logunit</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
