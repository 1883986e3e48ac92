package dev.plait.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Proves the checks. Each patch in {@code broken-rules} takes one safety rule out of the product. It is compiled and
 * loaded in place of the real class, and the scenario that its header names must then end in the violation that it names.
 */
class BrokenRulesTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("plait.checkout"));
    private static final Path PATCHES = CHECKOUT.resolve("simulator/src/test/resources/broken-rules");
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    static List<String> patches() throws IOException {
        try (Stream<Path> files = Files.list(PATCHES)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @Test
    void everyRuleHasAPatch() throws IOException {
        assertThat(patches().stream().map(name -> name.substring(0, 3)).distinct())
                .containsExactlyElementsOf(IntStream.rangeClosed(1, 11)
                        .mapToObj("R%02d"::formatted)
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("patches")
    void brokenRuleIsCaught(String name, @TempDir Path scratch) throws Exception {
        String patch = Files.readString(PATCHES.resolve(name));
        compile(apply(patch, scratch), scratch);
        List<URL> urls = new ArrayList<>(List.of(scratch.toUri().toURL()));
        for (String entry : CLASS_PATH.split(File.pathSeparator, -1)) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader broken =
                new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Class<?> rules = broken.loadClass(RulesTest.class.getName());
            Constructor<?> constructor = rules.getDeclaredConstructor();
            Method scenario = rules.getDeclaredMethod(field(patch, "Scenario: "));
            constructor.setAccessible(true);
            scenario.setAccessible(true);
            assertThatThrownBy(() -> scenario.invoke(constructor.newInstance()))
                    .cause()
                    .matches(failure -> failure.getClass().getName().equals(Violation.class.getName()))
                    .hasMessageContaining(field(patch, "Violation: "));
        }
    }

    private static String field(String patch, String prefix) {
        return patch.lines()
                .filter(line -> line.startsWith(prefix))
                .findFirst()
                .orElseThrow()
                .substring(prefix.length());
    }

    /** Goes by a hunk's text alone, so that a patch outlives changes elsewhere in its file. */
    private static Path apply(String patch, Path scratch) throws IOException {
        Path original = CHECKOUT.resolve(field(patch, "--- a/"));
        String source = Files.readString(original);
        for (String hunk : Stream.of(patch.split("(?m)^@@.*\n", -1)).skip(1).toList()) {
            assertThat(source).as("the text that the patch changes").containsOnlyOnce(side(hunk, "+"));
            source = source.replace(side(hunk, "+"), side(hunk, "-"));
        }
        return Files.writeString(scratch.resolve(original.getFileName()), source);
    }

    private static String side(String hunk, String without) {
        return hunk.lines()
                .filter(line -> !line.startsWith(without))
                .map(line -> (line.isEmpty() ? "" : line.substring(1)) + "\n")
                .collect(Collectors.joining());
    }

    private static void compile(Path source, Path into) {
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        output,
                        output,
                        "-cp",
                        CLASS_PATH,
                        "--processor-path",
                        CLASS_PATH,
                        "-d",
                        into.toString(),
                        source.toString());
        assertThat(status).as(output.toString(UTF_8)).isZero();
    }
}
