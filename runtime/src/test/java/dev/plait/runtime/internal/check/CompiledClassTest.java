package dev.plait.runtime.internal.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.internal.codec.Codecs;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** What depends on how a class was compiled and loaded. */
class CompiledClassTest {
    private static final String IMPORTS = "import dev.plait.runtime.*; import java.util.*;\n";
    private static final String CLOCK = """
            class A {
              private long time;
              public long getTime() { return time; }
              @Mutator public void touch() {
                time = System.nanoTime();
              }
            }""";

    @TempDir
    Path directory;

    private Path compile(String source) throws IOException {
        Path out = Files.createTempDirectory(directory, "classes");
        Path file = Files.writeString(out.resolve("A.java"), IMPORTS + source);
        String classPath = System.getProperty("java.class.path");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-cp", classPath, file.toString()))
                .isZero();
        return out;
    }

    /** Inspects a class whose loader gives out changed bytes, or none. */
    private static SharedClass inspect(Path classes, String name, UnaryOperator<byte[]> served) throws Exception {
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()}, CompiledClassTest.class.getClassLoader()) {
                    @Override
                    public InputStream getResourceAsStream(String resource) {
                        try {
                            byte[] bytes = served.apply(Files.readAllBytes(classes.resolve(resource)));
                            return bytes == null ? null : new java.io.ByteArrayInputStream(bytes);
                        } catch (IOException e) {
                            throw new UncheckedIOException(e);
                        }
                    }
                }) {
            return ClassInspector.inspect(loader.loadClass(name), new Codecs(Map.of()));
        }
    }

    private static long fingerprint(Path classes, String type, String method) throws Exception {
        return inspect(classes, type, bytes -> bytes).methods().stream()
                .filter(shared -> shared.method().getName().equals(method))
                .findFirst()
                .orElseThrow()
                .fingerprint();
    }

    @Test
    void fingerprintFollowsBehaviourAndNotNames() throws Exception {
        String original = """
                class A {
                  private final List<String> names = new ArrayList<>();
                  private int total;
                  private int other;
                  @Mutator public void add(List<String> more, Thread.State state) {
                    more.forEach(name -> names.add("n" + name));
                    switch (state) { case NEW -> grow(); case BLOCKED -> total--; default -> {} }
                  }
                  private void grow() { total += 2; }
                }
                """;
        String renamed = original.replace("class A {", """
                class B {
                  @Accessor public Object first(Thread.State state) {
                    switch (state) { case WAITING: case BLOCKED: return 1; default: return Optional.of("x").map(x -> x + 1); }
                  }
                """)
                .replace("void add", "void append")
                .replace("grow", "enlarge")
                .replace("total", "sum")
                .replace("private int sum", "@StoredAs(\"total\") private int sum");
        List<String> changed = List.of(
                original.replace("class A", "class C0").replace("+= 2", "+= 3"),
                original.replace("class A", "class C1").replace("\"n\"", "\"m\""),
                original.replace("class A", "class C2").replace("total--", "other--"),
                original.replace("class A", "class C3").replace("BLOCKED", "WAITING"));
        Path classes = compile(original + renamed + String.join("", changed));
        long expected = fingerprint(classes, "A", "add");
        assertThat(fingerprint(classes, "B", "append")).isEqualTo(expected);
        for (int i = 0; i < changed.size(); i++) {
            assertThat(fingerprint(classes, "C" + i, "add")).as(changed.get(i)).isNotEqualTo(expected);
        }
        // Fingerprints are stored, so this holds for every JDK and every later release.
        assertThat(expected).isEqualTo(2479863046748320581L);
    }

    @Test
    void fingerprintReachesIntoAnonymousClasses() throws Exception {
        String source =
                "class A { private int n; @Mutator void set() { List.of(1).forEach(new java.util.function.Consumer<>() { public void accept(Integer x) { n = x + 1; } }); } }";
        Path classes = compile(source
                + source.replace("class A", "class B")
                + source.replace("class A", "class C").replace("x + 1", "x + 2"));
        assertThat(fingerprint(classes, "A", "set"))
                .isEqualTo(fingerprint(classes, "B", "set"))
                .isNotEqualTo(fingerprint(classes, "C", "set"));
    }

    @Test
    void classFileOfAFutureVersionIsStillChecked() throws Exception {
        Path classes = compile(CLOCK);
        assertThatThrownBy(() -> inspect(
                        classes,
                        "A",
                        bytes -> ByteBuffer.wrap(bytes).putShort(6, (short) 120).array()))
                .hasMessage("""
                        A cannot be shared:
                          - A.touch(A.java:6) reads the clock through System.nanoTime, which differs on every replay. \
                        Use CallContext.now().""");
    }

    @Test
    void withoutBytecodeOnlyDeclarationsAreChecked() throws Exception {
        Path classes =
                compile(CLOCK + CLOCK.replace("class A", "class B").replace("public long", "@Accessor public long"));
        assertThatThrownBy(() -> inspect(classes, "A", bytes -> null))
                .hasMessageContaining("A.getTime has no annotation");
        assertThat(inspect(classes, "B", bytes -> null).methods())
                .hasSize(2)
                .allMatch(method -> method.fingerprint() == 0);
    }

    @Test
    void coverageProbesChangeNothing() throws Exception {
        Path classes = compile(
                "class A { private int n; public int getN() { return n; } public void setN(int n) { this.n = n; } }");
        assertThat(inspect(classes, "A", CompiledClassTest::withProbes).methods())
                .extracting(SharedMethod::kind, SharedMethod::fingerprint)
                .containsExactly(
                        org.assertj.core.groups.Tuple.tuple(SharedMethod.Kind.ACCESSOR, 0L),
                        org.assertj.core.groups.Tuple.tuple(
                                SharedMethod.Kind.MUTATOR, fingerprint(classes, "A", "setN")));
    }

    /** Adds probes in JaCoCo's form: the array goes into a variable, and one entry is set before the return. */
    private static byte[] withProbes(byte[] bytes) {
        ClassNode file = new ClassNode();
        new ClassReader(bytes).accept(file, 0);
        for (MethodNode method : file.methods) {
            InsnList probe = new InsnList();
            probe.add(new VarInsnNode(Opcodes.ALOAD, method.maxLocals));
            probe.add(new InsnNode(Opcodes.ICONST_0));
            probe.add(new InsnNode(Opcodes.ICONST_1));
            probe.add(new InsnNode(Opcodes.BASTORE));
            method.instructions.insertBefore(method.instructions.getLast(), probe);
            method.instructions.insert(new VarInsnNode(Opcodes.ASTORE, method.maxLocals));
            method.instructions.insert(new MethodInsnNode(Opcodes.INVOKESTATIC, file.name, "$jacocoInit", "()[Z"));
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        file.accept(writer);
        return writer.toByteArray();
    }

    @Test
    void classesOfTheSourceLauncherAreChecked() throws Exception {
        Path source = Files.writeString(directory.resolve("Hello.java"), IMPORTS + """
                import dev.plait.runtime.internal.check.*; import dev.plait.runtime.internal.codec.*;
                public class Hello {
                  static class Nested { private int n; int getN() { return n; } }
                  public static void main(String[] arguments) {
                    System.out.println(ClassInspector.inspect(Nested.class, new Codecs(Map.of())).methods().get(0).kind());
                    try {
                      ClassInspector.inspect(A.class, new Codecs(Map.of()));
                    } catch (UnsuitableClassException e) {
                      System.out.println(e.problems());
                    }
                  }
                }
                """ + CLOCK);
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), source.toString())
                .redirectErrorStream(true)
                .start();
        try {
            assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("ACCESSOR")
                    .contains("A.touch(Hello.java:18) reads the clock");
        } finally {
            process.destroyForcibly();
        }
    }
}
