package dev.plait.txn.internal.codec;

import dev.plait.runtime.CodecException;
import dev.plait.runtime.CollectionSupport;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Writes a record as its components, one after the other and without names. Each direction is one composed method
 * handle, which the JIT compiles as a whole.
 *
 * @param <R> the record
 */
public final class RowCodec<R> {
    private final Class<R> type;
    private final MethodHandle writer;
    private final MethodHandle reader;

    public RowCodec(Class<R> type, CollectionSupport support) {
        this.type = type;
        List<Column> columns = Column.allOf(type);
        List<MethodHandle> writers = new ArrayList<>();
        MethodHandle build = MethodHandles.dropArguments(constructor(type, columns), columns.size(), Input.class);
        for (int i = columns.size() - 1; i >= 0; i--) {
            Column column = columns.get(i);
            ColumnFormat format = ColumnFormat.of(column, support);
            writers.add(0, column.fromRecord(format.writer()));
            build = MethodHandles.foldArguments(build, i, format.reader());
        }
        this.writer = Column.inTurn(writers);
        this.reader = build.asType(MethodType.methodType(Object.class, Input.class));
    }

    public void write(Output out, R row) {
        try {
            writer.invokeExact(out, (Object) row);
        } catch (Throwable e) {
            throw Column.unchecked(e);
        }
    }

    @SuppressWarnings("unchecked") // The handle ends in the record's constructor.
    public R read(Input in) {
        try {
            return (R) (Object) reader.invokeExact(in);
        } catch (Throwable e) {
            throw Column.unchecked(e);
        }
    }

    /** Refuses a record whose constructor, which runs at every read, changes the row each time. */
    public void checkComesBack(R row) {
        Output first = new Output(64);
        Output second = new Output(64);
        write(first, row);
        write(second, read(new Input(first.toArray())));
        Output third = new Output(64);
        write(third, read(new Input(second.toArray())));
        // The first copy may differ in harmless ways, such as the class of a collection.
        if (!Arrays.equals(second.toArray(), third.toArray())) {
            throw new CodecException("The constructor of " + type.getName() + " changes a row each time it runs, and"
                    + " it runs at every read. Move that work to a static factory method.");
        }
    }

    private static MethodHandle constructor(Class<?> type, List<Column> columns) {
        try {
            Constructor<?> canonical = type.getDeclaredConstructor(
                    columns.stream().map(Column::type).toArray(Class<?>[]::new));
            canonical.setAccessible(true);
            return MethodHandles.lookup().unreflectConstructor(canonical);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("A record lacks its canonical constructor: " + type.getName(), e);
        }
    }
}
