package dev.plait.runtime.internal.codec;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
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
import java.util.BitSet;
import java.util.Currency;
import java.util.Date;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The JDK types that are stored as one number, string or byte array. */
@SuppressWarnings("JavaUtilDate") // Applications hold them.
enum Leaf {
    BOOLEAN(Boolean.class),
    BYTE(Byte.class),
    SHORT(Short.class),
    INT(Integer.class),
    LONG(Long.class),
    FLOAT(Float.class),
    DOUBLE(Double.class),
    CHAR(Character.class),
    STRING(String.class),
    BIG_INTEGER(BigInteger.class),
    BIG_DECIMAL(BigDecimal.class),
    ID(UUID.class),
    INSTANT(Instant.class),
    DURATION(Duration.class),
    PERIOD(Period.class),
    LOCAL_DATE(LocalDate.class),
    LOCAL_TIME(LocalTime.class),
    LOCAL_DATE_TIME(LocalDateTime.class),
    OFFSET_TIME(OffsetTime.class),
    OFFSET_DATE_TIME(OffsetDateTime.class),
    ZONED_DATE_TIME(ZonedDateTime.class),
    ZONE_ID(ZoneId.class),
    ZONE_OFFSET(ZoneOffset.class),
    YEAR(Year.class),
    YEAR_MONTH(YearMonth.class),
    MONTH_DAY(MonthDay.class),
    LINK(URI.class),
    LOCALE(Locale.class),
    CURRENCY(Currency.class),
    // The mutable ones come last.
    BYTES(byte[].class),
    DATE(Date.class),
    BIT_SET(BitSet.class),
    STRING_BUILDER(StringBuilder.class),
    ATOMIC_BOOLEAN(AtomicBoolean.class),
    ATOMIC_INT(AtomicInteger.class),
    ATOMIC_LONG(AtomicLong.class);

    private static final Map<Class<?>, Leaf> BY_CLASS = new HashMap<>();

    static {
        for (Leaf leaf : values()) {
            BY_CLASS.put(leaf.type, leaf);
        }
    }

    final Class<?> type;

    Leaf(Class<?> type) {
        this.type = type;
    }

    static @Nullable Leaf of(Class<?> type) {
        return BY_CLASS.get(Types.boxed(type));
    }

    boolean mutable() {
        return compareTo(BYTES) >= 0;
    }

    Object write(Object value) {
        return switch (this) {
            case BOOLEAN, LONG, FLOAT, DOUBLE, STRING, BYTES, BIG_DECIMAL -> value;
            case BYTE, SHORT, INT, ATOMIC_INT, ATOMIC_LONG -> ((Number) value).longValue();
            case BIG_INTEGER -> ((BigInteger) value).bitLength() < Long.SIZE ? ((BigInteger) value).longValue() : value;
            case ATOMIC_BOOLEAN -> ((AtomicBoolean) value).get();
            case YEAR -> (long) ((Year) value).getValue();
            // Its own toString omits the sign that parse demands of a year past 9999.
            case YEAR_MONTH -> ((YearMonth) value).getYear() > 9999 ? "+" + value : value.toString();
            case DATE -> ((Date) value).toInstant().toString();
            case BIT_SET -> ((BitSet) value).toByteArray();
            case LOCALE -> languageTag((Locale) value);
            default -> value.toString();
        };
    }

    Object read(Object node) {
        return switch (this) {
            case BOOLEAN -> as(Boolean.class, node);
            case BYTE -> (byte) whole(node, Byte.MIN_VALUE, Byte.MAX_VALUE);
            case SHORT -> (short) whole(node, Short.MIN_VALUE, Short.MAX_VALUE);
            case INT -> (int) whole(node, Integer.MIN_VALUE, Integer.MAX_VALUE);
            case LONG -> whole(node, Long.MIN_VALUE, Long.MAX_VALUE);
            case FLOAT -> node instanceof Float ? node : (Object) narrowed(node);
            case DOUBLE -> real(node);
            case BIG_INTEGER -> big(node);
            case BIG_DECIMAL -> node instanceof BigDecimal ? node : new BigDecimal(big(node));
            case BYTES -> as(byte[].class, node);
            case BIT_SET -> BitSet.valueOf(as(byte[].class, node));
            case YEAR -> Year.of((int) whole(node, Year.MIN_VALUE, Year.MAX_VALUE));
            case ATOMIC_BOOLEAN -> new AtomicBoolean(as(Boolean.class, node));
            case ATOMIC_INT -> new AtomicInteger((Integer) INT.read(node));
            case ATOMIC_LONG -> new AtomicLong((Long) LONG.read(node));
            case STRING -> as(String.class, node);
            default -> parsed(as(String.class, node));
        };
    }

