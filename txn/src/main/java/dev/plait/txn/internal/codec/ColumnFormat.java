package dev.plait.txn.internal.codec;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.CodecException;
import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.ValueFormat;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How one column is stored in a row. Numbers have a fixed width, so that an update seldom changes a row's length and
 * can overwrite it in place. The common types are written directly, and all others as Plait's values.
 *
 * @param writer takes an {@link Output} and the value
 * @param reader takes an {@link Input} and returns the value
 */
@SuppressWarnings("UnusedMethod") // They are found by name.
record ColumnFormat(MethodHandle writer, MethodHandle reader) {
    private static final Map<Class<?>, ColumnFormat> DIRECT = Map.ofEntries(
            Map.entry(boolean.class, builtIn("Byte").castTo(boolean.class)),
            Map.entry(byte.class, builtIn("Byte").castTo(byte.class)),
            Map.entry(short.class, builtIn("Int").castTo(short.class)),
            Map.entry(char.class, builtIn("Int").castTo(char.class)),
            Map.entry(int.class, builtIn("Int")),
            Map.entry(long.class, builtIn("Long")),
            Map.entry(float.class, own("Float")),
            Map.entry(double.class, own("Double")),
            Map.entry(String.class, builtIn("Text")),
            Map.entry(byte[].class, builtIn("Bytes")),
            Map.entry(Instant.class, own("Instant").nullable()),
            Map.entry(UUID.class, own("Uuid").nullable()),
            Map.entry(BigDecimal.class, own("Decimal").nullable()));

    static ColumnFormat of(Column column, CollectionSupport support) {
        ColumnFormat direct = DIRECT.get(column.type());
        if (direct != null) {
            return direct;
        }
        direct = DIRECT.get(MethodType.methodType(column.type()).unwrap().returnType());
        if (direct != null) {
            return direct.castTo(column.type()).nullable();
        }
        ColumnFormat general = own("Value");
        ValueFormat<?> format = support.valueFormat(TypeToken.of(column.genericType()));
        return new ColumnFormat(general.writer.bindTo(format), general.reader.bindTo(format))
                .castTo(column.type())
                .nullable();
    }

    private static ColumnFormat builtIn(String kind) {
        return find(Output.class, Input.class, kind);
    }

    private static ColumnFormat own(String kind) {
        return find(ColumnFormat.class, ColumnFormat.class, kind);
    }

    private static ColumnFormat find(Class<?> writers, Class<?> readers, String kind) {
        return new ColumnFormat(
                Column.method(MethodHandles.lookup(), writers, "put" + kind),
                Column.method(MethodHandles.lookup(), readers, "get" + kind));
    }

    private ColumnFormat castTo(Class<?> type) {
        return new ColumnFormat(
                MethodHandles.explicitCastArguments(writer, writer.type().changeParameterType(1, type)),
                MethodHandles.explicitCastArguments(reader, reader.type().changeReturnType(type)));
    }

    /** Puts a byte in front that says whether there is a value. */
    private ColumnFormat nullable() {
        ColumnFormat presence = own("Presence");
        return new ColumnFormat(
                MethodHandles.guardWithTest(
                        presence.writer.asType(writer.type().changeReturnType(boolean.class)),
                        writer,
                        MethodHandles.empty(writer.type())),
                MethodHandles.guardWithTest(presence.reader, reader, MethodHandles.empty(reader.type())));
    }

    private static boolean putPresence(Output out, @Nullable Object value) {
        out.putByte(value == null ? 0 : 1);
        return value != null;
    }

    private static boolean getPresence(Input in) {
        return in.getByte() != 0;
    }

    private static void putFloat(Output out, float value) {
        out.putInt(Float.floatToRawIntBits(value));
    }

    private static float getFloat(Input in) {
        return Float.intBitsToFloat(in.getInt());
    }

    private static void putDouble(Output out, double value) {
        out.putLong(Double.doubleToRawLongBits(value));
    }

    private static double getDouble(Input in) {
        return Double.longBitsToDouble(in.getLong());
    }

    private static void putInstant(Output out, Instant value) {
        out.putLong(value.getEpochSecond());
        out.putInt(value.getNano());
    }

    private static Instant getInstant(Input in) {
        return Instant.ofEpochSecond(in.getLong(), in.getInt());
    }

    private static void putUuid(Output out, UUID value) {
        out.putLong(value.getMostSignificantBits());
        out.putLong(value.getLeastSignificantBits());
    }

    private static UUID getUuid(Input in) {
        return new UUID(in.getLong(), in.getLong());
    }

    private static void putDecimal(Output out, BigDecimal value) {
        out.putBytes(value.unscaledValue().toByteArray());
        out.putInt(value.scale());
    }

    private static BigDecimal getDecimal(Input in) {
        return new BigDecimal(new BigInteger(requireNonNull(in.getBytes())), in.getInt());
    }

    private static void putValue(ValueFormat<Object> format, Output out, Object value) {
        if (format.hasSeenUnknownFields()) {
            throw new CodecException("Stored values have fields that this version of "
                    + value.getClass().getName() + " lacks, and writing one could lose them. Run the newer"
                    + " version, or list the fields in @DroppedFields.");
        }
        out.putBytes(format.encode(value));
    }

    private static Object getValue(ValueFormat<Object> format, Input in) {
        return format.decode(requireNonNull(in.getBytes()));
    }
}
