<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>example</groupId>
    <artifactId>shop</artifactId>
    <version>1</version>
  </parent>
  <artifactId>embedded</artifactId>
  <description>Embeds the store, and a cluster, under the versions that Spring Boot 3.5 forces.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>3.5.16</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>example</groupId>
      <artifactId>model</artifactId>
      <version>1</version>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-server</artifactId>
    </dependency>
  </dependencies>
</project>