    @SuppressWarnings("UnnecessaryStringBuilder") // The builder is the value.
    private Object parsed(String text) {
        try {
            return switch (this) {
                case CHAR -> {
                    if (text.length() != 1) {
                        throw new IllegalArgumentException("not one character");
                    }
                    yield text.charAt(0);
                }
                case ID -> UUID.fromString(text);
                case INSTANT -> Instant.parse(text);
                case DURATION -> Duration.parse(text);
                case PERIOD -> Period.parse(text);
                case LOCAL_DATE -> LocalDate.parse(text);
                case LOCAL_TIME -> LocalTime.parse(text);
                case LOCAL_DATE_TIME -> LocalDateTime.parse(text);
                case OFFSET_TIME -> OffsetTime.parse(text);
                case OFFSET_DATE_TIME -> OffsetDateTime.parse(text);
                case ZONED_DATE_TIME -> ZonedDateTime.parse(text);
                case ZONE_ID -> ZoneId.of(text);
                case ZONE_OFFSET -> ZoneOffset.of(text);
                case YEAR_MONTH -> YearMonth.parse(text);
                case MONTH_DAY -> MonthDay.parse(text);
                case LINK -> URI.create(text);
                case LOCALE -> Locale.forLanguageTag(text);
                case CURRENCY -> Currency.getInstance(text);
                case DATE -> Date.from(Instant.parse(text));
                case STRING_BUILDER -> new StringBuilder(text);
                default -> throw new IllegalStateException(this + " is not stored as text");
            };
        } catch (RuntimeException e) {
            throw new Fault("the stored " + Tree.quote(text) + " is not a valid " + type.getSimpleName() + ".", e);
        }
    }

    private static String languageTag(Locale locale) {
        if (!Locale.forLanguageTag(locale.toLanguageTag()).equals(locale)) {
            throw new Fault("the locale " + locale + " has no language tag. Make it with Locale.forLanguageTag.");
        }
        return locale.toLanguageTag();
    }

    private <T> T as(Class<T> kind, Object node) {
        if (!kind.isInstance(node)) {
            throw Tree.mismatch(node, "a " + type.getSimpleName());
        }
        return kind.cast(node);
    }

    private BigInteger big(Object node) {
        return node instanceof Long small ? BigInteger.valueOf(small) : as(BigInteger.class, node);
    }

    private long whole(Object node, long min, long max) {
        if (node instanceof Long number && number >= min && number <= max) {
            return number;
        }
        throw unfit(node);
    }

    private double real(Object node) {
        if (node instanceof Double || node instanceof Float) {
            return ((Number) node).doubleValue();
        } else if (node instanceof Long number && number != Long.MAX_VALUE && (long) number.doubleValue() == number) {
            return number.doubleValue();
        }
        throw unfit(node);
    }

    private float narrowed(Object node) {
        double number = real(node);
        if (Double.compare((float) number, number) != 0) {
            throw unfit(node);
        }
        return (float) number;
    }

    private Fault unfit(Object node) {
        if (!(node instanceof Number)) {
            return Tree.mismatch(node, "a number");
        }
        String shown = node instanceof BigInteger || node instanceof BigDecimal
                ? node.getClass().getSimpleName()
                : node.toString();
        return new Fault("the stored " + shown + " does not fit the type " + type.getSimpleName()
                + ". Declare a type that holds it.");
    }
}
