<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>example</groupId>
    <artifactId>shop</artifactId>
    <version>1</version>
  </parent>
  <artifactId>model</artifactId>
  <description>A named module that uses objects, collections and tables.</description>

  <dependencies>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-objects</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-txn</artifactId>
    </dependency>
  </dependencies>
</project>
