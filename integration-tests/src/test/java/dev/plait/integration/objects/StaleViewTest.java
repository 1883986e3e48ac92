package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.SharedMap;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StaleViewTest {
    private static final View FOREVER = View.stale(ChronoUnit.FOREVER.getDuration());

    public static class Tally {
        private long count;

        @Accessor
        public long count() {
            return count;
        }

        @Mutator
        public void add(long amount) {
            count += amount;
        }

        @MutatorAccessor
        public long addAndGet(long amount) {
            count += amount;
            return count;
        }
    }

    private PlaitServer server;
    private Plait mine;
    private Plait theirs;
    private Tally other;

    @BeforeEach
    void start(@TempDir Path directory) {
        server = PlaitServer.builder().data(directory).listen("127.0.0.1:0").start();
        mine = Plait.connect(server.url());
        theirs = Plait.connect(server.url());
        other = theirs.open("tally", Tally.class);
        other.add(1);
    }

    @AfterEach
    void stop() {
        mine.close();
        theirs.close();
        server.close();
    }

    @Test
    void answersWithoutTheServerWithinItsBound() {
        Tally stale = mine.open("tally", Tally.class, FOREVER);
        assertThat(stale.count()).isEqualTo(1);
        other.add(10);
        server.close();
        assertThat(stale.count()).isEqualTo(1);
    }

    @Test
    void missesNothingOlderThanItsBound() throws InterruptedException {
        Tally stale = mine.open("tally", Tally.class, View.stale(Duration.ofMillis(20)));
        for (long expected = 2; expected < 10; expected++) {
            stale.count();
            other.add(1);
            Thread.sleep(21);
            assertThat(stale.count()).isEqualTo(expected);
        }
    }

    @Test
    void seesEveryKindOfWriteByItsOwnClient() {
        Tally stale = mine.open("tally", Tally.class, FOREVER);
        Tally exact = mine.open("tally", Tally.class);
        List<Runnable> writes = List.of(
                () -> stale.add(1),
                () -> exact.add(1),
                () -> stale.addAndGet(1),
                () -> mine.transact(() -> exact.add(1)),
                () -> mine.runAsync(stale, tally -> tally.add(1)).join());
        for (int i = 0; i < 500; i++) {
            assertThat(stale.count()).isEqualTo(i + 1);
            writes.get(i % writes.size()).run();
        }
    }

    @Test
    void seesAWriteThatWasInFlightDuringItsLastCatchUp() {
        Tally stale = mine.open("tally", Tally.class, FOREVER);
        for (int i = 0; i < 200; i++) {
            CompletableFuture<Void> write = mine.runAsync(stale, tally -> tally.add(1));
            stale.count();
            write.join();
            assertThat(stale.count()).isEqualTo(i + 2);
        }
    }

    @Test
    void isExactInTransactionsAndNeverGoesBack() {
        Tally stale = mine.open("tally", Tally.class, FOREVER);
        stale.count();
        other.add(1);
        assertThat(mine.snapshot(stale::count)).isEqualTo(2);
        assertThat(stale.count()).isEqualTo(2);
        other.add(1);
        assertThat(mine.open("tally", Tally.class).count()).isEqualTo(3);
        assertThat(stale.count()).isEqualTo(3);
    }

    @Test
    void worksForAMap() {
        SharedMap<String, String> exact = SharedMap.open(theirs, "map", String.class, String.class);
        SharedMap<String, String> stale = SharedMap.open(mine, "map", String.class, String.class, FOREVER);
        assertThat(stale.get("a")).isNull();
        exact.set("a", "theirs");
        assertThat(stale.get("a")).isNull();
        stale.set("b", "mine");
        assertThat(stale.get("b")).isEqualTo("mine");
        assertThat(stale.get("a")).isEqualTo("theirs");
    }

    @Test
    void refusesANegativeBound() {
        assertThatThrownBy(() -> View.stale(Duration.ofSeconds(-1))).hasMessageContaining("negative");
    }
}
