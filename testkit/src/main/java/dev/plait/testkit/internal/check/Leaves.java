package dev.plait.testkit.internal.check;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.runtime.Bytes;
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
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Makes the JDK's simple values. Numbers stay small, since a class may loop or allocate by them. */
@SuppressWarnings("JavaUtilDate") // Applications pass them.
final class Leaves {
    static final Map<Class<?>, Function<Random, ?>> GENERATORS = new HashMap<>();

    private Leaves() {}

    static {
        add(Boolean.class, Random::nextBoolean);
        add(Byte.class, random -> (byte) number(random));
        add(Short.class, random -> (short) number(random));
        add(Integer.class, Leaves::number);
        add(Long.class, random -> (long) number(random));
        add(Float.class, random -> number(random) / 10f);
        add(Double.class, random -> number(random) / 10d);
        add(BigInteger.class, random -> BigInteger.valueOf(number(random)));
        add(BigDecimal.class, random -> BigDecimal.valueOf(number(random), random.nextInt(3)));
        add(Character.class, random -> pick(random, 'a', 'b', 'A', 'I', '1', ' '));
        add(String.class, Leaves::text);
        add(CharSequence.class, Leaves::text);
        add(StringBuilder.class, random -> new StringBuilder(text(random)));
        add(Bytes.class, random -> Bytes.of(text(random).getBytes(UTF_8)));
        add(BitSet.class, random -> BitSet.valueOf(new long[] {random.nextInt(16)}));
        add(UUID.class, random -> new UUID(0, random.nextInt(16)));
        add(URI.class, random -> URI.create("urn:example:" + random.nextInt(4)));
        add(Locale.class, random -> pick(random, Locale.US, Locale.GERMANY, Locale.JAPAN));
        add(Currency.class, random -> Currency.getInstance(pick(random, "USD", "EUR", "JPY")));
        add(OptionalInt.class, random -> random.nextBoolean() ? OptionalInt.of(number(random)) : OptionalInt.empty());
        add(
                OptionalLong.class,
                random -> random.nextBoolean() ? OptionalLong.of(number(random)) : OptionalLong.empty());
        add(
                OptionalDouble.class,
                random -> random.nextBoolean() ? OptionalDouble.of(number(random)) : OptionalDouble.empty());
        add(AtomicBoolean.class, random -> new AtomicBoolean(random.nextBoolean()));
        add(AtomicInteger.class, random -> new AtomicInteger(number(random)));
        add(AtomicLong.class, random -> new AtomicLong(number(random)));
        add(Duration.class, random -> Duration.ofMinutes(number(random)));
        add(Period.class, random -> Period.ofDays(number(random)));
        add(ZonedDateTime.class, Leaves::time);
        add(Instant.class, random -> time(random).toInstant());
        add(Date.class, random -> Date.from(time(random).toInstant()));
        add(LocalDate.class, random -> time(random).toLocalDate());
        add(LocalTime.class, random -> time(random).toLocalTime());
        add(LocalDateTime.class, random -> time(random).toLocalDateTime());
        add(OffsetDateTime.class, random -> time(random).toOffsetDateTime());
        add(OffsetTime.class, random -> OffsetTime.from(time(random)));
        add(ZoneId.class, random -> time(random).getZone());
        add(ZoneOffset.class, random -> time(random).getOffset());
        add(Year.class, random -> Year.from(time(random)));
        add(YearMonth.class, random -> YearMonth.from(time(random)));
        add(MonthDay.class, random -> MonthDay.from(time(random)));
    }

    @SafeVarargs
    static <V> V pick(Random random, V... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static <V> void add(Class<V> type, Function<Random, V> generator) {
        GENERATORS.put(type, generator);
    }

    private static int number(Random random) {
        return pick(random, -1, 0, 1, 1, 2, 3, 5, 10, 100, random.nextInt(1000));
    }

    /** Among them are texts that differ only in case, and the letter that Turkish lowers differently. */
    private static String text(Random random) {
        return pick(random, "a", "b", "c", "A", "I", "ab", "a b", "1", "", "\u00e9");
    }

    /** Around the time of the calls. */
    private static ZonedDateTime time(Random random) {
        ZoneId zone = ZoneId.of(pick(random, "UTC", "Europe/Berlin", "America/New_York"));
        return Scripts.FIRST_TIME.plus(Duration.ofHours(number(random))).atZone(zone);
    }
}
