package example.shop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.testkit.PlaitTest;
import dev.plait.testkit.TestCluster;
import java.io.File;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.devtools.restart.Restarter;

class ShopIT {
    private static final Path JAR = Path.of("target", "shop.jar").toAbsolutePath();

    @TempDir
    Path directory;

    @Test
    @PlaitTest(nodes = 1)
    void fatJarServesAgainstAServer(TestCluster cluster) throws Exception {
        try (RunningShop shop = new RunningShop(directory, "-jar", JAR.toString(), "--plait.url=" + cluster.url())) {
            shop.awaitStart(1);
            List<CompletableFuture<Integer>> buyers = IntStream.range(0, 30)
                    .mapToObj(id -> shop.post("/sales/" + id + "/7"))
                    .toList();

            assertThat(buyers.stream().map(CompletableFuture::join)).containsOnly(200, 409);
            assertThat(shop.get("/report")).isEqualTo("14 sales, 2 left");
            assertClassesResolve(shop, 98);
            assertThat(shop.get("/actuator/metrics/plait.commits")).containsPattern("\"value\":1[4-9]\\.0");
            assertThat(plaitsHealth(shop)).contains("\"status\":\"UP\"");

            cluster.stop(0);
            assertThat(plaitsHealth(shop)).contains("\"status\":\"DOWN\"", "has not answered");
            cluster.start(0);
            assertThat(shop.get("/report")).isEqualTo("14 sales, 2 left");
            assertThat(plaitsHealth(shop)).contains("\"status\":\"UP\"");
        }
    }

    @Test
    void devtoolsReloadsAChangedClassOverAnEmbeddedStore() throws Exception {
        String classPath = unpack();
        try (RunningShop shop = new RunningShop(
                directory,
                "-cp",
                classPath,
                "example.shop.ShopApplication",
                "--spring.devtools.livereload.enabled=false")) {
            shop.awaitStart(1);
            assertThat(shop.post("/sales/a/7").join()).isEqualTo(200);
            assertClassesResolve(shop, 7);

            String changed = Files.readString(Path.of("../src/main/java/example/shop/Stock.java"))
                    .replace(
                            "public int getLeft",
                            "private int reserved = 10; @dev.plait.runtime.Accessor public int getLeft")
                    .replace("return left;", "return left - reserved;");
            Path source = Files.writeString(directory.resolve("Stock.java"), changed);
            assertThat(ToolProvider.getSystemJavaCompiler()
                            .run(
                                    null,
                                    null,
                                    null,
                                    "-proc:none",
                                    "-cp",
                                    classPath,
                                    "-d",
                                    directory.resolve("BOOT-INF/classes").toString(),
                                    source.toString()))
                    .isZero();
            shop.awaitStart(2);

            assertThat(shop.post("/sales/b/3").join()).isEqualTo(200);
            assertThat(shop.get("/report")).isEqualTo("2 sales, 80 left");
            assertClassesResolve(shop, 10);
        }
    }

    private static String plaitsHealth(RunningShop shop) throws Exception {
        return shop.get("/actuator/health/plait");
    }

    private static void assertClassesResolve(RunningShop shop, int sold) throws Exception {
        assertThat(shop.get("/loading/pool")).isEqualTo(sold + " sold");
        assertThat(shop.get("/loading/listener")).isEqualTo(sold + " sold");
        assertThat(shop.get("/loading/check")).contains("Faulty.touch", "System.currentTimeMillis");
        assertThat(shop.log()).doesNotContainPattern("(WARN|ERROR).* (d\\.p|dev\\.plait)\\.");
    }

    /** Lays the application out as an IDE runs it, and returns its class path. */
    private String unpack() throws Exception {
        List<String> classPath =
                new ArrayList<>(List.of(directory.resolve("BOOT-INF/classes").toString()));
        try (FileSystem jar = FileSystems.newFileSystem(JAR);
                Stream<Path> files = Files.walk(jar.getPath("BOOT-INF"))) {
            for (Path file : files.toList()) {
                Path copy = Files.copy(file, directory.resolve(file.toString()));
                if (file.toString().endsWith(".jar")) {
                    classPath.add(copy.toString());
                }
            }
        }
        classPath.add(Path.of(Restarter.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI())
                .toString());
        return String.join(File.pathSeparator, classPath);
    }
}
