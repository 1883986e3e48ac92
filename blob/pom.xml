<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.plait</groupId>
    <artifactId>plait-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>plait-blob</artifactId>
  <description>Large files in deduplicated chunks, with JPEGs recompressed.</description>

  <dependencies>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-objects</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-codec-jni</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-server</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- A mem: store is full at half the heap, and one test fills it. -->
          <argLine>--enable-native-access=ALL-UNNAMED -Xmx256m</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
