package dev.plait.txn;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.runtime.Append;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.UnavailableException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DurabilityTest extends Bank {
    private final FaultyLog faulty = new FaultyLog(plait);

    private static void writeLargeEpoch(Database db, int rows) {
        // Several transactions, since one is never split over entries.
        IntStream.range(0, rows)
                .mapToObj(i -> db.transactAsync(tx -> tx.put(ORDERS, new Order(1, i, "x".repeat(300_000)))))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static long orders(Database db) {
        return db.snapshot(tx -> tx.scan(ORDERS).stream().count());
    }

    @Test
    void aFileStoreRecoversFromCheckpointsAndRedo(@TempDir Path directory) throws Exception {
        List<Account> expected = List.of();
        for (int round = 0; round < 4; round++) {
            try (Plait store = Plait.connect("file:" + directory);
                    Database db = bank(store).open()) {
                assertThat(accounts(db)).isEqualTo(expected);
                put(db, 1000 + round, 0);
                put(db, round, 1 << 20);
                Callable<Object> mover = () -> {
                    for (int i = 0; i < 3000; i++) {
                        var unused = db.transactAsync(tx -> {
                            shuffle(tx, 50);
                        });
                    }
                    return true;
                };
                List<Future<Object>> movers = List.of(threads.submit(mover), threads.submit(mover));
                if (round != 0) {
                    db.checkpoint();
                }
                for (Future<Object> running : movers) {
                    running.get();
                }
                db.snapshot(Bank::total);
                expected = accounts(db);
            }
        }
    }

    @Test
    void closeWritesWhatHasCommitted() {
        Database db = open();
        CompletableFuture<Account> result = db.transactAsync(tx -> tx.put(ACCOUNTS, account(1, 10)));
        db.close();
        assertThat(result).isCompletedWithValue(account(1, 10));
        assertThat(accounts(open())).containsExactly(account(1, 10));
    }

    @Test
    void noResultIsReleasedBeforeItsEpochIsDurable() {
        Database db = keep(bank(faulty.client).open());
        faulty.cut();
        CompletableFuture<Account> write = db.transactAsync(tx -> tx.put(ACCOUNTS, account(1, 10)));
        CompletableFuture<Account> read = db.transactAsync(tx -> tx.get(ACCOUNTS, 1L));
        CompletableFuture<Account> refusal = db.transactAsync(tx -> tx.insert(ACCOUNTS, account(1, 0)));
        CompletableFuture<List<Account>> snapshot = CompletableFuture.supplyAsync(() -> accounts(db), threads);
        assertThatThrownBy(() ->
                        CompletableFuture.anyOf(write, read, refusal, snapshot).get(300, MILLISECONDS))
                .isInstanceOf(TimeoutException.class);

        faulty.heal();

        assertThat(List.of(write.join(), read.join(), snapshot.join().get(0))).containsOnly(account(1, 10));
        assertThatThrownBy(refusal::join).hasCauseInstanceOf(DuplicateKeyException.class);
    }

    @Test
    void recoveryLeavesOutAnEpochThatLacksAPart() {
        Database db = keep(bank(faulty.client).open());
        put(db, 1, 10);
        // While a first epoch is held up, the second grows to several entries, of which only the first lands.
        CountDownLatch held = new CountDownLatch(1);
        CompletableFuture<Void> filled = new CompletableFuture<>();
        AtomicInteger entries = new AtomicInteger();
        faulty.on("redo", (entry, really) -> {
            held.countDown();
            filled.join();
            if (entries.incrementAndGet() > 2) {
                throw new UnavailableException("The cable is cut.");
            }
            return really.getAsLong();
        });
        eventually(() -> held.getCount() == 0);
        List<CompletableFuture<Order>> lost = IntStream.range(0, 4)
                .mapToObj(i -> db.transactAsync(tx -> tx.put(ORDERS, new Order(1, i, "x".repeat(300_000)))))
                .toList();
        filled.complete(null);
        eventually(() -> entries.get() > 3);
        // Parts are sent side by side, so the later ones can be refused before the first has landed.
        eventually(() -> plait.log()
                        .readBackward("tables:bank:redo", Long.MAX_VALUE, 1)
                        .get(0)
                        .data()
                        .length
                > 300_000);

        Database next = open();

        assertThat(orders(next)).isZero();
        assertThat(accounts(next)).containsExactly(account(1, 10));
        lost.forEach(result -> assertThatThrownBy(result::join).hasCauseInstanceOf(NotOwnerException.class));
    }

    @Test
    void anEntryThatLandsTwiceOrLateIsAppliedOnce() {
        Database db = keep(bank(faulty.client).open());
        List<Append> sent = new CopyOnWriteArrayList<>();
        faulty.on("redo", (entry, really) -> {
            long address = really.getAsLong();
            sent.add(entry);
            if (sent.size() % 3 == 1) {
                throw new OutcomeUnknownException("The answer is lost.", "");
            }
            return address;
        });
        put(db, 1, 10);
        writeLargeEpoch(db, 6);
        put(db, 1, 11);
        db.transact(tx -> tx.delete(ORDERS, new OrderId(1, 0)));
        faulty.heal();
        db.checkpoint();
        sent.forEach(plait.log()::append);

        Database next = open();
        assertThat(accounts(next)).containsExactly(account(1, 11));
        assertThat(orders(next)).isEqualTo(5);
    }

    @Test
    void workersAreHeldBackWhileTheLogIsAwayAndGoOnAfterwards() throws Exception {
        Database db = keep(bank(faulty.client).open());
        faulty.cut();
        String megabyte = "x".repeat(1 << 20);
        AtomicInteger committed = new AtomicInteger();
        AtomicReference<Thread> worker = new AtomicReference<>();
        Future<?> writing = threads.submit(() -> {
            worker.set(Thread.currentThread());
            while (committed.get() < 80) {
                var unused = db.transactAsync(tx -> tx.put(ORDERS, new Order(1, 1, megabyte)));
                committed.incrementAndGet();
            }
        });
        eventually(() -> committed.get() > 60 && worker.get().getState() == Thread.State.TIMED_WAITING);
        assertThatThrownBy(() -> writing.get(200, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        assertThat(committed.get()).isLessThanOrEqualTo(65);

        faulty.heal();

        writing.get();
        assertThat(orders(db)).isEqualTo(1);
    }

    @Test
    void aWaitThatEndsFirstGivesATokenWhichTheSameOwnerSettles() {
        Database db = keep(bank(faulty.client).timeout(Duration.ofSeconds(1)).open());
        faulty.refuse("redo", () -> new StoreFullException("The disk is full."));
        OutcomeUnknownException unknown = catchThrowableOfType(OutcomeUnknownException.class, () -> put(db, 1, 10));
        assertThat(unknown).hasMessageContaining("The disk is full.");
        assertThatThrownBy(() -> put(db, 2, 20)).isInstanceOf(StoreFullException.class);

        faulty.heal();

        eventually(() -> catchThrowable(() -> put(db, 3, 30)) == null);
        assertThat(db.outcome(unknown.token())).isTrue();
        Database next = open();
        assertThat(accounts(next)).containsExactly(account(1, 10), account(3, 30));
        assertThat(next.outcome(unknown.token())).isTrue();
        assertThatThrownBy(() -> next.outcome("nonsense")).hasMessageContaining("not the token");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLaterOwnerSettlesAToken(boolean lands) {
        Database db = keep(bank(faulty.client).open());
        AtomicBoolean tried = new AtomicBoolean();
        faulty.on("redo", (entry, really) -> {
            if (FaultyLog.isHeartbeat(entry)) {
                return really.getAsLong();
            } else if (lands) {
                var unused = really.getAsLong();
            }
            tried.set(true);
            throw new OutcomeUnknownException("The answer is lost.", "");
        });
        CompletableFuture<Account> result = db.transactAsync(tx -> tx.put(ACCOUNTS, account(1, 10)));
        eventually(tried::get);
        open().checkpoint();
        String token = ((OutcomeUnknownException) catchThrowable(result::join).getCause()).token();

        Database next = open();

        assertThat(next.outcome(token)).isEqualTo(lands);
        assertThat(accounts(next)).hasSize(lands ? 1 : 0);
    }

    @Test
    void checkpointsComeByThemselvesAndTrimTheLog() {
        Database db = keep(bank(plait).checkpointAfterBytes(1 << 20).open());
        for (int checkpoints = 1; checkpoints <= 3; checkpoints++) {
            long wanted = checkpoints;
            eventually(() -> {
                writeLargeEpoch(db, 2);
                return db.counts().checkpoints() >= wanted;
            });
        }
        for (String role : List.of("redo", "rows-0", "rows-1", "checkpoint", "owner")) {
            assertThatThrownBy(() -> plait.log().read("tables:bank:" + role, 0, 1))
                    .isInstanceOf(TrimmedException.class);
        }
        Database next = open();
        assertThat(orders(next)).isEqualTo(2);
        assertThat(next.counts().replayedBytes()).isLessThan(db.counts().loggedBytes());
    }

    @ParameterizedTest
    @ValueSource(strings = {"rows", "checkpoint"})
    void aCheckpointThatFailsLeavesTheLastOneGood(String role) {
        Database db = keep(bank(faulty.client).open());
        writeLargeEpoch(db, 5);
        db.checkpoint();
        put(db, 1, 10);
        AtomicInteger entries = new AtomicInteger();
        faulty.on(role, (entry, really) -> {
            if (role.equals("checkpoint") || entries.incrementAndGet() % 2 == 0) {
                throw new StoreFullException("The disk is full.");
            }
            return really.getAsLong();
        });
        assertThatThrownBy(db::checkpoint).isInstanceOf(StoreFullException.class);
        assertThatThrownBy(db::checkpoint).isInstanceOf(StoreFullException.class);

        assertThat(plait.log().read("tables:bank:rows-1", trimmedThrough("rows-1"), 1))
                .isEmpty();
        Database next = open();
        assertThat(orders(next)).isEqualTo(5);
        assertThat(accounts(next)).hasSize(1);
    }

    @Test
    void foreignEntriesAndTrimsAreReportedNotSkipped() {
        put(open(), 1, 10);
        plait.log().append("tables:bank:redo", new byte[] {1, 1, 5});
        assertThatThrownBy(this::open).isInstanceOf(StorageException.class).hasMessageContaining("malformed");
        plait.log().trim("tables:bank:redo", plait.address());
        assertThatThrownBy(this::open)
                .isInstanceOf(StorageException.class)
                .hasMessageContaining("no checkpoint covers");
        plait.log().append("tables:bank:checkpoint", new byte[] {2});
        assertThatThrownBy(this::open).isInstanceOf(StorageException.class).hasMessageContaining("has format 2");
    }

    @Test
    void aCallbackThatWouldWaitForEverIsRefused() {
        Database db = keep(bank(faulty.client).open());
        faulty.cut();
        CompletableFuture<Object> nested = db.transactAsync(tx -> tx.put(ACCOUNTS, account(1, 10)))
                .thenApply(row -> db.transactAsync(tx -> 2).join());
        CountDownLatch done = new CountDownLatch(1);
        var unused = nested.whenComplete((result, failure) -> done.countDown());
        faulty.heal();
        eventually(() -> done.getCount() == 0);
        assertThatThrownBy(nested::join).hasMessageContaining("thenCompose");
    }

    @Test
    void aClosedClientStopsTheDatabase() {
        Database db = open();
        plait.close();
        assertThatThrownBy(() -> put(db, 1, 1)).hasMessageContaining("Close a database before its client");
        eventually(() -> !db.isOwner());
    }

    private long trimmedThrough(String role) {
        return catchThrowableOfType(TrimmedException.class, () -> plait.log().read("tables:bank:" + role, 0, 1))
                .trimmedThrough();
    }
}
