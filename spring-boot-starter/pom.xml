<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.plait</groupId>
    <artifactId>plait-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>plait-spring-boot-starter</artifactId>
  <description>A client, transactions, health and metrics for Spring Boot.</description>

  <properties>
    <module.name>dev.plait.spring</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-server</artifactId>
    </dependency>
  </dependencies>
</project>
