package dev.plait.txn;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.plait.runtime.Append;
import dev.plait.runtime.ClosedException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StandbyTest extends Bank {
    private final FaultyLog faulty = new FaultyLog(plait);
    private final Database owner = keep(bank(faulty.client).open());

    @Test
    void aStandbyReadsButDoesNotWrite() {
        Database standby = keep(bank(plait).openStandby());
        put(owner, 1, 10);
        standby.catchUp();
        assertThat(accounts(standby)).containsExactly(account(1, 10));
        put(owner, 2, 20);
        eventually(() -> accounts(standby).size() == 2);

        assertThat(standby.isOwner()).isFalse();
        assertThatThrownBy(() -> put(standby, 3, 30))
                .isInstanceOf(NotOwnerException.class)
                .hasMessageContaining("takeOver");
        standby.close();
        assertThatThrownBy(standby.whenOwner()::join).hasCauseInstanceOf(ClosedException.class);
    }

    @Test
    void aStandbyShowsWholeEpochsThroughTrimsAndATakeover() throws Exception {
        put(owner, 0, 1 << 30);
        Database standby = keep(bank(plait).openStandby());
        Future<Throwable> mover = threads.submit(() -> catchThrowable(() -> {
            while (true) {
                IntStream.range(0, 20).forEach(i -> {
                    var unused = owner.transactAsync(tx -> {
                        shuffle(tx, 60);
                    });
                });
                owner.transact(tx -> true);
            }
        }));
        for (int i = 0; i < 60; i++) {
            if (i % 10 == 0) {
                owner.checkpoint();
            }
            standby.snapshot(tx -> {
                List<Account> before = tx.scan(ACCOUNTS).toList();
                standby.catchUp();
                assertThat(total(tx)).isEqualTo(1 << 30);
                assertThat(tx.scan(ACCOUNTS).toList()).isEqualTo(before);
            });
        }

        standby.takeOver();

        assertThat(mover.get()).isInstanceOf(NotOwnerException.class);
        assertThat(standby.transact(Bank::total)).isEqualTo(1 << 30);
        List<Account> taken = accounts(standby);
        assertThat(accounts(open())).isEqualTo(taken);
    }

    @ParameterizedTest
    @ValueSource(strings = {"write", "read", "snapshot", "checkpoint"})
    void aFencedOwnerReleasesNothing(String call) {
        put(owner, 1, 10);
        Database standby = keep(bank(plait).openStandby());
        standby.takeOver();
        put(standby, 1, 11);
        standby.checkpoint();

        assertThatThrownBy(() -> {
                    switch (call) {
                        case "write" -> put(owner, 1, 99);
                        case "read" -> owner.transact(tx -> tx.get(ACCOUNTS, 1L));
                        case "snapshot" -> accounts(owner);
                        default -> owner.checkpoint();
                    }
                })
                .isInstanceOf(NotOwnerException.class);

        eventually(() -> !owner.isOwner());
        assertThat(accounts(open())).containsExactly(account(1, 11));
    }

    @Test
    void anOwnerFencedInTheMiddleOfACheckpointTrimsNothingOfItsSuccessor() {
        put(owner, 1, 10);
        faulty.on("checkpoint", (entry, really) -> {
            long address = really.getAsLong();
            Database next = open();
            put(next, 1, 11);
            next.checkpoint();
            put(next, 2, 20);
            return address;
        });
        owner.checkpoint();
        assertThat(accounts(open())).containsExactly(account(1, 11), account(2, 20));
    }

    @Test
    void oneStandbyTakesOverOnceTheOwnerIsSilentAndTheOtherFollowsIt() throws Exception {
        put(owner, 1, 10);
        Database first = keep(bank(plait).openStandby(Duration.ofSeconds(2)));
        Database second = keep(bank(plait).openStandby(Duration.ofSeconds(2)));
        CompletableFuture<Object> any = CompletableFuture.anyOf(first.whenOwner(), second.whenOwner());
        assertThatThrownBy(() -> any.get(2500, MILLISECONDS))
                .as("an idle owner keeps its place")
                .isInstanceOf(TimeoutException.class);

        faulty.cut();

        Database winner = (Database) any.get();
        Database loser = winner == first ? second : first;
        put(winner, 2, 20);
        loser.catchUp();
        assertThat(loser.isOwner()).isFalse();
        assertThat(accounts(loser)).containsExactly(account(1, 10), account(2, 20));
    }

    @Test
    void ofTwoClaimsAtOnceOneWins() {
        FaultyLog slow = new FaultyLog(plait);
        Database late = keep(bank(slow.client).openStandby());
        Database early = keep(bank(plait).openStandby());
        slow.on("owner", (entry, really) -> {
            early.takeOver();
            return really.getAsLong();
        });

        assertThatThrownBy(late::takeOver).isInstanceOf(NotOwnerException.class).hasMessageContaining("same moment");

        put(early, 1, 10);
        late.catchUp();
        assertThat(accounts(late)).hasSize(1);
    }

    @Test
    void largeEpochsGoOnWhileTheClientsCallbacksAreStuck() throws Exception {
        CountDownLatch release = new CountDownLatch(1);
        CountDownLatch stuck = new CountDownLatch(4);
        Database direct = open();
        for (int i = 0; stuck.getCount() > 0; i++) {
            Thread caller = Thread.currentThread();
            var unused = plait.log()
                    .appendAsync(Append.to("other" + i, new byte[1]))
                    .thenRun(() -> {
                        if (Thread.currentThread() != caller) {
                            stuck.countDown();
                            assertThat(catchThrowable(release::await)).isNull();
                        }
                    });
            var unusedResult = stuck.await(20, MILLISECONDS);
        }
        try {
            direct.transact(tx -> {
                LongStream.range(0, 30_000).forEach(id -> tx.put(ACCOUNTS, account(id, 1)));
            });
        } finally {
            release.countDown();
        }
        assertThat(direct.snapshot(Bank::total)).isEqualTo(30_000);
    }
}
