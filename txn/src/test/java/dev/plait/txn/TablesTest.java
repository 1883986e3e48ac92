package dev.plait.txn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.ClosedException;
import dev.plait.runtime.TooLargeException;
import java.io.IOException;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TablesTest extends Bank {
    private final Database db = open();

    @Test
    void rowsAreInsertedReplacedAndDeleted() {
        db.transact(tx -> {
            tx.insert(ACCOUNTS, account(1, 10));
            tx.insert(ACCOUNTS, account(2, 20));
            tx.put(ACCOUNTS, account(1, 11));
            assertThat(tx.get(ACCOUNTS, 1L)).isEqualTo(account(1, 11));
            assertThat(tx.delete(ACCOUNTS, 2L)).isTrue();
            assertThat(tx.delete(ACCOUNTS, 2L)).isFalse();
            assertThat(tx.get(ACCOUNTS, 2L)).isNull();
        });
        assertThat(accounts(db)).containsExactly(account(1, 11));

        db.transact(tx -> {
            tx.delete(ACCOUNTS, 1L);
            tx.insert(ACCOUNTS, account(1, 12));
        });
        assertThat(accounts(db)).containsExactly(account(1, 12));
    }

    @Test
    void getAllGivesWhatGetGivesForEachKey() {
        db.transact(tx -> {
            LongStream.range(0, 5000).forEach(id -> tx.insert(ACCOUNTS, account(2 * id, id)));
        });
        List<Long> ids = new Random(1).longs(100, -5, 10_005).boxed().toList();
        List<String> emails = ids.stream().map(id -> account(id, 0).email()).toList();
        db.transact(tx -> {
            tx.put(ACCOUNTS, account(ids.get(0), -1));
            List<Account> oneByOne =
                    ids.stream().map(id -> tx.get(ACCOUNTS, id)).toList();
            assertThat(oneByOne).containsNull();
            assertThat(tx.getAll(ACCOUNTS, ids)).isEqualTo(oneByOne);
            assertThat(tx.getAll(BY_EMAIL, emails)).isEqualTo(oneByOne);
        });
    }

    @Test
    void anIndexFollowsARowThatIsReadAndThenWrittenSeveralTimes() {
        put(db, 1, 10);
        db.transact(tx -> {
            tx.get(BY_EMAIL, "1@example.com");
            tx.put(ACCOUNTS, new Account(1, "a@x", "Oslo", 10));
            tx.put(ACCOUNTS, new Account(1, "b@x", "Bergen", 10));
            tx.get(ACCOUNTS, 1L);
            tx.delete(ACCOUNTS, 1L);
            tx.put(ACCOUNTS, new Account(1, "b@x", "Bodø", 10));
        });
        assertThat(db.snapshot(Bank::total)).isEqualTo(10);
    }

    @Test
    void scansFollowCompositeKeysInBothDirections() {
        db.transact(tx -> {
            for (long customer : new long[] {-300, -1, 0, 255, 256}) {
                IntStream.of(3, -2, 300, 1).forEach(number -> tx.insert(ORDERS, new Order(customer, number, "tea")));
            }
        });
        db.transact(tx -> {
            Scan<OrderId, Order> all = tx.scan(ORDERS);
            assertThat(all.toList())
                    .hasSize(20)
                    .isSortedAccordingTo(
                            Comparator.comparingLong(Order::customer).thenComparingInt(Order::number));
            assertThat(numbers(all.prefix(255))).containsExactly(-2, 1, 3, 300);
            assertThat(numbers(all.prefix(-1L).reverse().limit(3))).containsExactly(300, 3, 1);
            assertThat(numbers(all.from(new OrderId(0, 3)).before(new OrderId(255, 1))))
                    .containsExactly(3, 300, -2);
            assertThat(numbers(all.after(new OrderId(0, 3))
                            .through(new OrderId(255, 1))
                            .reverse()))
                    .containsExactly(1, -2, 300);
            assertThat(all.from(new OrderId(1, 0)).before(new OrderId(0, 0)).first())
                    .isNull();
            assertThat(all.prefix(7).toList()).isEmpty();
            assertThat(all.reverse().first()).isEqualTo(new Order(256, 300, "tea"));
        });
    }

    @Test
    void aScanMeetsItsOwnWritesAndDoesNotConflictWithThem() {
        db.transact(tx -> {
            tx.insert(ORDERS, new Order(1, 0, "first"));
            for (Order order : tx.scan(ORDERS)) {
                if (order.number() < 3000) {
                    tx.insert(ORDERS, new Order(1, order.number() + 1, "next"));
                    tx.delete(ORDERS, new OrderId(1, order.number()));
                }
            }
        });
        assertThat(db.<List<Integer>, RuntimeException>snapshot(tx -> numbers(tx.scan(ORDERS))))
                .containsExactly(3000);
        assertThat(db.counts().conflicts()).isZero();
    }

    @Test
    void indexesFollowEveryWrite() {
        db.transact(tx -> {
            tx.insert(ACCOUNTS, new Account(3, "c@x", "Oslo", 0));
            tx.insert(ACCOUNTS, new Account(1, "a@x", "Oslo", 0));
            tx.insert(ACCOUNTS, new Account(2, "b@x", "Osl", 0));
            tx.insert(ACCOUNTS, new Account(4, null, null, 0));
            tx.insert(ACCOUNTS, new Account(5, null, "Oslo", 0));
        });
        db.transact(tx -> {
            assertThat(tx.scan(BY_CITY).equalTo("Oslo").stream().map(Account::id))
                    .containsExactly(1L, 3L, 5L);
            tx.put(ACCOUNTS, new Account(1, "d@x", "Bergen", 0));
            tx.put(ACCOUNTS, new Account(2, "a@x", "Osl", 7));
            tx.delete(ACCOUNTS, 3L);
        });
        db.snapshot(tx -> {
            assertThat(tx.scan(BY_CITY).reverse().stream().map(Account::id)).containsExactly(5L, 2L, 1L);
            assertThat(tx.get(BY_EMAIL, "a@x").balance()).isEqualTo(7);
            assertThat(tx.get(BY_EMAIL, "b@x")).isNull();
            assertThat(tx.get(BY_EMAIL, "c@x")).isNull();
        });
    }

    @Test
    void aDuplicateLeavesNothingBehindEvenIfTheBodyGoesOn() {
        put(db, 1, 10);
        assertThatThrownBy(() -> db.transact(tx -> {
                    tx.insert(ACCOUNTS, account(2, 20));
                    tx.insert(ACCOUNTS, account(1, 99));
                }))
                .isInstanceOfSatisfying(
                        DuplicateKeyException.class,
                        e -> assertThat(e.keyspace()).isEqualTo("accounts"))
                .hasMessageContaining("id=1");
        db.transact(tx -> {
            assertThatThrownBy(() -> tx.put(ACCOUNTS, new Account(3, "1@example.com", "Oslo", 30)))
                    .isInstanceOf(DuplicateKeyException.class)
                    .hasMessageContaining("accounts.by-email");
            tx.insert(ACCOUNTS, account(4, 40));
        });
        assertThat(accounts(db)).containsExactly(account(1, 10), account(4, 40));
        assertThat(db.snapshot(Bank::total)).isEqualTo(50);
    }

    @Test
    void aCheckedExceptionDiscardsTheWritesAndArrivesUnchanged() {
        IOException own = new IOException("mine");
        Database.VoidBody<IOException> body = tx -> {
            tx.insert(ACCOUNTS, account(1, 10));
            throw own;
        };
        assertThatThrownBy(() -> db.transact(body)).isSameAs(own);
        assertThatThrownBy(db.transactAsync(body)::join).cause().isSameAs(own);
        assertThat(accounts(db)).isEmpty();
    }

    @Test
    void aFinishedOrForeignTransactionIsRefused() {
        Tx finished = db.transact(tx -> tx);
        Iterator<Account> rows = db.snapshot(tx -> tx.scan(ACCOUNTS).iterator());
        assertThatThrownBy(() -> finished.put(ACCOUNTS, account(1, 1))).hasMessageContaining("has finished");
        assertThatThrownBy(rows::hasNext).hasMessageContaining("has finished");
        assertThatThrownBy(() -> db.transact(tx -> {
                    elsewhere(() -> tx.get(ACCOUNTS, 1L));
                }))
                .hasMessageContaining("another thread");
        assertThatThrownBy(() -> db.transact(tx -> {
                    put(db, 1, 1);
                }))
                .hasMessageContaining("do not nest");
    }

    @Test
    void oversizedKeysAndTransactionsAreRefused() {
        assertThatThrownBy(() -> db.transact(tx -> tx.put(ACCOUNTS, new Account(1, "x".repeat(1024), "", 0))))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContainingAll("accounts.by-email", "1024");
        String megabyte = "x".repeat(1 << 20);
        assertThatThrownBy(() -> db.transact(tx -> {
                    IntStream.range(0, 8).forEach(i -> tx.put(ORDERS, new Order(1, i, megabyte)));
                }))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContaining("8 MiB");
        db.transact(tx -> {
            assertThat(tx.scan(ORDERS).first()).isNull();
            IntStream.range(0, 70).forEach(i -> tx.put(ORDERS, new Order(1, i % 7, megabyte + i)));
        });
        assertThat(open().<Order, RuntimeException>transact(tx -> tx.get(ORDERS, new OrderId(1, 0)))
                        .item())
                .endsWith("x63");
    }

    @Test
    void wrongLookupsNameTheRemedy() {
        db.transact(tx -> {
            assertThatThrownBy(() -> tx.get(BY_CITY, "Oslo")).hasMessageContaining("equalTo");
            assertThatThrownBy(() -> tx.scan(ORDERS).prefix("one")).hasMessageContaining("'customer'");
            assertThatThrownBy(() -> tx.scan(ORDERS).prefix(1, 2, 3)).hasMessageContaining("1 to 2 parts");
            assertThatThrownBy(() -> tx.scan(Table.of("other", Order.class, OrderId.class)))
                    .isInstanceOf(TableDefinitionException.class)
                    .hasMessageContaining("declare");
        });
    }

    @Test
    void aClosedDatabaseRefusesEverything() {
        db.close();
        db.close();
        assertThatThrownBy(() -> put(db, 1, 1)).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> accounts(db)).isInstanceOf(ClosedException.class);
        assertThatThrownBy(db::checkpoint).isInstanceOf(ClosedException.class);
        assertThatThrownBy(db.transactAsync(tx -> 1)::join).hasCauseInstanceOf(ClosedException.class);
        assertThat(db.isOwner()).isFalse();
    }

    private static List<Integer> numbers(Scan<OrderId, Order> scan) {
        return scan.stream().map(Order::number).toList();
    }
}
