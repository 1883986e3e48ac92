package dev.plait.runtime.internal.check;

import dev.plait.runtime.CodecException;
import dev.plait.runtime.UnsuitableClassException;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.Handles;
import dev.plait.runtime.internal.codec.StateCodec;
import dev.plait.runtime.internal.codec.Types;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.FieldInsnNode;

/** Decides whether a class can be shared. */
public final class ClassInspector {
    private static final ClassValue<SharedClass> PASSED = new ClassValue<>() {
        @Override
        protected SharedClass computeValue(Class<?> type) {
            return new ClassInspector(type, new Codecs(Map.of())).inspect();
        }
    };

    private final Type type;
    private final Class<?> raw;
    private final Codecs codecs;
    private final ClassFiles files;
    private final MethodReader reader;
    private final Set<String> problems = new LinkedHashSet<>();

    private ClassInspector(Type type, Codecs codecs) {
        this.type = type;
        this.raw = Types.raw(type);
        this.codecs = codecs;
        this.files = new ClassFiles(raw);
        this.reader = new MethodReader(type, files, codecs, problems);
    }

    /**
     * Reads the class, and runs its empty constructor if that passes the checks. A plain class is read only once.
     *
     * @throws UnsuitableClassException with every problem found
     */
    public static SharedClass inspect(Type type, Codecs codecs) {
        return type instanceof Class<?> plain && codecs.areStandard()
                ? PASSED.get(plain)
                : new ClassInspector(type, codecs).inspect();
    }

    private SharedClass inspect() {
        if (Types.isJdk(raw) || raw.isInterface() || raw.isEnum() || raw.isRecord() || raw.isArray()) {
            throw new UnsuitableClassException(
                    raw,
                    List.of(
                            Types.name(raw) + " is not a plain class of your own, so no view can"
                                    + " stand in for it. Write a class that holds it in a field, or use a built-in collection."));
        }
        boolean instantiable = checkDeclaration();
        boolean storable = checkMembers();
        Method fork = null;
        List<SharedMethod> methods = new ArrayList<>();
        for (List<Method> family : MethodFinder.families(type)) {
            if (isFork(family.get(0))) {
                fork = family.get(0);
            } else {
                SharedMethod method = reader.read(family);
                if (method != null) {
                    methods.add(method);
                }
            }
        }
        checkLogNames(methods);
        boolean constructorIsSafe = new BodyRules(raw, files, problems).check(methods);
        if (instantiable && storable) {
            checkState(constructorIsSafe, fork != null);
        }
        if (!problems.isEmpty()) {
            throw new UnsuitableClassException(raw, List.copyOf(problems));
        }
        return new SharedClass(raw, fork, List.copyOf(methods));
    }

    private boolean checkDeclaration() {
        String name = Types.name(raw);
        if (Modifier.isFinal(raw.getModifiers()) || raw.isSealed()) {
            String modifier = raw.isSealed() ? "sealed" : "final";
            problems.add(name + " is " + modifier + ", so no view can extend it. Remove " + modifier + ".");
        }
        if (Modifier.isAbstract(raw.getModifiers())) {
            problems.add(name + " is abstract. Open a concrete subclass.");
            return false;
        } else if (raw.isAnonymousClass() || (raw.isMemberClass() && !Modifier.isStatic(raw.getModifiers()))) {
            problems.add(name + " is an inner class, tied to an instance of " + Types.name(raw.getEnclosingClass())
                    + ". Make it a static nested class.");
            return false;
        }
        return true;
    }

    /** Returns whether each field, taken alone, can be stored. */
    private boolean checkMembers() {
        boolean storable = true;
        Class<?> level = raw;
        for (; !Types.isJdk(level); level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    storable &= checkField(field);
                }
            }
            for (Method method : level.getDeclaredMethods()) {
                boolean isPrivate = Modifier.isPrivate(method.getModifiers());
                if ((isPrivate || Modifier.isStatic(method.getModifiers()))
                        && !MethodReader.annotations(method).isEmpty()) {
                    reader.problem(
                            method,
                            "is " + (isPrivate ? "private" : "static") + ", so the view cannot intercept it and its"
                                    + " annotation has no effect. Remove one or the other.");
                }
            }
        }
        if (level != Object.class) {
            problems.add(Types.name(raw) + " extends " + level.getName()
                    + ", whose methods have no annotations. Hold one in a" + " field instead.");
        }
        return storable && level == Object.class;
    }

    private boolean checkField(Field field) {
        String name = Types.name(field.getDeclaringClass()) + "." + field.getName();
        if (!Modifier.isPrivate(field.getModifiers())) {
            problems.add(
                    name + " is not private, and the view cannot intercept a field. Make it private and add a getter.");
        }
        try {
            if (Modifier.isTransient(field.getModifiers()) && !codecs.hasCustomCodec(raw) && losesInitialValue(field)) {
                problems.add(name + " is transient and set by a constructor, but " + Types.name(raw)
                        + " has no empty constructor to set it"
                        + " when the state is read. Add one, which may be private, or fill the field on first use.");
            }
            if (Modifier.isTransient(field.getModifiers())
                    || Handles.isLogger(field.getType())
                    || codecs.hasCustomCodec(raw)) {
                return true;
            } else if (Handles.isPlaitApi(field.getType())) {
                problems.add(name
                        + " holds another Plait object, which is no part of this one's state. Store its name, or make"
                        + " the field transient and use it in a @TransactionalMethod.");
                return false;
            }
            codecs.values(Types.resolve(field.getGenericType(), type));
            return true;
        } catch (CodecException e) {
            problems.add(
                    name + " cannot be stored. " + e.getMessage() + " A field that is not state can be transient.");
            return false;
        }
    }

    private boolean losesInitialValue(Field field) {
        if (FieldAccess.isHandle(field) || files.declared(raw, "<init>", "()V") != null) {
            return false;
        }
        return files.methods(field.getDeclaringClass()).stream()
                .filter(code -> code.node.name.equals("<init>"))
                .flatMap(code -> code.instructions().stream())
                .anyMatch(at -> at.getOpcode() == Opcodes.PUTFIELD && field.equals(files.field((FieldInsnNode) at)));
    }

    private boolean isFork(Method method) {
        return method.getName().equals("fork")
                && method.getParameterCount() == 0
                && Types.raw(Types.resolve(method.getGenericReturnType(), type)) == raw
                && MethodReader.annotations(method).isEmpty();
    }

    private void checkLogNames(List<SharedMethod> methods) {
        Map<String, SharedMethod> claimed = new HashMap<>();
        for (SharedMethod method : methods) {
            List<String> names = new ArrayList<>(method.aliases());
            names.add(method.logName());
            for (String name : method.kind().logged() ? names : List.<String>of()) {
                SharedMethod other = claimed.put(name, method);
                if (other != null) {
                    reader.problem(
                            method.method(),
                            "and another " + other.method().getName() + " are both logged as " + name
                                    + ", where _ is any class of yours. Give the newer one its own name, as in @Mutator(name = \"...\").");
                }
            }
        }
    }

    /** The kind and order of a collection show only in an instance, so the starting state is put to the test. */
    private void checkState(boolean constructorIsSafe, boolean forks) {
        try {
            StateCodec<Object> state = codecs.state(type);
            if (constructorIsSafe && state.hasEmptyConstructor()) {
                Object initial = state.newInstance();
                state.checkStorable(initial);
                if (!forks) {
                    state.copy(initial);
                }
            }
        } catch (CodecException e) {
            problems.add(String.valueOf(e.getMessage()));
        }
    }
}
