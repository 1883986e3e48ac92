package dev.plait.runtime.internal.codec;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The instance fields of one of the application's classes, and the ways to make an instance. */
public final class Anatomy {
    private static final ClassValue<Anatomy> CACHE = new ClassValue<>() {
        @Override
        protected Anatomy computeValue(Class<?> type) {
            return new Anatomy(type);
        }
    };

    final Class<?> type;

    /** Those that the application declares, transient ones too; a record's are in the order of its components. */
    final List<Field> fields = new ArrayList<>();

    /** The first superclass that belongs to the JDK, whose fields are out of reach. */
    final Class<?> base;

    private final @Nullable Constructor<?> empty;
    private volatile @Nullable Constructor<?> maker;

    private Anatomy(Class<?> type) {
        this.type = type;
        Class<?> level = type;
        try {
            for (; !Types.isJdk(level); level = level.getSuperclass()) {
                fields.addAll(0, declaredFields(level));
            }
            empty = emptyConstructor(type);
        } catch (InaccessibleObjectException | NoSuchFieldException e) {
            throw new Fault(
                    "the package " + level.getPackageName() + " is closed to Plait. Open it in module-info.java,"
                            + " or register a Codec.",
                    e);
        }
        base = level;
    }

    static Anatomy of(Class<?> type) {
        return CACHE.get(type);
    }

    private static List<Field> declaredFields(Class<?> level) throws NoSuchFieldException {
        List<Field> declared = new ArrayList<>();
        if (level.isRecord()) {
            for (RecordComponent component : level.getRecordComponents()) {
                declared.add(level.getDeclaredField(component.getName()));
            }
        } else {
            for (Field field : level.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    declared.add(field);
                }
            }
        }
        for (Field field : declared) {
            field.setAccessible(true);
        }
        return declared;
    }

    private static @Nullable Constructor<?> emptyConstructor(Class<?> type) {
        if (!Types.isJdk(type) && !type.isEnum()) {
            for (Constructor<?> constructor : type.getDeclaredConstructors()) {
                if (constructor.getParameterCount() == 0) {
                    constructor.setAccessible(true);
                    return constructor;
                }
            }
        }
        return null;
    }

    /** Whether {@link #fields} are all that an instance holds. */
    boolean isComplete() {
        return base == Object.class
                || base == Record.class
                || base == Number.class
                || (Modifier.isAbstract(base.getModifiers()) && base.getName().startsWith("java.util.Abstract"));
    }

    boolean hasEmptyConstructor() {
        return empty != null;
    }

    Object construct() {
        if (empty == null) {
            throw new Fault("it has no empty constructor. Add one, or give a starting state to create(name, initial).");
        }
        return call(empty);
    }

    /** A record made by its canonical constructor, or another instance made without running any constructor. */
    Object make(@Nullable Object... components) {
        Constructor<?> constructor = maker;
        if (constructor == null) {
            constructor = findMaker();
            maker = constructor;
        }
        return call(constructor, components);
    }

    /** The components of a record. */
    @Nullable
    Object[] components(Object record) {
        @Nullable Object[] components = new Object[fields.size()];
        for (int i = 0; i < components.length; i++) {
            components[i] = get(fields.get(i), record);
        }
        return components;
    }

    /**
     * Makes a record from the components of an existing one. Its constructor is the only way to, and one that hashes or
     * stamps a component would change it again at every read, so that is refused.
     */
    Object remake(@Nullable Object[] components) {
        Object made = make(components);
        for (int i = 0; i < components.length; i++) {
            if (isComparedByValue(components[i]) && !Objects.deepEquals(components[i], get(fields.get(i), made))) {
                throw new Fault("the constructor of " + Types.name(type) + " changes "
                        + fields.get(i).getName()
                        + " each time it runs, and it runs at every read. Compute that in a static factory method.");
            }
        }
        return made;
    }

    /** A defensive copy of anything else may be unequal and yet right. */
    private static boolean isComparedByValue(@Nullable Object value) {
        return value instanceof String
                || value instanceof byte[]
                || (value instanceof Comparable && !(value instanceof CharSequence) && Types.isJdk(value.getClass()));
    }

    private Constructor<?> findMaker() {
        try {
            if (type.isRecord()) {
                Constructor<?> canonical = type.getDeclaredConstructor(
                        fields.stream().map(Field::getType).toArray(Class<?>[]::new));
                canonical.setAccessible(true);
                return canonical;
            }
            return Allocators.of(type);
        } catch (ReflectiveOperationException e) {
            throw new Fault(
                    "no instance can be made without the module jdk.unsupported. Require it in module-info.java,"
                            + " or add it to the runtime image.",
                    e);
        }
    }

    private Object call(Constructor<?> constructor, @Nullable Object... arguments) {
        try {
            return constructor.newInstance(arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof VirtualMachineError error) {
                throw error;
            }
            throw new Fault("the constructor of " + Types.name(type) + " threw " + e.getCause(), e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new Fault("no instance of " + Types.name(type) + " can be made: " + e, e);
        }
    }

    /** Whether the field is left out of the stored form, as a logger is without being marked. */
    public static boolean isTransient(Field field) {
        return Modifier.isTransient(field.getModifiers()) || Handles.isLogger(field.getType());
    }

    static @Nullable Object get(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException e) {
            throw new Fault("the field " + field.getName() + " cannot be read: " + e, e);
        }
    }

    static void set(Field field, Object owner, @Nullable Object value) {
        try {
            field.set(owner, value);
        } catch (IllegalAccessException e) {
            throw new Fault("the field " + field.getName() + " cannot be set: " + e, e);
        }
    }

    /** Whether two instances of one class hold equal fields, leaving aside the enclosing instance of an inner class. */
    static boolean holdSame(Object a, Object b) {
        for (Field field : of(a.getClass()).fields) {
            if (!field.getName().startsWith("this$") && !Objects.equals(get(field, a), get(field, b))) {
                return false;
            }
        }
        return true;
    }
}
