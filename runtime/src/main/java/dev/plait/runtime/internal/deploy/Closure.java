package dev.plait.runtime.internal.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;

/** Makes a bundle of loaded classes and all that their files refer to. */
final class Closure {
    private static final int UTF8 = 1;
    private static final int CLASS = 7;
    private static final Pattern IN_DESCRIPTOR = Pattern.compile("L([^;<>()\\[:. ]+)[;<]");

    private final ClassLoader loader;
    private final Bundle bundle;
    private final Set<Need> met = new HashSet<>();
    private final Deque<Need> waiting = new ArrayDeque<>();

    /** A class that only surrounds another has to load, but never runs: it may be a whole program's main class. */
    private record Need(String name, boolean runs) {}

    private Closure(ClassLoader loader, Bundle bundle) {
        this.loader = loader;
        this.bundle = bundle;
    }

    static Bundle of(List<Class<?>> classes) {
        Bundle bundle = new Bundle();
        for (Class<?> type : classes) {
            if (type.getClassLoader() != null) {
                new Closure(type.getClassLoader(), bundle)
                        .collect(type.getName().replace('.', '/'));
            }
            if (!bundle.has(Bundle.pathOf(type.getName()))) {
                throw new PlaitException(
                        type.getName() + " is part of the JDK or Plait, or its class loader does not give"
                                + " out its file. Name only classes of your own, or deploy their jar.");
            }
        }
        return bundle;
    }

    private void collect(String first) {
        need(first, true);
        while (!waiting.isEmpty()) {
            Need need = waiting.remove();
            String path = need.name + ".class";
            byte[] file = fileAt(path);
            if (file != null) {
                if (!bundle.has(path)) {
                    bundle.add(path, file);
                }
                follow(file, need.runs);
            }
        }
    }

    private void need(@Nullable String name, boolean runs) {
        if (name != null && met.add(new Need(name, runs))) {
            waiting.add(new Need(name, runs));
        }
    }

    private byte @Nullable [] fileAt(String path) {
        if (Bundle.isProvided(path) || ClassLoader.getPlatformClassLoader().getResource(path) != null) {
            return null;
        }
        try (InputStream in = loader.getResourceAsStream(path)) {
            return in == null ? null : in.readNBytes(Bundle.MAX_FILE_BYTES + 1);
        } catch (IOException e) {
            throw new PlaitException("Cannot read " + path + " from the class path: " + e + ". Deploy its jar.", e);
        }
    }

    private void follow(byte[] file, boolean runs) {
        ClassNode node = new ClassNode();
        Bytecode.reader(file).accept(node, runs ? ClassReader.SKIP_DEBUG : ClassReader.SKIP_CODE);
        need(node.superName, runs);
        node.interfaces.forEach(name -> need(name, runs));
        need(node.nestHostClass, false);
        need(node.outerClass, false);
        node.innerClasses.stream()
                .filter(inner -> inner.name.equals(node.name))
                .forEach(own -> need(own.outerName, false));
        if (runs) {
            // Written anew without these, its constant pool names only what it uses.
            node.nestHostClass = null;
            node.nestMembers = null;
            node.outerClass = null;
            node.innerClasses.clear();
            ClassWriter writer = new ClassWriter(0);
            node.accept(writer);
            needConstants(writer.toByteArray());
        }
    }

    private void needConstants(byte[] file) {
        ClassReader reader = new ClassReader(file);
        char[] buffer = new char[reader.getMaxStringLength()];
        for (int i = 1; i < reader.getItemCount(); i++) {
            int at = reader.getItem(i);
            int tag = at == 0 ? 0 : reader.readByte(at - 1);
            if (tag == CLASS) {
                need(reader.readUTF8(at, buffer), true);
            } else if (tag == UTF8) {
                Matcher names = IN_DESCRIPTOR.matcher(new String(file, at + 2, reader.readUnsignedShort(at), UTF_8));
                while (names.find()) {
                    need(names.group(1), true);
                }
            }
        }
    }
}
