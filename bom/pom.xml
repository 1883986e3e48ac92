<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <!-- It has no parent, whose versions of Netty, Jackson and the rest it would force on an application. -->
  <groupId>dev.plait</groupId>
  <artifactId>plait-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>One version for all of Plait's libraries.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.plait</groupId>
        <artifactId>plait-protocol</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.plait</groupId>
        <artifactId>plait-sequencer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.plait</groupId>
        <artifactId>plait-logunit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.plait</groupId>
        <artifactId>plait-runtime</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.plait</groupId>
        <artifactId>plait-objects</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.plait</groupId>
        <artifactId>plait-txn</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.plait</groupId>
        <artifactId>plait-server</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.plait</groupId>
        <artifactId>plait-codec-jni</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.plait</groupId>
        <artifactId>plait-proxy</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <!-- So that `mvn spotless:apply` knows the prefix in every module. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
