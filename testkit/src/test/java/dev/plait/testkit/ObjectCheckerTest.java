package dev.plait.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.UnsuitableClassException;
import dev.plait.testkit.Flawed.*;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ObjectCheckerTest {
    private static String failure(ObjectChecker<?> checker) {
        return requireNonNull(catchThrowableOfType(AssertionError.class, checker::check), "it passed")
                .getMessage();
    }

    private static void fails(Class<?> type, String verdict, String... calls) {
        fails(ObjectChecker.of(type), verdict, calls);
    }

    /** The report lists calls of these methods, and no others. */
    private static void fails(ObjectChecker<?> checker, String verdict, String... calls) {
        String report = failure(checker);
        assertThat(report.lines().findFirst().orElseThrow()).as(report).endsWith(verdict + " (seed 1):");
        assertThat(report.lines()
                        .skip(1)
                        .takeWhile(line -> line.startsWith("  "))
                        .map(line -> line.substring(2, line.indexOf('('))))
                .as(report)
                .containsExactly(calls);
    }

    @Test
    void findsMutatorsThatAreNotDeterministic() {
        fails(Clocked.class, "Clocked is not deterministic", "touch");
        fails(Dice.class, "is not deterministic", "roll");
        fails(Stamper.class, "is not deterministic", "stamp");
        fails(ReplayAware.class, "is not deterministic", "add");
        fails(TrustsItsCache.class, "is not deterministic", "count", "add");
    }

    @Test
    void findsTheDefaultLocaleAndPutsItBack() {
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        assertThat(failure(ObjectChecker.of(Lowering.class).varyLocale()))
                .contains("depends on the default locale", "rename(\"I\")", "name=\"i\"", "name=\"\\u0131\"");
        assertThat(Locale.getDefault()).isEqualTo(locale);
        assertThat(TimeZone.getDefault()).isEqualTo(zone);
    }

    @Test
    void findsAccessorsThatWriteAndMutatorsThatThrowErrors() {
        fails(CountsReads.class, "changes its state in an accessor", "read");
        fails(Asserting.class, "throws an Error", "add");
    }

    @Test
    void findsWhatACheckpointLoses() {
        fails(ForgetsItsIds.class, "does not survive a checkpoint", "add", "add");
        fails(StaleCache.class, "does not survive a checkpoint", "doubled", "add", "doubled");
        fails(KeepsAView.class, "does not survive a checkpoint", "add", "add", "add");
        fails(
                ObjectChecker.of(Till.class).codec(Money.class, new RoundingCodec()),
                "does not survive a checkpoint",
                "add",
                "total");
        ObjectChecker.of(Till.class).runs(10).check();
    }

    @Test
    void findsBadForks() {
        fails(ShallowFork.class, "shares state with its fork()", "add");
        fails(ForgetfulFork.class, "is not the same after fork()", "add", "add");
    }

    @Test
    void findsFalseConflictKeys() {
        String verdict = "does not keep to its @ConflictKey";
        fails(ReadsAnotherKey.class, verdict, "add", "differs");
        fails(WritesAnotherKey.class, verdict, "move", "count");
        fails(CopiesAnotherKey.class, verdict, "add", "match", "count");
        fails(FoldsItsKeys.class, verdict, "claim", "claim");
    }

    @Test
    void seedFixesTheCalls() {
        assertThat(failure(ObjectChecker.of(CopiesAnotherKey.class).seed(7)))
                .contains("seed 7")
                .isEqualTo(failure(ObjectChecker.of(CopiesAnotherKey.class).seed(7)))
                .isNotEqualTo(failure(ObjectChecker.of(CopiesAnotherKey.class).seed(8))
                        .replace("seed 8", "seed 7"));
    }

    @Test
    void doesNotPassAMutatorThatItNeverGotThrough() {
        assertThat(failure(ObjectChecker.of(Vault.class).runs(5))).contains("Vault.open never changed the state");
        ObjectChecker.of(Vault.class)
                .runs(5)
                .values(String.class, List.of("sesame", "barley"))
                .check();
    }

    sealed interface Shape {}

    record Dot(int size) implements Shape {
        Dot {
            if (size <= 0) {
                throw new IllegalArgumentException("size");
            }
        }
    }

    record Group(List<Shape> parts, Optional<Duration> age) implements Shape {}

    enum Colour {
        RED,
        BLUE
    }

    static class Note {
        String text;
        Note next;
        byte[] data;
    }

    /** Does all that a correct class may and that could be mistaken for a fault. */
    static class Sound<K> {
        private final Map<K, Long> counts = new HashMap<>();
        private final Map<UUID, Shape> shapes = new LinkedHashMap<>();
        private final List<Note> notes = new ArrayList<>();
        private SortedMap<LocalDate, EnumSet<Colour>> plan = new TreeMap<>();
        private Instant changed;

        @MutatorAccessor
        long add(@ConflictKey K key, long amount) {
            if (amount < 0) {
                throw new IllegalArgumentException("negative");
            }
            return counts.merge(key, amount, Long::sum);
        }

        @Mutator
        void pour(@ConflictKey K from, @ConflictKey K to) {
            counts.merge(to, counts.getOrDefault(from, 0L), Long::sum);
        }

        @Mutator
        void halve() {
            counts.replaceAll((key, count) -> count / 2);
        }

        @MutatorAccessor
        UUID draw(Shape shape) {
            UUID id = new UUID(1, CallContext.random().nextLong());
            shapes.put(id, shape);
            changed = CallContext.now();
            return id;
        }

        @MutatorAccessor
        Date postpone(Date to) {
            changed = to.toInstant();
            return to;
        }

        /** It has an effect only with an id that {@link #draw} has returned. */
        @MutatorAccessor
        Optional<Shape> erase(UUID id) {
            return Optional.ofNullable(shapes.remove(id));
        }

        @MutatorAccessor
        Sound<K> note(Note note, SortedMap<LocalDate, EnumSet<Colour>> plan) {
            notes.add(note);
            this.plan = plan;
            return this;
        }

        @Accessor
        Stream<K> keys() {
            return counts.keySet().stream();
        }

        @Accessor
        List<Object> rest() {
            return Arrays.asList(notes, plan, changed, CallContext.now());
        }

        @Accessor
        boolean coin() {
            return CallContext.random().nextBoolean();
        }

        @Accessor
        long nanos() {
            return System.nanoTime();
        }
    }

    @Test
    void passesASoundClass() {
        ObjectChecker.of(new TypeToken<Sound<String>>() {})
                .runs(40)
                .varyLocale()
                .check();
    }

    static class Picky {
        private final int step;
        private int total;

        Picky(int step) {
            this.step = step;
        }

        @Mutator
        void add() {
            total += step;
        }

        @Accessor
        boolean matches(IntPredicate test) {
            return test.test(total);
        }
    }

    @Test
    void saysWhatItNeeds() {
        ObjectChecker<Picky> checker = ObjectChecker.of(Picky.class).runs(5);
        assertThatThrownBy(checker::check).hasMessageContaining("startingFrom");
        assertThatThrownBy(checker.startingFrom(new Picky(2))::check)
                .hasMessageContainingAll("Cannot make up values of IntPredicate", "skip(\"matches\")");
        checker.skip("matches").check();
        assertThatThrownBy(checker.skip("add")::check).hasMessageContaining("no mutator");
        assertThatThrownBy(checker.skip("typo")::check).hasMessageContaining("no method typo");
        assertThatThrownBy(() -> checker.runs(0)).hasMessageContaining("from 1 to");
        assertThatThrownBy(ObjectChecker.of(Note.class)::check).isInstanceOf(UnsuitableClassException.class);
    }
}
