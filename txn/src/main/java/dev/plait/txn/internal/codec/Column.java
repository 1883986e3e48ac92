package dev.plait.txn.internal.codec;

import dev.plait.runtime.StoredAs;
import dev.plait.txn.TableDefinitionException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A component of a record. The getter takes an {@code Object}. */
record Column(String name, String storedName, Class<?> type, Type genericType, MethodHandle getter) {
    static List<Column> allOf(Class<?> record) {
        List<Column> columns = new ArrayList<>();
        for (RecordComponent component : record.getRecordComponents()) {
            try {
                // The field, since an accessor may be overridden to return something else.
                Field field = record.getDeclaredField(component.getName());
                field.setAccessible(true);
                MethodHandle getter = MethodHandles.lookup().unreflectGetter(field);
                StoredAs alias = field.getAnnotation(StoredAs.class);
                columns.add(new Column(
                        field.getName(),
                        alias == null ? field.getName() : alias.value(),
                        field.getType(),
                        field.getGenericType(),
                        getter.asType(MethodType.methodType(field.getType(), Object.class))));
            } catch (ReflectiveOperationException | InaccessibleObjectException e) {
                throw new TableDefinitionException("Cannot reach the components of " + record.getName() + " ("
                        + e.getMessage() + "). Open its package to Plait in module-info.java.");
            }
        }
        return columns;
    }

    Class<?> boxedType() {
        return boxed(type);
    }

    static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    /** Turns a writer of this column's values, {@code (Output, T)}, into one that takes the whole record. */
    MethodHandle fromRecord(MethodHandle writer) {
        return MethodHandles.filterArguments(
                writer.asType(MethodType.methodType(void.class, Output.class, type)), 1, getter);
    }

    /** Joins writers of the type {@code (Output, Object)}. A balanced nest stays within the JIT's inlining depth. */
    static MethodHandle inTurn(List<MethodHandle> writers) {
        if (writers.size() == 1) {
            return writers.get(0);
        }
        int half = writers.size() / 2;
        return MethodHandles.foldArguments(
                inTurn(writers.subList(half, writers.size())), inTurn(writers.subList(0, half)));
    }

    /** The only method of that name in the lookup's class, or else in {@code owner}. */
    static MethodHandle method(MethodHandles.Lookup lookup, Class<?> owner, String name) {
        try {
            return lookup.unreflect(Arrays.stream(owner.getDeclaredMethods())
                    .filter(method -> method.getName().equals(name))
                    .findFirst()
                    .orElseThrow());
        } catch (IllegalAccessException e) {
            throw new LinkageError(name, e);
        }
    }

    /** Passes on what a method handle threw. Nothing that they call declares a checked exception. */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException plain ? plain : new UndeclaredThrowableException(thrown);
    }
}
