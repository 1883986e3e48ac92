package dev.plait.integration.objects;

import static dev.plait.integration.objects.Fixtures.elsewhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.examples.Account;
import dev.plait.integration.objects.Fixtures.Counter;
import dev.plait.integration.objects.Fixtures.Stock;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.Transaction;
import dev.plait.runtime.internal.client.Call;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TransactionsTest extends WithStore {
    private final Account alice = plait.open("alice", Account.class);
    private final Account bob = plait.open("bob", Account.class);
    private final Stock stock = plait.open("stock", Stock.class);

    /** Runs a transaction that also writes elsewhere, lets another thread in before it commits, and gives its conflict. */
    private ConflictException conflictOf(Runnable body, Runnable rival) {
        try (Transaction transaction = plait.begin()) {
            body.run();
            bob.deposit(1);
            elsewhere(rival);
            transaction.commit();
            return null;
        } catch (ConflictException e) {
            return e;
        }
    }

    @Test
    void writesAreOneEntryThatNobodySeesEarly() {
        alice.deposit(100);
        long before = plait.address();
        plait.transact(() -> {
            assertThat(alice.pay(bob, 30)).isTrue();
            assertThat(List.of(alice.balance(), bob.balance())).containsExactly(70L, 30L);
            elsewhere(() -> assertThat(alice.balance()).isEqualTo(100));
        });
        assertThat(plait.address()).isEqualTo(before + 1);
        assertThat(bob.balance()).isEqualTo(30);
    }

    @Test
    void checkedExceptionPassesUnchangedAndDiscardsTheWrites() {
        IOException failure = new IOException();
        try {
            plait.transact(() -> {
                alice.deposit(1);
                throw failure;
            });
        } catch (IOException e) {
            alice.deposit(e.equals(failure) ? 10 : 20);
        }
        assertThat(alice.balance()).isEqualTo(10);
    }

    @Test
    void readsStayAtTheSnapshotAndReadOnlyTransactionsCommitNothing() {
        AtomicInteger runs = new AtomicInteger();
        long before = plait.address();
        long sum = plait.transact(() -> {
            runs.incrementAndGet();
            long first = alice.balance();
            elsewhere(() -> plait.transact(() -> {
                alice.deposit(5);
                bob.deposit(5);
            }));
            elsewhere(() -> assertThat(alice.balance() + bob.balance()).isEqualTo(10));
            return first + alice.balance() + bob.balance();
        });
        assertThat(sum).isZero();
        assertThat(runs).hasValue(1);
        assertThat(plait.address()).isEqualTo(before + 1);
    }

    @Test
    void conflictRunsTheBodyAgainAndAfterCommitWorkOnce() {
        List<Long> seen = new ArrayList<>();
        List<Long> after = new ArrayList<>();
        plait.transact(() -> {
            seen.add(alice.balance());
            if (seen.size() == 1) {
                elsewhere(() -> alice.deposit(7));
            }
            bob.deposit(alice.balance());
            plait.afterCommit(() -> after.add(bob.balance()));
        });
        assertThat(seen).containsExactly(0L, 7L);
        assertThat(after).containsExactly(7L);
    }

    @Test
    void failingAfterCommitWorkDoesNotLookLikeAFailedCommit() {
        String output = Fixtures.logOf(() -> plait.transact(() -> {
            alice.deposit(1);
            plait.afterCommit(() -> {
                throw new IllegalStateException("mail is down");
            });
            plait.afterCommit(() -> bob.deposit(1));
        }));
        assertThat(output).contains("mail is down");
        assertThat(alice.balance() + bob.balance()).isEqualTo(2);
    }

    @Test
    void writeSkewIsRefused() {
        ConflictException conflict =
                conflictOf(alice::balance, () -> plait.transact(() -> alice.deposit(bob.balance() + 1)));
        assertThat(conflict.object()).isEqualTo("alice");
        assertThat(conflict.key()).isNull();
        assertThat(bob.balance()).isZero();
    }

    @Test
    void blindWritesNeverConflict() {
        assertThat(conflictOf(() -> alice.deposit(1), () -> alice.deposit(2))).isNull();
        assertThat(alice.balance()).isEqualTo(3);
    }

    @Test
    void conflictsArePerKeyAndNameIt() {
        assertThat(conflictOf(() -> stock.level("tea"), () -> stock.add("rye", 1)))
                .isNull();
        ConflictException absentKey = conflictOf(() -> stock.level("tea"), () -> stock.add("tea", 1));
        assertThat(absentKey).hasMessageContaining("'stock', key tea");
        assertThat(conflictOf(stock::kinds, () -> stock.add("rye", 1))).isNotNull();
        assertThat(conflictOf(() -> stock.level("tea"), () -> stock.sumInto("all")))
                .isNotNull();
    }

    @Test
    void readingAnOwnWriteDependsOnAllThatTheWriteSaw() {
        Runnable keyless = () -> {
            stock.sumInto("all");
            stock.level("all");
        };
        Runnable twoKeys = () -> {
            stock.copy("tea", "spare");
            stock.level("spare");
        };
        assertThat(conflictOf(keyless, () -> stock.add("tea", 1))).isNotNull();
        assertThat(conflictOf(twoKeys, () -> stock.add("tea", 1))).isNotNull();
        assertThat(conflictOf(twoKeys, () -> stock.add("rye", 1))).isNull();
    }

    @Test
    void timeSeenInATransactionIsTheTimeThatCommits() {
        AtomicBoolean first = new AtomicBoolean(true);
        Instant seen = plait.transact(() -> {
            Instant stamp = stock.stamp("tea");
            if (first.getAndSet(false)) {
                clock.now = clock.now.plusSeconds(9);
                elsewhere(() -> stock.stamp("rye"));
            }
            return stamp;
        });
        assertThat(stock.stampOf("tea")).isEqualTo(seen).isAfterOrEqualTo(stock.stampOf("rye"));
    }

    @Test
    void innerBodyThatThrowsTakesOnlyItsOwnWritesBack() {
        List<String> after = new ArrayList<>();
        plait.transact(() -> {
            alice.deposit(1);
            assertThatThrownBy(() -> plait.transact(() -> {
                        alice.deposit(10);
                        bob.deposit(alice.balance());
                        plait.afterCommit(() -> after.add("inner"));
                        throw new IllegalStateException();
                    }))
                    .isInstanceOf(IllegalStateException.class);
            alice.deposit(100);
            plait.transact(() -> alice.deposit(1000));
            assertThat(alice.balance()).isEqualTo(1101);
            elsewhere(() -> assertThat(alice.balance()).isZero());
        });
        assertThat(List.of(alice.balance(), bob.balance())).containsExactly(1101L, 0L);
        assertThat(after).isEmpty();
    }

    @Test
    void explicitTransactionDiscardsUnlessCommitted() {
        try (Transaction transaction = plait.begin()) {
            alice.deposit(1);
        }
        try (Transaction transaction = plait.begin()) {
            alice.deposit(10);
            transaction.commit();
            assertThatThrownBy(transaction::commit).hasMessageContaining("is over");
        }
        assertThat(alice.balance()).isEqualTo(10);
    }

    @Test
    void forgottenInnerTransactionDiscardsBoth() {
        assertThatThrownBy(() -> plait.transact(() -> {
                    alice.deposit(1);
                    plait.begin();
                }))
                .hasMessageContaining("still open");
        alice.deposit(10);
        elsewhere(() -> assertThat(alice.balance()).isEqualTo(10));
    }

    @Test
    void transactionBelongsToItsThreadAndClient() {
        try (Plait other = Plait.connect("mem:")) {
            Counter foreign = other.open("c", Counter.class);
            try (Transaction transaction = plait.begin()) {
                elsewhere(() -> assertThatThrownBy(transaction::commit).hasMessageContaining("belongs to"));
                elsewhere(() -> assertThatThrownBy(transaction::close).hasMessageContaining("belongs to"));
                assertThatThrownBy(() -> foreign.add(1)).hasMessageContaining("another Plait client");
                assertThatThrownBy(foreign::count).hasMessageContaining("another Plait client");
            }
        }
    }

    @Test
    void transactionLeftOpenOnAClosedClientDoesNotHoldItsThread() {
        Plait other = Plait.connect("mem:");
        Transaction abandoned = other.begin();
        other.close();
        plait.transact(() -> {
            abandoned.close();
            alice.deposit(1);
            elsewhere(() -> assertThat(alice.balance()).isZero());
        });
        assertThat(alice.balance()).isEqualTo(1);
    }

    @Test
    void snapshotCannotWrite() {
        assertThatThrownBy(() -> plait.snapshot(() -> alice.deposit(1))).hasMessageContainingAll("'alice'", "snapshot");
        assertThatThrownBy(() -> plait.snapshot(() -> alice.pay(bob, 0))).hasMessageContaining("snapshot");
        plait.transact(() -> {
            alice.deposit(1);
            assertThat(plait.snapshot(() -> alice.balance())).isEqualTo(1);
            assertThatThrownBy(() -> plait.snapshot(() -> alice.deposit(1))).hasMessageContaining("snapshot");
            alice.deposit(1);
        });
        assertThat(alice.balance()).isEqualTo(2);
    }

    @Test
    void conflictThatTheBodyMetElsewhereIsNotRetried() {
        ConflictException foreign = new ConflictException(ConflictException.Reason.CHANGED, "stream", null);
        AtomicInteger runs = new AtomicInteger();
        assertThatThrownBy(() -> plait.transact(() -> {
                    runs.incrementAndGet();
                    throw foreign;
                }))
                .isSameAs(foreign);
        assertThat(runs).hasValue(1);
    }

    @Test
    void unknownOutcomeIsNeverRetried() {
        AtomicBoolean loseAnswer = new AtomicBoolean();
        try (Plait client = Fixtures.intercepted("mem:", (method, proceed) -> {
            Object answer = proceed.call();
            if (method.equals("append") && loseAnswer.getAndSet(false)) {
                ((Call<?>) answer).await();
                throw new OutcomeUnknownException("lost", "token");
            }
            return answer;
        })) {
            Counter counter = client.open("c", Counter.class);
            loseAnswer.set(true);
            assertThatThrownBy(() -> client.transact(() -> counter.next())).isInstanceOf(OutcomeUnknownException.class);
            assertThat(counter.count()).isEqualTo(1);
        }
    }

    @Test
    void retriesEndAtTheTimeoutWithTheConflict() {
        try (Plait impatient =
                Plait.builder("mem:").timeout(Duration.ofSeconds(2)).connect()) {
            Counter mine = impatient.open("mine", Counter.class);
            AtomicInteger runs = new AtomicInteger();
            assertThatThrownBy(() -> impatient.transact(() -> {
                        // A new object each time, so that no turn can protect it.
                        String name = "c" + runs.incrementAndGet();
                        elsewhere(() -> impatient.open(name, Counter.class));
                        Counter counter = impatient.open(name, Counter.class);
                        mine.add(counter.count());
                        elsewhere(() -> counter.add(1));
                    }))
                    .isInstanceOf(ConflictException.class);
            assertThat(runs).hasValueGreaterThan(1);
        }
    }
}
