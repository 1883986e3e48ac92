package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.integration.objects.Fixtures.Counter;
import dev.plait.runtime.Children;
import dev.plait.runtime.NamedSnapshots;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.View;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class HistoryTest extends WithServer {
    private static void count(Counter counter, int times) {
        for (int i = 0; i < times; i++) {
            counter.next();
        }
    }

    @Test
    void readBelowTheTrimNamesTheOldestAddressThatWorks() {
        Counter counter = plait.open("c", Counter.class);
        Counter child = Children.of(counter).open("child", Counter.class);
        long early = plait.address();
        count(counter, 100);
        count(child, 100);
        Fixtures.trimAll(url);

        Plait other = newClient();
        TrimmedException tooOld = catchThrowableOfType(
                TrimmedException.class,
                () -> other.open("c", Counter.class, View.at(early)).count());
        long oldest = tooOld.trimmedThrough() + 1;
        assertThat(tooOld).hasMessageContainingAll("too old", "oldest that works is " + oldest);
        Counter then = other.open("c", Counter.class, View.at(oldest));
        assertThat(then.count()).isEqualTo(100);
        assertThat(Children.of(then).open("child", Counter.class).count()).isBetween(1L, 100L);
    }

    @Test
    void namedSnapshotPinsItsPointUntilDeleted() {
        Counter counter = plait.open("c", Counter.class);
        count(counter, 100);
        NamedSnapshots.Snapshot pinned = plait.snapshots().create("before");
        count(counter, 200);
        Fixtures.trimAll(url);

        assertThat(newClient().snapshots().list()).containsExactly(pinned);
        assertThat(newClient()
                        .open("c", Counter.class, View.at(pinned.address()))
                        .count())
                .isEqualTo(100);
        assertThatThrownBy(() -> plait.snapshots().create("before")).hasMessageContaining("already");
        assertThatThrownBy(() -> plait.snapshots().create("")).hasMessageContaining("1 to 200 bytes");

        assertThat(plait.snapshots().delete("before")).isTrue();
        assertThat(plait.snapshots().delete("before")).isFalse();
        Fixtures.trimAll(url);
        assertThatThrownBy(() -> newClient()
                        .open("c", Counter.class, View.at(pinned.address()))
                        .count())
                .isInstanceOf(TrimmedException.class);
    }

    @Test
    void rollbackReturnsChosenFamiliesInOneStep() {
        Counter changed = plait.open("changed", Counter.class);
        Counter child = Children.of(changed).open("old", Counter.class);
        Counter spared = plait.open("spared", Counter.class);
        plait.open("deleted", Counter.class).add(7);
        child.add(2);
        plait.snapshots().create("s");
        count(changed, 100);
        child.add(1);
        spared.add(1);
        Children.of(changed).open("new", Counter.class);
        plait.delete("deleted");
        plait.open("made", Counter.class);
        Fixtures.trimAll(url);

        long address = newClient().snapshots().rollBack("s", List.of("changed", "deleted", "made"));
        assertThat(plait.snapshotAt(address - 1, () -> changed.count() + child.count()))
                .isEqualTo(103);
        changed.add(5);
        plait.snapshots().delete("s");
        for (int round = 0; round < 2; round++) {
            Fixtures.trimAll(url);
            for (Plait client : List.of(newClient(), plait)) {
                Counter root = client.open("changed", Counter.class);
                assertThat(root.count()).isEqualTo(5);
                assertThat(Children.of(root).open("old", Counter.class).count()).isEqualTo(2);
                assertThat(Children.of(root).find("new", Counter.class)).isEmpty();
                assertThat(client.open("deleted", Counter.class).count()).isEqualTo(7);
                assertThat(client.open("spared", Counter.class).count()).isEqualTo(1);
                assertThat(client.find("made", Counter.class)).isEmpty();
            }
        }
    }

    @Test
    void rollbackOfAnUnknownNameChangesNothing() {
        Counter counter = plait.open("c", Counter.class);
        plait.snapshots().create("s");
        counter.add(1);
        assertThatThrownBy(() -> plait.snapshots().rollBack("s", List.of("c", "typo")))
                .hasMessageContaining("no object 'typo'");
        assertThatThrownBy(() -> plait.snapshots().rollBack("t", List.of("c"))).hasMessageContaining("no snapshot 't'");
        assertThat(counter.count()).isEqualTo(1);
    }

    @Test
    void transactionThatReadBeforeARollbackRunsAgain() {
        Counter counter = plait.open("c", Counter.class);
        Counter copy = plait.open("copy", Counter.class);
        plait.snapshots().create("s");
        counter.add(3);
        AtomicBoolean first = new AtomicBoolean(true);
        plait.transact(() -> {
            copy.add(counter.count() + 1);
            if (first.getAndSet(false)) {
                Fixtures.elsewhere(() -> plait.snapshots().rollBack("s", List.of("c")));
            }
        });
        assertThat(copy.count()).isEqualTo(1);
    }

    @Test
    void viewAtAnInstantShowsWhatWasCommittedByThen() throws Exception {
        Counter counter = plait.open("c", Counter.class);
        Counter child = Children.of(counter).open("child", Counter.class);
        List<Instant> times = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            times.add(Instant.now());
            Thread.sleep(3);
            plait.transact(() -> {
                counter.add(1);
                child.add(1);
            });
        }
        times.add(Instant.MAX);
        for (int i = 0; i < times.size(); i++) {
            Counter then = plait.open("c", Counter.class, View.at(times.get(i)));
            assertThat(Children.of(then).open("child", Counter.class).count()).isEqualTo(i);
            assertThat(then.count()).isEqualTo(i);
        }
        assertThat(plait.find("c", Counter.class, View.at(Instant.MIN))).isEmpty();

        count(counter, 200);
        Fixtures.trimAll(url);
        assertThatThrownBy(() -> newClient()
                        .open("c", Counter.class, View.at(times.get(2)))
                        .count())
                .isInstanceOf(TrimmedException.class);
    }

    @Test
    void transactionWhoseSnapshotIsTrimmedRunsAgain() {
        Counter busy = plait.open("busy", Counter.class);
        Plait slow = newClient();
        AtomicInteger attempts = new AtomicInteger();
        long seen = slow.transact(() -> {
            slow.open("other", Counter.class).count();
            if (attempts.getAndIncrement() == 0) {
                Fixtures.elsewhere(() -> {
                    count(busy, 100);
                    Fixtures.trimAll(url);
                });
            }
            return slow.open("busy", Counter.class).count();
        });
        assertThat(seen).isEqualTo(100);
        assertThat(attempts).hasValue(2);
    }

    @Test
    void instantBeforeATrimmedDeletionIsTooOldRatherThanEmpty() throws Exception {
        Counter parent = plait.open("p", Counter.class);
        Children.of(parent).open("child", Counter.class).add(1);
        Instant then = Instant.now();
        Thread.sleep(3);
        Children.of(parent).delete("child");
        Fixtures.trimAll(url);

        assertThatThrownBy(() -> Children.of(plait.open("p", Counter.class, View.at(then)))
                        .find("child", Counter.class))
                .isInstanceOf(TrimmedException.class);
        assertThat(Children.of(plait.open("p", Counter.class, View.at(Instant.now())))
                        .find("child", Counter.class))
                .isEmpty();
    }
}
