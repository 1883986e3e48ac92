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
      <groupId>org.apache.curator</groupId>
      <artifactId>curator-framework</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.zookeeper</groupId>
      <artifactId>zookeeper</artifactId>
    </dependency>
    <!-- ZooKeeper's server needs these two, and does not declare them. -->
    <dependency>
      <groupId>io.dropwizard.metrics</groupId>
      <artifactId>metrics-core</artifactId>
      <version>4.1.12.1</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial.snappy</groupId>
      <artifactId>snappy-java</artifactId>
      <version>1.1.10.5</version>
      <scope>runtime</scope>
    </dependency>
    <!-- ZooKeeper's client loads the first, and its client port speaks TLS only through both. -->
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-classes-epoll</artifactId>
      <scope>runtime</scope>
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
