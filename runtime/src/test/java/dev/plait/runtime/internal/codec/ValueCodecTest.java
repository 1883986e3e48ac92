package dev.plait.runtime.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.Codec;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.StoredWith;
import dev.plait.runtime.TypeToken;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.Socket;
import java.net.URI;
import java.time.DayOfWeek;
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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.Deque;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings({"JavaUtilDate", "JdkObsolete", "UnusedVariable", "EffectivelyPrivate"
}) // Fields are read by the codec.
class ValueCodecTest {
    private static final Codecs CODECS = new Codecs(Map.of());

    @SuppressWarnings("unchecked")
    static <T> T roundTrip(TypeToken<T> type, T value) {
        ValueCodec<Object> codec = CODECS.values(type.type());
        return (T) codec.decode(codec.encode(value));
    }

    record Login(String user, String password, List<String> roles) {
        Login {
            password = "hash of " + password;
        }
    }

    record Tidy(String name, List<String> tags) {
        Tidy {
            name = name.strip();
            tags = List.copyOf(tags);
        }
    }

    @Test
    void recordWhoseConstructorWouldChangeItAtEveryReadIsRefused() {
        Login login = new Login("ada", "secret", new ArrayList<>());

        assertThatThrownBy(() -> CODECS.values(Login.class).encode(login))
                .hasMessageContainingAll("changes password each time", "static factory");
        assertThatThrownBy(() -> CODECS.keys(Login.class).encode(login)).hasMessageContaining("changes password");
        assertThatThrownBy(() -> CODECS.copier(Login.class).copy(login)).hasMessageContaining("changes password");
        Tidy tidy = new Tidy(" ada ", new ArrayList<>(List.of("a")));
        assertThat(roundTrip(TypeToken.of(Tidy.class), tidy)).isEqualTo(tidy);
    }

