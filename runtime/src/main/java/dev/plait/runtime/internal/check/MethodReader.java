package dev.plait.runtime.internal.check;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.TransactionalMethod;
import dev.plait.runtime.internal.check.SharedMethod.Kind;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.Handles;
import dev.plait.runtime.internal.codec.Types;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** Makes a {@link SharedMethod} of a method's declarations, and finds the mistakes in them. */
@RequiredArgsConstructor
final class MethodReader {
    private static final List<Class<? extends Annotation>> ANNOTATIONS =
            List.of(Accessor.class, Mutator.class, MutatorAccessor.class, TransactionalMethod.class);
    private static final List<Kind> KINDS =
            List.of(Kind.ACCESSOR, Kind.MUTATOR, Kind.MUTATOR_ACCESSOR, Kind.TRANSACTIONAL);

    private final Type type;
    private final ClassFiles files;
    private final Codecs codecs;
    private final Set<String> problems;

    static List<Annotation> annotations(Method method) {
        List<Annotation> found = new ArrayList<>();
        for (Annotation annotation : method.getDeclaredAnnotations()) {
            if (ANNOTATIONS.contains(annotation.annotationType())) {
                found.add(annotation);
            }
        }
        return found;
    }

    void problem(Method method, String complaint) {
        Code code = files.of(method);
        String place =
                code == null ? Types.name(method.getDeclaringClass()) + "." + method.getName() : code.place(null);
        problems.add(place + " " + complaint);
    }

    /** Null if it is not even clear what kind of method this is. */
    @Nullable
    SharedMethod read(List<Method> family) {
        Method method = family.get(0);
        Code code = files.of(method);
        checkInterceptable(method);
        Annotation annotation = null;
        for (int i = 0; annotation == null && i < family.size(); i++) {
            List<Annotation> declared = annotations(family.get(i));
            if (declared.size() > 1) {
                problem(
                        family.get(i),
                        "has several of Plait's annotations. Keep one; @MutatorAccessor both writes and reads.");
            }
            annotation = declared.isEmpty() ? null : declared.get(0);
        }
        Kind kind =
                annotation == null ? infer(method, code) : KINDS.get(ANNOTATIONS.indexOf(annotation.annotationType()));
        if (kind == null) {
            problem(
                    method,
                    "has no annotation. Mark it @Accessor, @Mutator, @MutatorAccessor or @TransactionalMethod, or make it"
                            + " private.");
            return null;
        } else if (kind == Kind.MUTATOR && method.getReturnType() != void.class) {
            problem(
                    method,
                    annotation == null
                            ? "is a chained setter, whose result would be a copy and not the shared object. Make it void."
                            : "is a @Mutator but returns a value, which is not known when it is logged. Make it void, or a @MutatorAccessor.");
        }
        List<Type> parameters = new ArrayList<>();
        for (Type parameter : method.getGenericParameterTypes()) {
            parameters.add(Types.resolve(parameter, type));
        }
        List<String> names = logNames(method, annotation, parameters);
        SharedMethod shared = new SharedMethod(
                method,
                kind,
                kind == Kind.ACCESSOR
                        || (annotation instanceof TransactionalMethod transactional && transactional.readOnly()),
                names.get(0),
                List.copyOf(names.subList(1, names.size())),
                List.copyOf(parameters),
                Types.resolve(method.getGenericReturnType(), type),
                keyParameters(family),
                code != null && kind.logged() ? Fingerprint.of(code, files, Types.raw(type)) : 0);
        checkTypes(shared);
        return shared;
    }

    private void checkInterceptable(Method method) {
        int modifiers = method.getModifiers();
        if (Modifier.isFinal(modifiers)) {
            problem(method, "is final, so the view cannot intercept it. Remove final.");
        } else if (!Modifier.isPublic(modifiers)
                && !Modifier.isProtected(modifiers)
                && !method.getDeclaringClass()
                        .getPackageName()
                        .equals(Types.raw(type).getPackageName())) {
            problem(
                    method,
                    "is package-private in another package, so the view cannot intercept it. Make it protected or private.");
        }
    }

