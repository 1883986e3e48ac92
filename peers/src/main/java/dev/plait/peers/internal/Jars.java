package dev.plait.peers.internal;

import dev.plait.benchmarks.internal.Installed;
import dev.plait.benchmarks.internal.Jvms;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A store's own jars, fetched by Maven as an application that depends on nothing else would get them. */
final class Jars {
    /** Libraries of Plait's that a store may have in another version, cut into other jars. */
    private static final Pattern RIVALS = Pattern.compile("(netty|jackson|metrics|snappy|slf4j|zstd)-.*");

    private Jars() {}

    /** Takes a key of {@code peers.properties}. */
    static Path of(String name) throws IOException, InterruptedException {
        Properties all = new Properties();
        try (InputStream in = Jars.class.getResourceAsStream("/peers.properties")) {
            all.load(in);
        }
        String[] artifact = all.getProperty(name).split(":", -1);
        Path directory = Files.createDirectories(Installed.cache("peers").resolve(name + "-" + artifact[2]));
        Path jars = directory.resolve("lib");
        if (!Files.exists(jars)) {
            Files.writeString(directory.resolve("pom.xml"), """
                    <project>
                      <modelVersion>4.0.0</modelVersion>
                      <groupId>local</groupId><artifactId>peer</artifactId><version>1</version>
                      <dependencies><dependency>
                        <groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>
                      </dependency></dependencies>
                    </project>
                    """.formatted((Object[]) artifact));
            var unused = Jvms.output(new ProcessBuilder(
                            "mvn",
                            "-B",
                            "-q",
                            "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies")
                    .directory(directory.toFile())
                    .redirectErrorStream(true));
            Files.move(directory.resolve("target/dependency"), jars);
        }
        return jars;
    }

    /** The store's jars, and then the benchmark's. */
    static String classPath(String name) throws IOException, InterruptedException {
        Stream<String> own = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(entry -> !RIVALS.matcher(new File(entry).getName()).matches());
        return Stream.concat(Stream.of(of(name) + File.separator + "*"), own)
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** Options that open these packages, each given as {@code module/package}, to the class path. */
    static List<String> opening(String packages) {
        return Pattern.compile("\\s+")
                .splitAsStream(packages.strip())
                .map(one -> "--add-opens=" + one + "=ALL-UNNAMED")
                .toList();
    }
}
