<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.plait</groupId>
    <artifactId>plait-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>plait-integration-tests</artifactId>
  <description>Tests against real stores and processes, and the architecture rules.</description>

  <properties>
    <module.name>dev.plait.integration</module.name>
    <!-- The tests name their own hosts, and ask no name server. -->
    <!-- On two cores the optimizing compiler costs these tests more than it saves them. -->
    <argLine>-XX:TieredStopAtLevel=1 "-Djdk.net.hosts.file=${project.build.testOutputDirectory}/hosts" -Dsun.net.inetaddr.ttl=0</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- For the architecture rules, which need its classes and not Spring's. -->
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-spring-boot-starter</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-examples</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-benchmarks</artifactId>
      <scope>test</scope>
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
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava-testlib</artifactId>
      <version>33.8.0-jre</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludedGroups>alone</excludedGroups>
              <forkCount>2</forkCount>
              <!-- The longest classes then come early enough for both forks to end together. -->
              <runOrder>alphabetical</runOrder>
            </configuration>
          </execution>
          <execution>
            <id>alone</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>alone</groups>
              <!-- A class may have tests of both kinds. -->
              <reportNameSuffix>alone</reportNameSuffix>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
