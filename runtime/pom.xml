<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.plait</groupId>
    <artifactId>plait-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>plait-runtime</artifactId>
  <description>What an application embeds: the log client, annotations, views and transactions.</description>

  <dependencies>
    <dependency>
      <groupId>dev.plait</groupId>
      <artifactId>plait-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>net.bytebuddy</groupId>
      <artifactId>byte-buddy</artifactId>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-analysis</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-cbor</artifactId>
      <!-- Only the streaming parser and generator are used. -->
      <exclusions>
        <exclusion>
          <groupId>com.fasterxml.jackson.core</groupId>
          <artifactId>jackson-databind</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.fasterxml.jackson.core</groupId>
          <artifactId>jackson-annotations</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- The jar of an earlier build may have been shaded already. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <!-- Stored bytes must not depend on which Jackson an application brings. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <artifactSet>
            <includes>
              <include>com.fasterxml.jackson.*:*</include>
            </includes>
          </artifactSet>
          <filters>
            <filter>
              <artifact>com.fasterxml.jackson.*:*</artifact>
              <excludes>
                <exclude>META-INF/MANIFEST.MF</exclude>
                <exclude>META-INF/services/**</exclude>
                <exclude>META-INF/versions/**</exclude>
              </excludes>
            </filter>
            <filter>
              <artifact>*:jackson-dataformat-cbor</artifact>
              <excludes>
                <exclude>META-INF/LICENSE</exclude>
                <exclude>META-INF/NOTICE</exclude>
              </excludes>
            </filter>
          </filters>
          <relocations>
            <relocation>
              <pattern>com.fasterxml.jackson</pattern>
              <shadedPattern>dev.plait.runtime.internal.shaded.com.fasterxml.jackson</shadedPattern>
            </relocation>
            <!-- These are Jackson's terms, and must not pass for those of the whole jar. -->
            <relocation>
              <rawString>true</rawString>
              <pattern>^META-INF/([\w-]*LICENSE|NOTICE)$</pattern>
              <shadedPattern>META-INF/jackson/$1</shadedPattern>
            </relocation>
          </relocations>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
