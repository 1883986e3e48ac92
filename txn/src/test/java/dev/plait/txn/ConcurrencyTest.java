package dev.plait.txn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.ConflictException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConcurrencyTest extends Bank {
    private final Database db = keep(bank(plait).openInMemory());
    private final AtomicInteger runs = new AtomicInteger();

    /** Commits a rival in the middle of the body's first run. */
    private void interfere(Database.VoidBody<RuntimeException> rival) {
        if (runs.incrementAndGet() == 1) {
            elsewhere(() -> db.transact(rival));
        }
    }

    @Test
    void writeSkewIsRetried() {
        put(db, 1, 1);
        put(db, 2, 1);
        db.transact(tx -> {
            long sum = tx.get(ACCOUNTS, 1L).balance() + tx.get(ACCOUNTS, 2L).balance();
            interfere(rival -> rival.put(ACCOUNTS, account(2, 0)));
            if (sum == 2) {
                tx.put(ACCOUNTS, account(1, 0));
            }
        });
        assertThat(accounts(db)).containsExactly(account(1, 1), account(2, 0));
    }

    @Test
    void aPhantomInAnIndexRangeIsRetried() {
        int seen = db.transact(tx -> {
            int count = tx.scan(BY_CITY).equalTo("city 1").toList().size();
            interfere(rival -> rival.insert(ACCOUNTS, account(4, 0)));
            return count;
        });
        assertThat(seen).isEqualTo(1);
    }

    @Test
    void aMissingKeyIsAReadEvenIfTheBodyThenWritesIt() {
        db.transact(tx -> {
            Order earlier = tx.get(ORDERS, new OrderId(1, 1));
            tx.put(ORDERS, new Order(1, 1, earlier == null ? "first" : "second"));
            interfere(rival -> rival.put(ORDERS, new Order(1, 1, "first")));
        });
        assertThat(db.<Order, RuntimeException>transact(tx -> tx.get(ORDERS, new OrderId(1, 1)))
                        .item())
                .isEqualTo("second");
    }

    @Test
    void ofTwoRacingInsertsWithOneUniqueKeyOnlyOneStands() {
        assertThatThrownBy(() -> db.transact(tx -> {
                    tx.insert(ACCOUNTS, new Account(1, "a@x", "", 0));
                    interfere(rival -> rival.insert(ACCOUNTS, new Account(2, "a@x", "", 0)));
                }))
                .isInstanceOf(DuplicateKeyException.class);
        assertThat(accounts(db)).extracting(Account::id).containsExactly(2L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBodyThatThrowsOrLoopsOnAnInconsistentStateIsRetried(boolean loops) {
        put(db, 1, 5);
        put(db, 2, 5);
        long result = db.transact(tx -> {
            long first = tx.get(ACCOUNTS, 1L).balance();
            interfere(rival -> {
                rival.put(ACCOUNTS, account(1, 6));
                rival.put(ACCOUNTS, account(2, 6));
            });
            while (tx.get(ACCOUNTS, 2L).balance() != first) {
                if (!loops) {
                    throw new AssertionError("they differ");
                }
            }
            return first;
        });
        assertThat(result).isEqualTo(6);
    }

    @Test
    void aSnapshotRunsOnceAndKeepsItsStateWhileRowsChangeAndGo() {
        put(db, 1, 10);
        put(db, 2, 20);
        db.snapshot(tx -> {
            runs.incrementAndGet();
            for (int round = 0; round < 5; round++) {
                long id = round;
                elsewhere(() -> {
                    db.transact(rival -> rival.delete(ACCOUNTS, 1L));
                    put(db, 2 + id / 2, id);
                    accounts(db);
                });
                assertThat(tx.scan(BY_EMAIL).toList()).containsExactly(account(1, 10), account(2, 20));
            }
        });
        assertThat(runs).hasValue(1);
    }

    @Test
    void aLongTransactionGetsItsTurnAndEveryoneSeesTheSameTotal() throws Exception {
        db.transact(tx -> {
            LongStream.range(0, 200).forEach(id -> tx.insert(ACCOUNTS, account(id, 100)));
        });
        AtomicBoolean done = new AtomicBoolean();
        List<Future<?>> movers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            movers.add(threads.submit(() -> {
                while (!done.get()) {
                    db.transact(tx -> {
                        shuffle(tx, 400);
                    });
                }
            }));
        }
        try {
            for (int i = 0; i < 40; i++) {
                assertThat(db.transact(Bank::total)).isEqualTo(20_000);
                assertThat(db.snapshot(Bank::total)).isEqualTo(20_000);
            }
        } finally {
            done.set(true);
        }
        for (Future<?> mover : movers) {
            mover.get();
        }
    }

    @Test
    void aBodyThatAlwaysConflictsEndsAtTheTimeout() {
        Database brief = keep(bank(plait).timeout(Duration.ofMillis(100)).openInMemory());
        assertThatThrownBy(() -> brief.transact(tx -> {
                    tx.get(ACCOUNTS, 1L);
                    elsewhere(() -> put(brief, 1, runs.incrementAndGet()));
                }))
                .isInstanceOf(ConflictException.class);
    }
}