    static Stream<Object> leaves() {
        ZonedDateTime overlap = ZonedDateTime.of(2024, 10, 27, 2, 30, 0, 1, ZoneId.of("Europe/Paris"));
        return Stream.of(
                true,
                (byte) -128,
                (short) 300,
                Integer.MIN_VALUE,
                Long.MIN_VALUE,
                Long.MAX_VALUE,
                -0.0,
                Double.NaN,
                -0.0f,
                Float.NaN,
                0.1f,
                '\ud800',
                "",
                "a\0é\ud83d\ude00\ufffd",
                "\udc00x\ud800",
                "é".repeat(70_000),
                new byte[] {1},
                new byte[300_000],
                new BigDecimal("1.500"),
                new BigDecimal("-123456789012345678901234567890E+5"),
                BigDecimal.valueOf(1, Integer.MIN_VALUE),
                BigInteger.TWO.pow(64).negate(),
                BigInteger.TWO.pow(63),
                BigInteger.TEN.pow(2000),
                new UUID(-1, 1),
                Instant.MAX,
                Instant.MIN,
                Duration.ofNanos(-1),
                Period.of(1, -2, 3),
                LocalDate.MIN,
                LocalTime.MAX,
                LocalDateTime.MAX,
                OffsetTime.MIN,
                OffsetDateTime.MAX,
                overlap,
                overlap.withLaterOffsetAtOverlap(),
                ZoneOffset.ofHours(-3),
                Year.of(-5),
                YearMonth.of(12345, 1),
                YearMonth.of(-1, 1),
                MonthDay.of(2, 29),
                DayOfWeek.FRIDAY,
                URI.create("a:b"),
                Locale.UK,
                Currency.getInstance("EUR"),
                new Date(-1),
                BitSet.valueOf(new long[] {5}),
                new int[][] {{1}, null, {}},
                new char[] {'a'},
                OptionalInt.of(1),
                OptionalDouble.empty());
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource
    void leaves(Object value) {
        ValueCodec<Object> alone = CODECS.values(value.getClass());
        ValueCodec<Object> nested = CODECS.values(value.getClass().arrayType());
        Object[] array = (Object[]) Array.newInstance(value.getClass(), 2);
        array[0] = value;
        assertThat(Objects.deepEquals(alone.decode(alone.encode(value)), value))
                .as("alone: %s", value.getClass())
                .isTrue();
        assertThat(Objects.deepEquals(nested.decode(nested.encode(array)), array))
                .as("nested: %s", value.getClass())
                .isTrue();
        assertThat(alone.decode(alone.encode(null))).isNull();
    }

    sealed interface Result<T> {}

    record Ok<V>(V value) implements Result<V> {}

    record Both<T>(Result<T> left, Result<T> right) implements Result<T> {}

    enum Failure implements Result<ZoneId> {
        LOST {
            @Override
            public String toString() {
                return "lost";
            }
        }
    }

    @Test
    void sealedGenericAndRecursiveTypes() {
        Result<ZoneId> value = new Both<>(new Ok<>(ZoneId.of("Asia/Tokyo")), new Both<>(Failure.LOST, null));
        TypeToken<Result<ZoneId>> type = new TypeToken<>() {};
        assertThat(roundTrip(type, value)).isEqualTo(value);
        assertThat(CODECS.values(type.type()).mayHold(Ok.class)).isTrue();
        assertThat(CODECS.values(type.type()).mayHold(Point.class)).isFalse();
    }

    record Point(int x, String label) {}

    @Test
    void formatIsPlainCbor() {
        assertThat(HexFormat.of().formatHex(CODECS.values(Point.class).encode(new Point(-2, "a"))))
                .isEqualTo("a2617821656c6162656c6161");
        assertThat(HexFormat.of()
                        .formatHex(CODECS.values(BigInteger.class)
                                .encode(BigInteger.TWO.pow(64).not())))
                .isEqualTo("c349010000000000000000");
    }

    @Property(seed = "1", tries = 300)
    void scalarsAgreeWithJackson(@ForAll long number, @ForAll double real, @ForAll byte[] bytes, @ForAll String text) {
        for (Object node : List.of(number, real, bytes, text)) {
            assertThat(Scalars.write(node)).isEqualTo(Cbor.write(node));
            assertThat(Scalars.read(Cbor.write(node), false)).isEqualTo(node);
        }
    }

    record Mixed(Map<Point, List<Optional<BigDecimal>>> map, Set<String> set, BigInteger big) {}

    @Property(seed = "2", tries = 200)
    void compositesRoundTrip(
            @ForAll int x,
            @ForAll List<Character> chars,
            @ForAll List<Optional<BigDecimal>> list,
            @ForAll BigInteger big,
            @ForAll byte shift) {
        String text =
                chars.stream().map(c -> String.valueOf((char) (c * shift))).collect(Collectors.joining());
        Mixed value = new Mixed(Map.of(new Point(x, text), list), Set.of(text), big.shiftLeft(shift));
        assertThat(roundTrip(TypeToken.of(Mixed.class), value)).isEqualTo(value);
    }

    @Test
    void collectionsKeepTheirOrder() {
        TreeMap<String, Integer> sorted = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        sorted.put("a", 1);
        assertThat(roundTrip(new TypeToken<Map<String, Integer>>() {}, sorted))
                .isInstanceOf(TreeMap.class)
                .containsKey("A");
        Set<String> unordered = Set.of("a", "b", "c", "d");
        assertThat(roundTrip(new TypeToken<Collection<String>>() {}, unordered))
                .isInstanceOf(LinkedHashSet.class)
                .containsExactlyElementsOf(unordered);
        assertThat(roundTrip(new TypeToken<Deque<String>>() {}, new LinkedList<>(Arrays.asList("a", null))))
                .containsExactly("a", null);
        assertThatThrownBy(() ->
                        roundTrip(new TypeToken<Set<String>>() {}, new TreeSet<>(Comparator.comparing(String::length))))
                .hasMessageContaining("its comparator is code");
    }

    static class Animal {
        Animal friend;
    }

    static class Dog extends Animal {}

    record Bad(List<Map<String, Socket>> sockets) {}

    record Nest<T>(Nest<List<T>> inner) {}

    @Test
    void whatWouldBeLostIsRefused() {
        Animal animal = new Animal();
        animal.friend = new Dog();
        assertThatThrownBy(() -> CODECS.values(Animal.class).encode(animal))
                .isInstanceOf(CodecException.class)
                .hasMessageStartingWith(
                        "Cannot store Animal.friend: the value is a Dog, and storing it as the declared Animal would lose");
        animal.friend = animal;
        assertThatThrownBy(() -> CODECS.values(Animal.class).encode(animal)).hasMessageContaining("refers to itself");
        assertThatThrownBy(() -> CODECS.values(Bad.class))
                .hasMessageStartingWith("Cannot store Bad.sockets[][]: java.net.Socket cannot be written to the log.");
        assertThatThrownBy(() -> CODECS.values(List.class)).hasMessageContaining("TypeToken");
        assertThatThrownBy(() -> CODECS.values(new TypeToken<Nest<String>>() {}.type()))
                .hasMessageContaining("nest more than");
    }

    @StoredWith(WordCodec.class)
    record Word(Object text) {}

    static class WordCodec implements Codec<Word> {
        @Override
        public byte[] encode(Word word) {
            return word.text().toString().getBytes(UTF_8);
        }

        @Override
        public Word decode(byte[] bytes) {
            return new Word(new String(bytes, UTF_8));
        }
    }

    @Test
    void ownCodecStoresWhatPlaitCannot() {
        assertThat(roundTrip(new TypeToken<List<Word>>() {}, Arrays.asList(new Word("a"), null)))
                .containsExactly(new Word("a"), null);
        assertThatThrownBy(() -> CODECS.values(Word.class).encode(new Word(null)))
                .hasMessageContaining("its codec WordCodec failed");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "ff",
                "a1",
                "a16178",
                "a2617801617802",
                "a161780100",
                "a16178f7",
                "5a7fffffff00",
                "9a7fffffff",
                "7a7fffffff61",
                "d81d00",
                "62c328",
                "f6f6",
                "d81c80"
            })
    void damagedBytesAreRefused(String hex) {
        for (Class<?> type : List.of(Point.class, String.class, byte[].class, int[].class)) {
            assertThatThrownBy(() -> CODECS.values(type).decode(HexFormat.of().parseHex(hex)))
                    .isInstanceOf(CodecException.class);
        }
    }

    @Test
    void depthIsBoundedAndWhatIsWrittenCanBeRead() {
        byte[] deep = new byte[100_000];
        Arrays.fill(deep, (byte) 0x81);
        assertThatThrownBy(() -> CODECS.values(Animal.class).decode(deep)).hasMessageContaining("damaged");
        Animal head = null;
        for (int i = 0; i < Tree.MAX_DEPTH; i++) {
            Animal next = new Animal();
            next.friend = head;
            head = next;
        }
        ValueCodec<Object> codec = CODECS.values(Animal.class);
        assertThat(codec.encode(codec.decode(codec.encode(head)))).isEqualTo(codec.encode(head));
    }
}
