package dev.plait.integration.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.runtime.Plait;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** An application that is on nobody's class path: its jar, and a client's copy of its classes. */
record App(Path jar, ClassLoader loader) {
    private static final Pattern NAME = Pattern.compile("(?:class|record|enum|interface) (\\w+)");

    /** A source is in the package {@code shop} unless it names another. */
    static App compile(Path parent, String jarName, String... sources) throws IOException {
        Path directory = Files.createTempDirectory(parent, "app");
        Path classes = Files.createDirectory(directory.resolve("classes"));
        List<String> arguments = new ArrayList<>(List.of(
                "-proc:none",
                "-d",
                classes.toString(),
                "-cp",
                Plait.class.getProtectionDomain().getCodeSource().getLocation().getPath()));
        for (String source : sources) {
            Matcher name = NAME.matcher(source);
            assertThat(name.find()).isTrue();
            String header = source.startsWith("package")
                    ? ""
                    : "package shop; import dev.plait.runtime.*; import java.util.*;\n";
            arguments.add(Files.writeString(directory.resolve(name.group(1) + ".java"), header + source)
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        Map<String, byte[]> files = new TreeMap<>();
        try (Stream<Path> all = Files.walk(classes)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                files.put(classes.relativize(file).toString(), Files.readAllBytes(file));
            }
        }
        Path jar = pack(directory.resolve(jarName), files);
        return new App(jar, new URLClassLoader(new URL[] {jar.toUri().toURL()}, App.class.getClassLoader()));
    }

    static Path pack(Path jar, Map<String, byte[]> files) throws IOException {
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                out.putNextEntry(new JarEntry(file.getKey()));
                out.write(file.getValue());
            }
        }
        return jar;
    }

    /** The same classes from their directory, as an IDE runs them. */
    App unpacked() throws IOException {
        return new App(
                jar,
                new URLClassLoader(
                        new URL[] {jar.resolveSibling("classes").toUri().toURL()}, App.class.getClassLoader()));
    }

    byte[] file(String path) throws IOException {
        try (InputStream in = loader.getResourceAsStream(path)) {
            return in.readAllBytes();
        }
    }

    Class<?> type(String simpleName) throws ClassNotFoundException {
        return loader.loadClass("shop." + simpleName);
    }

    static Object call(Object target, String method, Object... arguments) {
        try {
            return Arrays.stream(target.getClass().getMethods())
                    .filter(candidate -> candidate.getName().equals(method))
                    .findAny()
                    .orElseThrow()
                    .invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
