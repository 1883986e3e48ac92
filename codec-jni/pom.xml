<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.plait</groupId>
    <artifactId>plait-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>plait-codec-jni</artifactId>
  <description>Native code: byte-exact JPEG recompression, batched RSA on a GPU, io_uring and NVMe.</description>

  <properties>
    <module.name>dev.plait.codec</module.name>
    <native.strict>ON</native.strict>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>1.5.7-28</version>
    </dependency>
  <dependency>
      <groupId>org.jcuda</groupId>
      <artifactId>jcuda</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.jcuda</groupId>
      <artifactId>jcuda-natives</artifactId>
      <classifier>linux-x86_64</classifier>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <!-- NVRTC compiles the RSA kernel at run time, for the GPU that it finds. -->
      <resource>
        <directory>src/main/cpp/rsa</directory>
        <targetPath>dev/plait/codec/internal/rsa</targetPath>
        <excludes>
          <exclude>*emulat*</exclude>
          <exclude>*ifma*</exclude>
        </excludes>
      </resource>
    </resources>
  </build>

  <profiles>
    <!-- A newer compiler's warnings must not stop a user's first build. -->
    <profile>
      <id>quick</id>
      <activation>
        <property>
          <name>quick</name>
        </property>
      </activation>
      <properties>
        <native.strict>OFF</native.strict>
      </properties>
    </profile>
    <profile>
      <id>native</id>
      <activation>
        <os>
          <name>Linux</name>
        </os>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>native</id>
                <phase>process-classes</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>bash</executable>
                  <arguments>
                    <argument>src/main/cpp/build.sh</argument>
                    <argument>${project.build.directory}/native</argument>
                    <argument>${project.build.outputDirectory}/dev/plait/codec/internal/linux-${os.arch}</argument>
                    <argument>-DJAVA_HOME=${java.home}</argument>
                    <argument>-DPLAIT_STRICT=${native.strict}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
