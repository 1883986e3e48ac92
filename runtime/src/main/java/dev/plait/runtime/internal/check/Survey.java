package dev.plait.runtime.internal.check;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.runtime.StoredWith;
import dev.plait.runtime.internal.codec.Handles;
import dev.plait.runtime.internal.codec.Types;
import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Collects the parts of a {@link Behaviour}, by following code and declared types through the application's classes. */
final class Survey {
    private final Class<?> shared;
    private final ClassFiles files;
    private final Map<String, Long> parts = new TreeMap<>();
    private final Set<Object> met = new HashSet<>();
    private final Deque<Class<?>> waiting = new ArrayDeque<>();

    Survey(Class<?> shared, Type opened) {
        this.shared = shared;
        this.files = new ClassFiles(shared, true);
        meet(opened);
    }

    long hashOf(SharedMethod method) {
        method.parameterTypes().forEach(this::meet);
        meet(method.returnType());
        Code code = files.of(method.method());
        return code == null ? 0 : hashOf(code, code.instructions());
    }

    void addMutator(SharedMethod method) {
        long hash = hashOf(method);
        add("the mutator " + method.logName(), hash);
        method.aliases().forEach(alias -> add("the mutator " + alias, hash));
    }

    Map<String, Long> finish() {
        while (!waiting.isEmpty()) {
            survey(waiting.remove());
        }
        return parts;
    }

    List<String> missing() {
        return files.missing();
    }

    private void add(String name, long hash) {
        parts.merge(name, hash, Long::sum);
    }

    private long hashOf(Code code, List<AbstractInsnNode> instructions) {
        meetAll(instructions);
        return Fingerprint.of(code, instructions, files, shared, reached -> {
            if (met.add(reached)) {
                meet(reached.owner);
                meetAll(reached.instructions());
            }
        });
    }

    private void meetAll(List<AbstractInsnNode> instructions) {
        for (AbstractInsnNode instruction : instructions) {
            if (instruction instanceof TypeInsnNode type) {
                meet(files.load(type.desc));
            } else if (instruction instanceof FieldInsnNode access) {
                meet(files.load(access.owner));
            }
        }
    }

    private void meet(@Nullable Type type) {
        if (type == null || !met.add(type)) {
            return;
        }
        if (type instanceof Class<?> plain) {
            meet(plain.getComponentType());
            if (files.isOwn(plain) && !plain.isSynthetic()) {
                waiting.add(plain);
            }
        } else if (type instanceof ParameterizedType applied) {
            meet(applied.getRawType());
            Arrays.stream(applied.getActualTypeArguments()).forEach(this::meet);
        } else if (type instanceof GenericArrayType array) {
            meet(array.getGenericComponentType());
        } else if (type instanceof WildcardType wildcard) {
            meet(wildcard.getUpperBounds()[0]);
        }
    }

    private void survey(Class<?> type) {
        meet(type.getGenericSuperclass());
        if (type.isAnonymousClass()) {
            return; // It counts with the code that makes it.
        }
        if (type.isSealed()) {
            Arrays.stream(type.getPermittedSubclasses()).forEach(this::meet);
        }
        StoredWith codec = type.getDeclaredAnnotation(StoredWith.class);
        meet(codec == null ? null : codec.value());
        boolean isShared = type.isAssignableFrom(shared);
        String prefix = isShared ? "" : Types.storedName(type, type.getSimpleName()) + ".";
        for (Field field : type.getDeclaredFields()) {
            if (counts(field) && !Modifier.isStatic(field.getModifiers())) {
                add(
                        nameOf(prefix, field),
                        Types.isJdk(field.getType()) ? field.getType().getName().hashCode() : 0);
                meet(Modifier.isTransient(field.getModifiers()) ? null : field.getGenericType());
            }
        }
        String whole = isShared ? "its constructor or static initializer" : "the class " + type.getSimpleName();
        add(
                whole,
                initializers(type, "<init>", prefix)
                        + initializers(type, "<clinit>", prefix)
                        + (isShared ? 0 : overrides(type)));
        if (type.isEnum()) {
            add(
                    whole,
                    Arrays.stream(type.getDeclaredFields())
                            .filter(Field::isEnumConstant)
                            .count());
        }
    }

    /** Cuts an initializer into a part for each field, so that a new field leaves the others alike. Returns the rest's hash. */
    private long initializers(Class<?> type, String name, String prefix) {
        Code code = files.declared(type, name, "()V");
        if (code == null) {
            return 0;
        }
        List<AbstractInsnNode> statement = new ArrayList<>();
        for (AbstractInsnNode instruction : code.instructions()) {
            statement.add(instruction);
            boolean stores =
                    instruction.getOpcode() == Opcodes.PUTFIELD || instruction.getOpcode() == Opcodes.PUTSTATIC;
            Field field = stores ? files.field((FieldInsnNode) instruction) : null;
            if (field != null && field.getDeclaringClass() == type) {
                if (counts(field)) {
                    add(nameOf(prefix, field), hashOf(code, statement));
                }
                statement.clear();
            } else if (statement.size() == 2 && callsParent(instruction, type)) {
                statement.clear();
            }
        }
        return statement.size() > 1 ? hashOf(code, statement) : 0;
    }

    private boolean callsParent(AbstractInsnNode instruction, Class<?> type) {
        return instruction instanceof MethodInsnNode call
                && call.name.equals("<init>")
                && files.load(call.owner) == type.getSuperclass();
    }

    /** No call names these, as when a sorted map calls {@code compareTo}. */
    private long overrides(Class<?> type) {
        Set<String> inherited = new HashSet<>();
        addInherited(type, inherited);
        long sum = 0;
        for (Code code : files.methods(type)) {
            if (!code.isStatic() && inherited.contains(code.node.name)) {
                sum += KeyHash.mix(code.node.name.hashCode() + hashOf(code, code.instructions()));
            }
        }
        return sum;
    }

    private static void addInherited(Class<?> type, Set<String> names) {
        List<Class<?>> parents = new ArrayList<>(Arrays.asList(type.getInterfaces()));
        if (type.getSuperclass() != null) {
            parents.add(type.getSuperclass());
        }
        for (Class<?> parent : parents) {
            Arrays.stream(parent.getDeclaredMethods())
                    .filter(method ->
                            !Modifier.isPrivate(method.getModifiers()) && !Modifier.isStatic(method.getModifiers()))
                    .forEach(method -> names.add(method.getName()));
            addInherited(parent, names);
        }
    }

    private static boolean counts(Field field) {
        return !field.isSynthetic() && !Handles.isLogger(field.getType());
    }

    private static String nameOf(String prefix, Field field) {
        return "the field " + prefix + Types.storedName(field, field.getName());
    }
}
