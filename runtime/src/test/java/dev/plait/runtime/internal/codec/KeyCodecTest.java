package dev.plait.runtime.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.StoredAs;
import dev.plait.runtime.TypeToken;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.MonthDay;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Date;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

@SuppressWarnings("JavaUtilDate")
class KeyCodecTest {
    private static final Codecs CODECS = new Codecs(Map.of());

    private static <T> void assertOrdered(T a, T b, Comparator<? super T> order) {
        KeyCodec<Object> codec = CODECS.keys(a.getClass());
        assertThat(codec.decode(codec.encode(a))).isEqualTo(a);
        assertThat(Integer.signum(Arrays.compareUnsigned(codec.encode(a), codec.encode(b))))
                .as("%s and %s", a, b)
                .isEqualTo(Integer.signum(order.compare(a, b)));
    }

    private static <T extends Comparable<? super T>> void assertOrdered(T a, T b) {
        assertOrdered(a, b, Comparator.naturalOrder());
    }

    @Property(seed = "3")
    void numbers(@ForAll long a, @ForAll long b) {
        assertOrdered(a, b);
        assertOrdered((int) a, (int) b);
        assertOrdered((byte) a, (byte) b);
        assertOrdered((char) a, (char) b);
        assertOrdered(a < 0, b < 0);
        assertOrdered(Double.longBitsToDouble(a) + 0, Double.longBitsToDouble(b), Double::compare);
        assertOrdered((float) a, (float) b);
        assertOrdered(new UUID(a % 2, b), new UUID(b % 2, a));
        assertOrdered(BigInteger.valueOf(a).pow(3), BigInteger.valueOf(b).pow(3));
        Comparator<BigDecimal> thenScale = Comparator.<BigDecimal>naturalOrder().thenComparing(BigDecimal::scale);
        assertOrdered(BigDecimal.valueOf(a, (int) (b % 5)), BigDecimal.valueOf(b, (int) (a % 5)), thenScale);
        assertOrdered(BigDecimal.valueOf(a % 3 * 10, 1), BigDecimal.valueOf(b % 3), thenScale);
    }

    @Property(seed = "4", tries = 300)
    void times(@ForAll int a, @ForAll int b) {
        ZonedDateTime x = Instant.ofEpochSecond(a, b).atZone(ZoneOffset.ofHours(b % 3));
        ZonedDateTime y = Instant.ofEpochSecond(a % 2 == 0 ? a : b, b).atZone(ZoneId.of("Europe/Paris"));
        assertOrdered(x, y);
        assertOrdered(y, x);
        assertOrdered(x.toInstant(), y.toInstant());
        assertOrdered(x.toOffsetDateTime(), y.toOffsetDateTime());
        assertOrdered(x.toOffsetDateTime().toOffsetTime(), y.toOffsetDateTime().toOffsetTime());
        assertOrdered(x.toLocalDateTime(), y.toLocalDateTime());
        assertOrdered(x.toLocalDate(), y.toLocalDate());
        assertOrdered(x.toLocalTime(), y.toLocalTime());
        assertOrdered(x.getOffset(), y.getOffset());
        assertOrdered(x.getDayOfWeek(), y.getDayOfWeek());
        assertOrdered(Year.from(x), Year.from(y));
        assertOrdered(YearMonth.from(x), YearMonth.from(y));
        assertOrdered(MonthDay.from(x), MonthDay.from(y));
        assertOrdered(Duration.ofMillis(a), Duration.ofMillis(b));
        assertOrdered(new Date(a), new Date(b));
    }

    record Pair(String name, long number) {}

    @Provide
    Arbitrary<String> awkward() {
        return Arbitraries.of("\0", "\1", "a", "\u00ff", "\u0800", "\ud800", "\udc00", "\uffff")
                .list()
                .ofMaxSize(3)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "5")
    void textAloneAndInRecords(
            @ForAll("awkward") String a, @ForAll("awkward") String b, @ForAll long x, @ForAll long y) {
        assertOrdered(a, b);
        assertOrdered(a.getBytes(UTF_8), b.getBytes(UTF_8), Arrays::compareUnsigned);
        assertOrdered(
                new Pair(a, x), new Pair(b, y), Comparator.comparing(Pair::name).thenComparing(Pair::number));
    }

    record Renamed(@StoredAs("name") String label, Long number) {}

    enum Two {
        A,
        B
    }

    enum Three {
        A,
        B,
        C
    }

    enum Swapped {
        B,
        A
    }

    @Test
    void descriptorSurvivesRenamesButNotChanges() {
        assertThat(CODECS.keys(Renamed.class).descriptor())
                .isEqualTo(CODECS.keys(Pair.class).descriptor())
                .isEqualTo("(name:String,number:Long)");
        assertThat(CODECS.keys(int.class).accepts(CODECS.keys(long.class).descriptor()))
                .isFalse();
        assertThat(CODECS.keys(Three.class).accepts(CODECS.keys(Two.class).descriptor()))
                .isTrue();
        assertThat(CODECS.keys(Swapped.class).accepts(CODECS.keys(Two.class).descriptor()))
                .isFalse();
        assertThatThrownBy(() ->
                        CODECS.keys(Two.class).decode(CODECS.keys(Three.class).encode(Three.C)))
                .hasMessageContaining("no constant 'C'");
    }

    @Test
    void storedFormIsFixed() {
        assertThat(HexFormat.of().formatHex(CODECS.keys(Pair.class).encode(new Pair("a\0", -300))))
                .isEqualTo("6100ff00017dfed4");
    }

    @Test
    void unsuitableKeysAreRefused() {
        assertThatThrownBy(() -> CODECS.keys(Pair.class).encode(new Pair(null, 1)))
                .hasMessageContaining("Pair.name: a key cannot be or contain null");
        assertThatThrownBy(() -> CODECS.keys(new TypeToken<Set<String>>() {}.type()))
                .hasMessageContaining("no canonical bytes");
        assertThatThrownBy(() -> CODECS.keys(long.class).decode(new byte[] {(byte) 0x81, 0}))
                .hasMessageContaining("damaged");
    }
}