    private static @Nullable Kind infer(Method method, @Nullable Code code) {
        List<Class<?>> parameters = Arrays.asList(method.getParameterTypes());
        // Lombok generates canEqual, toBuilder and withers, so there is nowhere to annotate them.
        boolean standard = switch (method.getName()) {
            case "toString", "hashCode", "toBuilder" -> parameters.isEmpty();
            case "equals", "canEqual" -> parameters.equals(List.of(Object.class));
            default ->
                method.getName().startsWith("with")
                        && parameters.size() == 1
                        && method.getReturnType() == method.getDeclaringClass();
        };
        return standard ? Kind.ACCESSOR : code == null ? null : PlainProperties.infer(code);
    }

    /** The log name, then its aliases. */
    private static List<String> logNames(Method method, @Nullable Annotation annotation, List<Type> parameters) {
        StringJoiner signature = new StringJoiner(",", "(", ")");
        for (Type parameter : parameters) {
            signature.add(logName(Types.raw(parameter)));
        }
        String name = "";
        String[] aliases = {};
        if (annotation instanceof Mutator mutator) {
            name = mutator.name();
            aliases = mutator.aliases();
        } else if (annotation instanceof MutatorAccessor mutator) {
            name = mutator.name();
            aliases = mutator.aliases();
        }
        Set<String> names = new LinkedHashSet<>();
        names.add((name.isEmpty() ? method.getName() : name).concat(signature.toString()));
        for (String alias : aliases) {
            names.add(alias.contains("(") ? alias.replace(" ", "") : alias.strip() + signature);
        }
        return List.copyOf(names);
    }

    private static String logName(Class<?> parameter) {
        if (parameter.isArray()) {
            return logName(parameter.getComponentType()).concat("[]");
        }
        return Types.isJdk(parameter) ? parameter.getSimpleName() : "_";
    }

    private static int[] keyParameters(List<Method> family) {
        BitSet keys = new BitSet();
        for (int i = 0; i < family.size() && keys.isEmpty(); i++) {
            Annotation[][] annotations = family.get(i).getParameterAnnotations();
            for (int parameter = 0; parameter < annotations.length; parameter++) {
                for (Annotation annotation : annotations[parameter]) {
                    if (annotation instanceof ConflictKey) {
                        keys.set(parameter);
                    }
                }
            }
            if (!annotations(family.get(i)).isEmpty()) {
                break; // An override that is annotated afresh speaks for itself.
            }
        }
        int[] indexes = new int[keys.cardinality()];
        for (int i = 0; i < indexes.length; i++) {
            indexes[i] = keys.nextSetBit(i == 0 ? 0 : indexes[i - 1] + 1);
        }
        return indexes;
    }

    private void checkTypes(SharedMethod shared) {
        Method method = shared.method();
        if (shared.kind() == Kind.TRANSACTIONAL) {
            if (shared.keyParameters().length > 0) {
                problem(
                        method,
                        "has a @ConflictKey, which means nothing on a @TransactionalMethod. Put it on the methods that it calls.");
            }
            return;
        }
        for (Type parameter : shared.kind().logged() ? shared.parameterTypes() : List.<Type>of()) {
            try {
                if (Handles.isPlaitApi(Types.raw(parameter))) {
                    problem(
                            method,
                            "takes another Plait object, a " + Types.name(parameter)
                                    + ". Make it a @TransactionalMethod.");
                } else {
                    codecs.values(parameter);
                }
            } catch (CodecException e) {
                problem(method, "has a parameter that cannot be logged. " + e.getMessage());
            }
        }
        for (int key : shared.keyParameters()) {
            try {
                codecs.keys(shared.parameterTypes().get(key));
            } catch (CodecException e) {
                problem(method, "has an unsuitable @ConflictKey. " + e.getMessage());
            }
        }
        try {
            codecs.copier(shared.returnType());
        } catch (CodecException e) {
            problem(method, "has a result that cannot be handed out. " + e.getMessage());
        }
    }
}
