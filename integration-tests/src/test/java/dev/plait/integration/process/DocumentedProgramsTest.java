package dev.plait.integration.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every Java block in the manual is a whole program. It needs no JVM flag, and prints the block that follows it. One
 * that needs a framework names its package, and is a copy of a file that its own module's tests run.
 */
class DocumentedProgramsTest {
    private static final Pattern BLOCK =
            Pattern.compile("```java\\n(.*?)```\\n(?:\\s*```text\\n(.*?)```)?", Pattern.DOTALL);

    private record Example(String where, String source, String output) {
        boolean isCopy() {
            return source.startsWith("package ");
        }
    }

    @TempDir
    Path scratch;

    @TestFactory
    Stream<DynamicTest> onThisJdk() throws IOException {
        return tests(() -> Programs.THIS_JDK);
    }

    @TestFactory
    Stream<DynamicTest> onTheOtherJdk() throws IOException {
        Path jdk = Programs.otherJdk();
        return tests(() -> jdk);
    }

    @Test
    void copiesMatchTheirFiles() throws IOException {
        List<String> files = new ArrayList<>();
        for (String root : List.of("examples/src", "spring-boot-starter/sample/src")) {
            try (Stream<Path> paths = Files.walk(Programs.CHECKOUT.resolve(root))) {
                for (Path file :
                        paths.filter(path -> path.toString().endsWith(".java")).toList()) {
                    files.add(Files.readString(file).replace("\r\n", "\n"));
                }
            }
        }
        assertThat(examples()).filteredOn(Example::isCopy).isNotEmpty().allMatch(copy -> files.contains(copy.source()));
    }

    private Stream<DynamicTest> tests(Supplier<Path> jdk) throws IOException {
        return examples().stream()
                .filter(example -> !example.isCopy())
                .map(example -> DynamicTest.dynamicTest(example.where(), () -> run(example, jdk.get())));
    }

    private void run(Example example, Path jdk) throws Exception {
        Path directory = Files.createTempDirectory(scratch, "example");
        Files.writeString(directory.resolve("Hello.java"), example.source());

        List<String> command = Programs.java(jdk, "Hello.java");
        if (!example.where().startsWith("README.md")) {
            // Launching from source takes twice as long.
            command.set(command.size() - 1, compile(example, directory));
            command.set(command.size() - 2, directory + File.pathSeparator + System.getProperty("java.class.path"));
        }
        // Only native code needs a flag, and its page says so.
        if (example.source().matches("(?s).*dev\\.plait\\.(codec|blob|block).*")) {
            command.add(1, "--enable-native-access=ALL-UNNAMED");
        }

        Programs.Result result = Programs.run(directory, command);

        assertThat(result.err()).as(example.where()).isEmpty();
        assertThat(result.status()).isZero();
        if (example.output() != null) {
            assertThat(result.out()).as(example.where()).isEqualTo(example.output());
        }
    }

    /** Returns the name of the program's class. */
    private static String compile(Example example, Path directory) throws IOException {
        Matcher first = Pattern.compile("(?m)^public (?:final )?class (\\w+)").matcher(example.source());
        assertThat(first.find()).as(example.where()).isTrue();
        Path file = Files.writeString(directory.resolve(first.group(1) + ".java"), example.source());
        ByteArrayOutputStream complaints = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, complaints, "-proc:none", "--release", "17", file.toString());
        assertThat(status).as("%s: %s", example.where(), complaints).isZero();
        return first.group(1);
    }

    private static List<Example> examples() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Programs.CHECKOUT.resolve("README.md")));
        try (Stream<Path> docs = Files.list(Programs.CHECKOUT.resolve("docs"))) {
            docs.filter(page -> page.toString().endsWith(".md")).sorted().forEach(pages::add);
        }
        List<Example> examples = new ArrayList<>();
        for (Path page : pages) {
            String text = Files.readString(page).replace("\r\n", "\n");
            for (Matcher block = BLOCK.matcher(text); block.find(); ) {
                long line = text.substring(0, block.start()).lines().count() + 1;
                examples.add(new Example(page.getFileName() + ":" + line, block.group(1), block.group(2)));
            }
        }
        assertThat(examples).anyMatch(example -> example.where().startsWith("README.md"));
        return examples;
    }
}
