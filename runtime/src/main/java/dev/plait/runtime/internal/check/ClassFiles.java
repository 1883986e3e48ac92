package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.codec.Types;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds the classes and bytecode that a shared class refers to. It serves one inspection, on one thread. */
@Slf4j
final class ClassFiles {
    private static final int VERSION_OFFSET = 6;

    /** A jar, except for the directory in which Spring Boot packs the application's own classes. */
    private static final Pattern LIBRARY = Pattern.compile("(?!.*-INF/classes[!/]*$).*\\.jar.*");

    private final Class<?> shared;
    private final boolean byNameAlone;
    private final Map<String, Optional<Class<?>>> classes = new HashMap<>();
    private final Map<Class<?>, List<Code>> methods = new HashMap<>();

    ClassFiles(Class<?> shared) {
        this(shared, false);
    }

    /** @param byNameAlone whether the application's classes must be the same ones in a directory as in a jar */
    ClassFiles(Class<?> shared, boolean byNameAlone) {
        this.shared = shared;
        this.byNameAlone = byNameAlone;
    }

    /** The class of an internal name, not initialized; null if it is not on the class path. */
    @Nullable
    Class<?> load(String internalName) {
        Optional<Class<?>> found = classes.get(internalName);
        if (found == null) {
            try {
                found = Optional.of(Class.forName(internalName.replace('/', '.'), false, shared.getClassLoader()));
            } catch (ClassNotFoundException | LinkageError absent) {
                found = Optional.empty();
            }
            classes.put(internalName, found);
        }
        return found.orElse(null);
    }

    /** The binary names of the classes that {@link #load} has not found. */
    List<String> missing() {
        return classes.entrySet().stream()
                .filter(one -> one.getValue().isEmpty())
                .map(one -> one.getKey().replace('/', '.'))
                .sorted()
                .toList();
    }

    /**
     * Whether the class is the application's own: it shares the first two parts of its package name with the shared class
     * or a parent. Libraries are not read, for their caches and guards would pass for mistakes.
     */
    boolean isOwn(Class<?> type) {
        if (Types.isJdk(type) || type.isArray() || type.getPackageName().equals("dev.plait.runtime")) {
            return false;
        }
        for (Class<?> level = shared; level != null; level = level.getSuperclass()) {
            if (organization(level).equals(organization(type))) {
                return true;
            }
        }
        return type.isAssignableFrom(shared) || (byNameAlone ? sameRoot(type) : sameDirectory(type));
    }

    /** As with {@code shop.model} and {@code shop.util}. A short first part, such as {@code com}, is everybody's. */
    private boolean sameRoot(Class<?> type) {
        String root = shared.getPackageName().split("\\.", -1)[0];
        return root.length() > 3 && (type.getPackageName() + ".").startsWith(root + ".");
    }

    private boolean sameDirectory(Class<?> type) {
        java.security.CodeSource source = type.getProtectionDomain().getCodeSource();
        return type.getProtectionDomain() == shared.getProtectionDomain()
                && (source == null
                        || source.getLocation() == null
                        || !LIBRARY.matcher(source.getLocation().getPath()).matches());
    }

    private static String organization(Class<?> type) {
        String name = type.getPackageName();
        int second = name.indexOf('.', name.indexOf('.') + 1);
        return second < 0 ? name : name.substring(0, second);
    }

    /** The methods of one of the application's classes; none if its bytes cannot be had. */
    List<Code> methods(Class<?> type) {
        List<Code> found = methods.get(type);
        if (found == null) {
            found = new ArrayList<>();
            ClassNode file = isOwn(type) ? parse(type) : null;
            if (file != null) {
                for (MethodNode node : file.methods) {
                    found.add(new Code(type, file, node));
                }
            }
            methods.put(type, found);
        }
        return found;
    }

    private static @Nullable ClassNode parse(Class<?> type) {
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            if (in == null) {
                throw new IOException("its class loader does not give out class files");
            }
            byte[] bytes = in.readAllBytes();
            // ASM refuses any version newer than it knows, although the parts read here have not changed since Java 11.
            ByteBuffer.wrap(bytes).putShort(VERSION_OFFSET, (short) Opcodes.V17);
            ClassNode file = new ClassNode();
            new ClassReader(bytes).accept(file, ClassReader.SKIP_FRAMES);
            return file;
        } catch (IOException | RuntimeException e) {
            log.warn(
                    "The bytecode of {} cannot be read, so its method bodies go unchecked and its getters and setters"
                            + " need annotations: {}",
                    type.getName(),
                    e.toString());
            return null;
        }
    }

    @Nullable
    Code declared(Class<?> type, String name, String descriptor) {
        for (Code code : methods(type)) {
            if (code.node.name.equals(name) && code.node.desc.equals(descriptor)) {
                return code;
            }
        }
        return null;
    }

    @Nullable
    Code of(Method method) {
        return declared(
                method.getDeclaringClass(), method.getName(), org.objectweb.asm.Type.getMethodDescriptor(method));
    }

    /** The body that a call runs on an instance of the class, if it is the application's own. */
    @Nullable
    Code resolve(Class<?> type, String name, String descriptor) {
        if (name.equals("<init>")) {
            return declared(type, name, descriptor);
        }
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            Code code = declared(level, name, descriptor);
            if (code != null && code.node.instructions.size() > 0) {
                return code;
            }
        }
        for (Class<?> level = type; level != null && isOwn(level); level = level.getSuperclass()) {
            for (Class<?> parent : level.getInterfaces()) {
                Code code = resolve(parent, name, descriptor);
                if (code != null) {
                    return code;
                }
            }
        }
        return null;
    }

    /** The bodies that a call may run where only the declared class is known: its own, and its sealed subtypes'. */
    Set<Code> candidates(Class<?> type, String name, String descriptor) {
        Set<Code> found = new LinkedHashSet<>();
        Code own = resolve(type, name, descriptor);
        if (own != null) {
            found.add(own);
        }
        if (isOwn(type) && type.isSealed()) {
            for (Class<?> subclass : type.getPermittedSubclasses()) {
                found.addAll(candidates(subclass, name, descriptor));
            }
        }
        return found;
    }

    /** The declaration that an instruction refers to, if it is the application's own. */
    @Nullable
    Field field(FieldInsnNode access) {
        return field(load(access.owner), access.name);
    }

    private @Nullable Field field(@Nullable Class<?> type, String name) {
        if (type == null || !isOwn(type)) {
            return null;
        }
        try {
            return type.getDeclaredField(name);
        } catch (NoSuchFieldException inherited) {
            Field found = field(type.getSuperclass(), name);
            for (Class<?> parent : type.getInterfaces()) {
                found = found == null ? field(parent, name) : found;
            }
            return found;
        }
    }
}
