package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.integration.objects.Fixtures.Counter;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.CallContext;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.Unchecked;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.client.Call;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallsTest extends WithStore {
    static class Notes {
        private final List<List<String>> pages = new ArrayList<>();

        @Mutator
        void add(List<String> page) {
            pages.add(page);
        }

        @MutatorAccessor
        List<List<String>> addAndGet(List<String> page) {
            add(page);
            return pages;
        }

        @MutatorAccessor
        Notes chain() {
            pages.add(new ArrayList<>());
            return this;
        }

        @Accessor
        List<List<String>> pages() {
            return pages;
        }

        @Accessor
        int withCallback(Runnable callback) {
            callback.run();
            return pages.size();
        }
    }

    static class Dice {
        private Instant rolledAt;
        private long roll;

        @MutatorAccessor
        long roll() {
            rolledAt = CallContext.now();
            roll = CallContext.random().nextLong();
            return roll;
        }

        @Accessor
        long last() {
            return roll;
        }

        @Accessor
        Instant rolledAt() {
            return rolledAt;
        }

        @Accessor
        Duration age() {
            return Duration.between(rolledAt, CallContext.now());
        }
    }

    static class Fragile {
        static final AtomicBoolean OVERFLOW = new AtomicBoolean();
        private int steps;

        @Mutator
        void divide(int by) {
            steps++;
            steps += 10 / by;
        }

        @MutatorAccessor
        int check() throws IOException {
            steps++;
            throw new IOException("step " + steps);
        }

        @Mutator
        @Unchecked
        void recurse() {
            steps++;
            if (OVERFLOW.getAndSet(false)) {
                throw new StackOverflowError();
            }
        }

        @Accessor
        int steps() {
            return steps;
        }
    }

    static class Chatty {
        private final Logger jul = Logger.getLogger("chatty");
        private static final org.slf4j.Logger SLF4J = org.slf4j.LoggerFactory.getLogger("chatty");
        private int count;

        @MutatorAccessor
        int speak() {
            jul.info("through jul");
            SLF4J.info("through slf4j");
            return ++count;
        }

        @Accessor
        int count() {
            return count;
        }
    }

    @Test
    void mutatorNeedsNoPlayback() {
        Counter counter = plait.open("c", Counter.class);
        for (int i = 0; i < 50; i++) {
            counter.add(1);
        }
        assertThat(plait.statistics().entriesPlayed()).isZero();
        assertThat(counter.count()).isEqualTo(50);
    }

    static class Ledger {
        private final List<Counter> counters = new ArrayList<>();

        @Mutator
        void addAll(List<Counter> more) {
            counters.addAll(more);
        }

        @Mutator
        void add(Counter one) {
            counters.add(one);
        }
    }

    @Test
    void sharedObjectIsNeverStoredAsItsEmptyProxy() {
        Counter counter = plait.open("c", Counter.class);
        Ledger ledger = plait.open("l", Ledger.class);
        SharedMap<String, Counter> map = SharedMap.open(plait, "m", String.class, Counter.class);
        assertThatThrownBy(() -> ledger.add(counter)).hasMessageContaining("shared object");
        assertThatThrownBy(() -> plait.create("copy", counter)).hasMessageContaining("shared object");
        assertThatThrownBy(() -> ledger.addAll(List.of(counter))).isInstanceOf(CodecException.class);
        assertThatThrownBy(() -> map.set("c", counter)).isInstanceOf(CodecException.class);
    }

    @Test
    void callsToItselfAreNotLogged() {
        Notes notes = plait.open("n", Notes.class);
        long before = plait.address();
        assertThat(notes.addAndGet(List.of("a"))).hasSize(1);
        assertThat(plait.address()).isEqualTo(before + 1);
    }

    @Test
    void argumentsResultsAndThisAreNeverAliased() {
        Notes notes = plait.open("n", Notes.class);
        List<String> page = new ArrayList<>(List.of("a"));
        plait.transact(() -> {
            notes.add(page);
            page.add("b");
            notes.addAndGet(page).get(0).add("spoiled");
            page.add("c");
        });
        notes.pages().get(0).clear();
        assertThat(notes.chain()).isSameAs(notes);
        assertThat(notes.pages()).containsExactly(List.of("a"), List.of("a", "b"), List.of());
    }

    @Test
    void everyCallerGetsTheResultOfItsOwnEntry() throws Exception {
        Counter counter = plait.open("c", Counter.class);
        Set<Long> results = ConcurrentHashMap.newKeySet();
        Fixtures.inParallel(12, thread -> {
            for (int i = 0; i < 200; i++) {
                if (thread < 8) {
                    results.add(counter.next());
                } else {
                    counter.count();
                }
            }
        });
        assertThat(results).hasSize(1600).allMatch(result -> result >= 1 && result <= 1600);
        assertThat(plait.statistics().conflicts() + plait.statistics().copies()).isZero();
    }

    @Test
    @SuppressWarnings("FutureReturnValueIgnored") // The interceptor hands it to the client.
    void failureAfterTheEntryLandedIsNotReportedAsNothingWritten() {
        AtomicBoolean interruptAfterAppend = new AtomicBoolean();
        AtomicBoolean appended = new AtomicBoolean();
        try (Plait client = Fixtures.intercepted("mem:", (method, proceed) -> {
            if (method.equals("append")) {
                appended.set(interruptAfterAppend.get());
            } else if (method.equals("read") && appended.getAndSet(false)) {
                Thread.currentThread().interrupt();
                return new Call<Object>(call -> {});
            }
            return proceed.call();
        })) {
            Counter counter = client.open("c", Counter.class);
            assertThat(counter.count()).isZero();
            // The view has yet to fetch this one, and so cannot play the next by itself.
            client.runAsync(counter, same -> same.add(1)).join();
            interruptAfterAppend.set(true);
            OutcomeUnknownException unknown = catchThrowableOfType(OutcomeUnknownException.class, counter::next);
            assertThat(Thread.interrupted()).isTrue();
            assertThat(unknown)
                    .hasMessageContaining("do not repeat")
                    .hasCauseInstanceOf(InterruptedCallException.class);
            assertThat(client.log().outcome(unknown.token())).hasValue(3);
        }
    }

    @Test
    void anObjectsOnlyWriterReadsNothingBack() {
        AtomicInteger reads = new AtomicInteger();
        try (Plait client = Fixtures.intercepted("mem:", (method, proceed) -> {
            reads.addAndGet(method.equals("read") ? 1 : 0);
            return proceed.call();
        })) {
            Counter counter = client.open("c", Counter.class);
            long first = counter.next();
            reads.set(0);
            for (int i = 1; i <= 20; i++) {
                client.log().append("other", new byte[1]);
                counter.add(1);
                assertThat(counter.next()).isEqualTo(first + 2L * i);
            }
            assertThat(reads).hasValue(0);
        }
    }

    @Test
    void timeAndChanceComeFromTheEntry(@TempDir Path directory) {
        long roll;
        try (Plait writer = Plait.builder("file:" + directory).clock(clock).connect()) {
            Dice dice = writer.open("d", Dice.class);
            long first = dice.roll();
            roll = writer.transact(() -> dice.roll());
            assertThat(roll).isNotEqualTo(first);
        }
        try (Plait reader = Plait.connect("file:" + directory)) {
            Dice dice = reader.open("d", Dice.class);
            assertThat(dice.last()).isEqualTo(roll);
            assertThat(dice.rolledAt()).isEqualTo(clock.now);
        }
    }

    @Test
    void timeNeverGoesBackwardsWithinAnObject() {
        Dice dice = plait.open("d", Dice.class);
        Instant start = clock.now;
        dice.roll();
        clock.now = start.plusSeconds(5);
        assertThat(dice.age()).hasSeconds(5);
        clock.now = start.minusSeconds(60);
        assertThat(dice.age()).isZero();
        dice.roll();
        assertThat(dice.rolledAt()).isEqualTo(start);
    }

    @Test
    void throwingMutatorLeavesTheStateAsPlainJavaWouldAndIsCounted() {
        Fragile fragile = plait.open("f", Fragile.class);
        fragile.divide(0);
        fragile.divide(5);
        assertThat(Fixtures.logOf(() -> assertThat(fragile.steps()).isEqualTo(4)))
                .contains("Fragile.divide", "ArithmeticException");
        assertThatThrownBy(fragile::check).isInstanceOf(IOException.class).hasMessage("step 5");
        plait.transact(() -> {
            assertThatThrownBy(fragile::check).hasMessage("step 6");
        });
        assertThat(fragile.steps()).isEqualTo(6);
        assertThat(plait.statistics().mutatorFailures()).isEqualTo(2);
    }

    @Test
    void jvmErrorDiscardsTheView() {
        Fragile fragile = plait.open("f", Fragile.class);
        fragile.divide(10);
        fragile.recurse();
        Fragile.OVERFLOW.set(true);
        assertThatThrownBy(fragile::steps).isInstanceOf(StackOverflowError.class);
        assertThat(fragile.steps()).isEqualTo(3);
    }

    @Test
    void methodOnTheStateCannotReachOtherObjects() {
        Notes notes = plait.open("n", Notes.class);
        Counter counter = plait.open("c", Counter.class);
        assertThatThrownBy(() -> notes.withCallback(counter::count))
                .hasMessageContainingAll("Notes.withCallback", "@TransactionalMethod");
        assertThat(counter.count()).isZero();
    }

    @Test
    void loggingIsSilentOnReplay(@TempDir Path directory) {
        List<String> lines = new CopyOnWriteArrayList<>();
        Logger jul = Logger.getLogger("chatty");
        jul.setUseParentHandlers(false);
        jul.addHandler(new java.util.logging.StreamHandler() {
            @Override
            public synchronized void publish(java.util.logging.LogRecord record) {
                lines.add(record.getMessage());
            }
        });
        String output = Fixtures.logOf(() -> {
            for (int run = 1; run <= 2; run++) {
                try (Plait client = Plait.connect("file:" + directory)) {
                    Chatty chatty = client.open("c", Chatty.class);
                    chatty.speak();
                    client.transact(() -> chatty.speak());
                    assertThat(chatty.count()).isEqualTo(2 * run);
                    assertThat(client.open("c", Chatty.class, View.at(2)).count())
                            .isEqualTo(1);
                }
            }
        });
        assertThat(jul.isLoggable(java.util.logging.Level.INFO)).isTrue();
        assertThat(lines).hasSize(4);
        assertThat(output.lines().filter(line -> line.contains("through slf4j")))
                .hasSize(4);
    }

    @Test
    void oversizedCallIsRefusedAndWritesNothing() {
        Notes notes = plait.open("n", Notes.class);
        List<String> page = List.of("x".repeat(6 << 20));
        assertThatThrownBy(() -> notes.add(List.of(page.get(0), page.get(0)))).isInstanceOf(TooLargeException.class);
        assertThatThrownBy(() -> plait.transact(() -> {
                    notes.add(page);
                    notes.add(page);
                }))
                .isInstanceOf(TooLargeException.class);
        assertThat(notes.pages()).isEmpty();
    }
}
