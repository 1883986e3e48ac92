package dev.plait.runtime.internal.codec;

import static dev.plait.runtime.internal.codec.KeyBytes.readInt;
import static dev.plait.runtime.internal.codec.KeyBytes.readLong;
import static dev.plait.runtime.internal.codec.KeyBytes.writeLong;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.UUID;

/** A key of one of the JDK's types, written as the numbers that its {@code compareTo} looks at, in that order. */
@SuppressWarnings({
    "JavaUtilDate",
    "JavaInstantGetSecondsGetNano",
    "JavaDurationGetSecondsGetNano",
    "JavaLocalDateTimeGetNano"
}) // Exact parts.
record LeafKey(Leaf leaf) implements KeyPart {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    static boolean supports(Leaf leaf) {
        // Equal URIs can differ in their text.
        return leaf == Leaf.BYTES || leaf == Leaf.DATE || (!leaf.mutable() && leaf != Leaf.LINK);
    }

    @Override
    public String descriptor() {
        return leaf.type.getSimpleName();
    }

    @Override
    public void write(Object key, ByteWriter out, boolean whole) {
        if (key.getClass() != leaf.type && !(leaf == Leaf.ZONE_ID && key instanceof ZoneId)) {
            throw new Fault("the key is a " + key.getClass().getName() + ", not a " + leaf.type.getName() + ".");
        }
        switch (leaf) {
            case STRING, ZONE_ID, LOCALE, CURRENCY -> KeyBytes.writeText((String) leaf.write(key), out, whole);
            case BYTES -> KeyBytes.writeBytes((byte[]) key, out, whole);
            case BYTE, SHORT, INT, LONG -> writeLong(((Number) key).longValue(), out);
            case BOOLEAN -> out.bool((Boolean) key);
            case CHAR -> writeLong((Character) key, out);
            case FLOAT, DOUBLE -> {
                long bits = Double.doubleToLongBits(((Number) key).doubleValue());
                out.i64(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
            }
            case BIG_INTEGER -> KeyBytes.writeBigInteger((BigInteger) key, out);
            case BIG_DECIMAL -> KeyBytes.writeBigDecimal((BigDecimal) key, out);
            case ID ->
                out.i64(((UUID) key).getMostSignificantBits() ^ Long.MIN_VALUE)
                        .i64(((UUID) key).getLeastSignificantBits() ^ Long.MIN_VALUE);
            default -> {
                for (long part : timeParts(key)) {
                    writeLong(part, out);
                }
                if (key instanceof ZonedDateTime time) {
                    KeyBytes.writeText(time.getZone().getId(), out, false);
                }
            }
        }
    }

    private static long[] timeParts(Object key) {
        if (key instanceof Instant time) {
            return new long[] {time.getEpochSecond(), time.getNano()};
        } else if (key instanceof Duration time) {
            return new long[] {time.getSeconds(), time.getNano()};
        } else if (key instanceof Period time) {
            return new long[] {time.getYears(), time.getMonths(), time.getDays()};
        } else if (key instanceof LocalDate time) {
            return new long[] {time.toEpochDay()};
        } else if (key instanceof LocalTime time) {
            return new long[] {time.toNanoOfDay()};
        } else if (key instanceof LocalDateTime time) {
            return new long[] {
                time.toLocalDate().toEpochDay(), time.toLocalTime().toNanoOfDay()
            };
        } else if (key instanceof OffsetTime time) {
            int offset = time.getOffset().getTotalSeconds();
            return new long[] {time.toLocalTime().toNanoOfDay() - offset * NANOS_PER_SECOND, offset};
        } else if (key instanceof OffsetDateTime time) {
            return new long[] {
                time.toEpochSecond(), time.getNano(), time.getOffset().getTotalSeconds()
            };
        } else if (key instanceof ZonedDateTime time) {
            return timeParts(time.toOffsetDateTime());
        } else if (key instanceof ZoneOffset offset) {
            return new long[] {-offset.getTotalSeconds()};
        } else if (key instanceof Year time) {
            return new long[] {time.getValue()};
        } else if (key instanceof YearMonth time) {
            return new long[] {time.getYear(), time.getMonthValue()};
        } else if (key instanceof MonthDay time) {
            return new long[] {time.getMonthValue(), time.getDayOfMonth()};
        }
        return new long[] {((Date) key).getTime()};
    }

    @Override
    public Object read(ByteReader in, boolean whole) {
        return switch (leaf) {
            case STRING, ZONE_ID, LOCALE, CURRENCY -> leaf.read(KeyBytes.readText(in, whole));
            case BYTES -> KeyBytes.readBytes(in, whole);
            case BYTE, SHORT, INT, LONG, YEAR -> leaf.read(readLong(in));
            case BOOLEAN -> in.bool();
            case CHAR -> (char) readLong(in);
            case FLOAT, DOUBLE -> {
                long bits = in.i64();
                yield leaf.read(Double.longBitsToDouble(bits < 0 ? bits ^ Long.MIN_VALUE : ~bits));
            }
            case BIG_INTEGER -> KeyBytes.readBigInteger(in);
            case BIG_DECIMAL -> KeyBytes.readBigDecimal(in);
            case ID -> new UUID(in.i64() ^ Long.MIN_VALUE, in.i64() ^ Long.MIN_VALUE);
            case INSTANT -> Instant.ofEpochSecond(readLong(in), readLong(in));
            case DURATION -> Duration.ofSeconds(readLong(in), readLong(in));
            case PERIOD -> Period.of(readInt(in), readInt(in), readInt(in));
            case LOCAL_DATE -> LocalDate.ofEpochDay(readLong(in));
            case LOCAL_TIME -> LocalTime.ofNanoOfDay(readLong(in));
            case LOCAL_DATE_TIME -> LocalDate.ofEpochDay(readLong(in)).atTime(LocalTime.ofNanoOfDay(readLong(in)));
            case OFFSET_TIME -> {
                long nanos = readLong(in);
                int offset = readInt(in);
                yield LocalTime.ofNanoOfDay(nanos + offset * NANOS_PER_SECOND)
                        .atOffset(ZoneOffset.ofTotalSeconds(offset));
            }
            case OFFSET_DATE_TIME -> readOffsetDateTime(in);
            case ZONED_DATE_TIME -> readOffsetDateTime(in).atZoneSameInstant(ZoneId.of(KeyBytes.readText(in, false)));
            case ZONE_OFFSET -> ZoneOffset.ofTotalSeconds(-readInt(in));
            case YEAR_MONTH -> YearMonth.of(readInt(in), readInt(in));
            case MONTH_DAY -> MonthDay.of(readInt(in), readInt(in));
            case DATE -> new Date(readLong(in));
            default -> throw new IllegalStateException(leaf + " is no key");
        };
    }

    private static OffsetDateTime readOffsetDateTime(ByteReader in) {
        return Instant.ofEpochSecond(readLong(in), readLong(in)).atOffset(ZoneOffset.ofTotalSeconds(readInt(in)));
    }
}
