package dev.plait.runtime.internal.deploy;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.TransactionalMethod;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.Types;
import dev.plait.runtime.internal.object.Counters;
import dev.plait.runtime.internal.object.ObjectClass;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** Finds a bundle's shared classes, and puts them through what a server will. It reports all problems at once. */
final class Vetting {
    private static final int MAX_CLASSES = 1024;
    private static final int MAX_PROBLEMS = 20;
    private static final List<String> ANNOTATIONS = Stream.of(
                    Accessor.class, Mutator.class, MutatorAccessor.class, TransactionalMethod.class)
            .map(Class::descriptorString)
            .toList();

    private final Bundle bundle;
    private final ClassLoader loader;
    private final Map<String, Header> headers = new TreeMap<>();

    private record Header(boolean concrete, boolean annotated, List<String> parents) {}

    private Vetting(String name, Bundle bundle) {
        this.bundle = bundle;
        this.loader = new BundleLoader(name, bundle);
    }

    /**
     * Returns the names of the classes that can have remote views.
     *
     * @param wanted none means all that are annotated; one without annotations may be only a type argument
     */
    static List<String> sharedClasses(String name, Bundle bundle, List<String> wanted, int serverRelease) {
        Vetting vetting = new Vetting(name, bundle);
        bundle.paths().stream()
                .filter(path -> path.endsWith(".class"))
                .forEach(path -> vetting.read(path, serverRelease));
        return vetting.vet(
                wanted.isEmpty()
                        ? vetting.annotated()
                        : wanted.stream().distinct().sorted().toList());
    }

    private void read(String path, int serverRelease) {
        byte[] file = requireNonNull(bundle.read(path));
        int release = Bytecode.releaseOf(file);
        int ownRelease = Runtime.version().feature();
        int usable = Math.min(serverRelease, ownRelease);
        if (release > usable) {
            throw new PlaitException(path + " is compiled for Java " + release + ", and "
                    + (release > serverRelease
                            ? "the server runs on " + serverRelease
                            : "this program, which checks it, runs on " + ownRelease)
                    + ". Compile with --release " + usable + ", or use a newer JDK.");
        }
        ClassNode node = new ClassNode();
        try {
            if (release < 0) {
                throw new IllegalArgumentException("no class file");
            }
            Bytecode.reader(file).accept(node, ClassReader.SKIP_CODE);
        } catch (RuntimeException e) {
            throw new PlaitException(path + " is damaged, or no class file. Build its jar again.", e);
        }
        if (path.equals(node.name + ".class")) {
            boolean annotated = node.methods.stream()
                    .flatMap(method ->
                            Stream.ofNullable(method.visibleAnnotations).flatMap(List::stream))
                    .anyMatch(annotation -> ANNOTATIONS.contains(annotation.desc));
            List<String> parents = Stream.concat(Stream.ofNullable(node.superName), node.interfaces.stream())
                    .map(parent -> parent.replace('/', '.'))
                    .toList();
            boolean concrete = !Modifier.isAbstract(node.access) && node.outerClass == null;
            headers.put(node.name.replace('/', '.'), new Header(concrete, annotated, parents));
        }
    }

    private List<String> annotated() {
        List<String> names = headers.entrySet().stream()
                .filter(one -> one.getValue().concrete && isAnnotated(one.getKey(), new HashSet<>()))
                .map(Map.Entry::getKey)
                .toList();
        if (names.isEmpty()) {
            throw new PlaitException(
                    "None of these " + headers.size() + " classes has a method marked @Accessor, @Mutator,"
                            + " @MutatorAccessor or @TransactionalMethod. Deploy the jar that has your shared classes or, if they have only getters and setters, name them.");
        }
        return names;
    }

    private boolean isAnnotated(String name, Set<String> seen) {
        Header header = headers.get(name);
        return header != null
                && seen.add(name)
                && (header.annotated || header.parents.stream().anyMatch(parent -> isAnnotated(parent, seen)));
    }

    private List<String> vet(List<String> names) {
        if (names.size() > MAX_CLASSES) {
            throw new TooLargeException("A deployment has at most 1,024 shared classes, and this has " + names.size()
                    + ". Name those that need remote views.");
        }
        List<String> passed = new ArrayList<>();
        List<String> problems = new ArrayList<>();
        boolean fatal = false;
        for (String name : names) {
            String problem = problemWith(name);
            if (problem == null) {
                passed.add(name);
            } else {
                problems.add(problem);
                fatal |= !headers.containsKey(name) || isAnnotated(name, new HashSet<>());
            }
        }
        if (fatal || passed.isEmpty()) {
            throw new PlaitException(
                    "Nothing was deployed. Mend what follows, or name only the classes that need remote views.\n"
                            + problems.stream().limit(MAX_PROBLEMS).collect(Collectors.joining("\n"))
                            + (problems.size() > MAX_PROBLEMS
                                    ? "\nAnd " + (problems.size() - MAX_PROBLEMS) + " more."
                                    : ""));
        }
        return passed;
    }

    private @Nullable String problemWith(String name) {
        if (!headers.containsKey(name)) {
            return "There is no class " + name + ". Give its package too, and write a nested one as Outer$Inner.";
        }
        try {
            Type type = standIn(Class.forName(name, true, loader));
            List<String> missing = type == null
                    ? List.of()
                    : new ObjectClass(type, new Codecs(Map.of()), null, new Counters(), () -> 0)
                            .behaviour()
                            .missing();
            return missing.isEmpty() ? null : lacks(name, String.join(", ", missing));
        } catch (ClassNotFoundException | RuntimeException | LinkageError e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof ClassNotFoundException absent) {
                    return lacks(name, String.valueOf(absent.getMessage()));
                }
            }
            return e instanceof PlaitException
                    ? e.getMessage()
                    : name + " cannot be loaded: " + Objects.requireNonNullElse(e.getCause(), e);
        }
    }

    private static String lacks(String name, String missing) {
        return name + " needs " + missing + ", which the deployment lacks. Add the jar that has it.";
    }

    /** A generic class is checked with text for its type arguments. Where that does not fit, only its first use can tell. */
    private static @Nullable Type standIn(Class<?> raw) {
        boolean takesText = Arrays.stream(raw.getTypeParameters())
                .flatMap(variable -> Arrays.stream(variable.getBounds()))
                .allMatch(bound -> Types.raw(bound).isAssignableFrom(String.class));
        int count = raw.getTypeParameters().length;
        return count == 0 ? raw : takesText ? Types.applied(raw, Collections.nCopies(count, String.class)) : null;
    }
}
