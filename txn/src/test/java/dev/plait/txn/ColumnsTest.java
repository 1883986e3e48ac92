package dev.plait.txn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.PlaitException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ColumnsTest extends Bank {
    enum Side {
        BUY,
        SELL
    }

    record Point(int x, int y) {}

    record Everything(
            UUID id,
            boolean flag,
            byte tiny,
            short small,
            char letter,
            float single,
            double wide,
            Integer boxed,
            Character boxedLetter,
            String text,
            byte[] raw,
            Instant at,
            BigDecimal price,
            LocalDate day,
            Side side,
            Point point,
            List<Point> path,
            Map<String, Long> counts) {}

    record Pair<A>(A value) {}

    record Text(String text, long number) {}

    record Quote(Side side, LocalDate day, double price, UUID id) {}

    @Test
    void everyKindOfColumnComesBackFromTheLog() {
        Table<UUID, Everything> table = Table.of("all", Everything.class, UUID.class, "id");
        List<Everything> rows = List.of(
                new Everything(
                        new UUID(1, 1),
                        true,
                        (byte) -1,
                        (short) -2,
                        '\uffff',
                        -0f,
                        Double.MIN_VALUE,
                        -3,
                        'é',
                        "é\u20ac\ud800\0",
                        new byte[] {0, -1},
                        Instant.MAX,
                        new BigDecimal("-1.50"),
                        LocalDate.of(2020, 2, 29),
                        Side.SELL,
                        new Point(1, 2),
                        List.of(new Point(3, 4)),
                        Map.of("a", 1L)),
                new Everything(
                        new UUID(1, 2),
                        false,
                        (byte) 0,
                        (short) 0,
                        'a',
                        0,
                        0,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null,
                        null));
        Database.Builder builder = Database.builder(plait, "types").declare(table);
        keep(builder.open()).transact(tx -> {
            rows.forEach(row -> tx.insert(table, row));
        });

        List<Everything> read =
                keep(builder.open()).snapshot(tx -> tx.scan(table).toList());

        assertThat(read).usingRecursiveComparison().isEqualTo(rows);
    }

    @Test
    void keysOfTextAndNumbersSortAsJavaDoes() {
        Random random = new Random(1);
        String letters = "\0a~\u007f\u0080\u6fff\u7000\ud800\uffff";
        checkOrder(
                Text.class,
                Comparator.comparing(Text::text).thenComparingLong(Text::number),
                () -> new Text(
                        random.ints(random.nextInt(3), 0, letters.length())
                                .mapToObj(i -> letters.substring(i, i + 1))
                                .collect(Collectors.joining()),
                        random.nextLong() >> random.nextInt(64)));
    }

    @Test
    void keysOfOtherTypesSortAsJavaDoes() {
        Random random = new Random(2);
        checkOrder(
                Quote.class,
                Comparator.comparing(Quote::side)
                        .thenComparing(Quote::day)
                        .thenComparingDouble(Quote::price)
                        .thenComparing(Quote::id),
                () -> new Quote(
                        Side.values()[random.nextInt(2)],
                        LocalDate.ofEpochDay(random.nextInt(5) - 2),
                        random.nextInt(9) / 2.0 - 2,
                        new UUID(random.nextLong(), 0)));
    }

    @Test
    void aReturnedRowSharesNothingWithTheTable() {
        record Blob(int id, byte[] bytes) {}
        Table<Integer, Blob> table = Table.of("blobs", Blob.class, Integer.class, "id");
        Database db = keep(Database.builder(plait, "blobs").declare(table).openInMemory());
        db.transact(tx -> tx.put(table, new Blob(1, new byte[] {7})).bytes()[0]++);
        db.transact(tx -> tx.get(table, 1).bytes()[0]++);
        assertThat(db.<byte[], RuntimeException>transact(tx -> tx.get(table, 1).bytes()))
                .containsExactly(7);
    }

    @Test
    void anIndexFollowsAnArrayThatIsChangedInPlace() {
        record Blob(int id, byte[] hash) {}
        Table<Integer, Blob> table = Table.of("blobs", Blob.class, Integer.class, "id");
        Index<byte[], Blob> byHash = table.uniqueIndex("by-hash", byte[].class, "hash");
        Database db = keep(Database.builder(plait, "blobs").declare(byHash).openInMemory());
        db.transact(tx -> {
            tx.put(table, new Blob(1, new byte[] {7}));
            Blob row = tx.get(table, 1);
            row.hash()[0]++;
            tx.put(table, row);
            assertThat(tx.get(byHash, new byte[] {7})).isNull();
            assertThat(tx.get(byHash, new byte[] {8})).isNotNull();
        });
    }

    @Test
    void wrongDefinitionsNameTheRemedy() {
        assertThatThrownBy(() -> Table.of("a", Account.class, Long.class, "number"))
                .hasMessageContaining("[id, email, city, balance]");
        assertThatThrownBy(() -> Table.of("a", Account.class, Integer.class, "id"))
                .hasMessageContaining("same type");
        assertThatThrownBy(() -> Table.of("a", Account.class, Long.class)).hasMessageContaining("Name one column");
        assertThatThrownBy(() -> Table.of("a.b", Account.class, Long.class, "id"))
                .hasMessageContaining("cannot name");
        assertThatThrownBy(() -> Table.of("a", Pair.class, Long.class, "value"))
                .hasMessageContaining("type parameters");
    }

    @Test
    void whatCannotBeStoredIsRefused() {
        record Odd(int id, Thread thread) {}
        Database.Builder odd = Database.builder(plait, "odd").declare(Table.of("odd", Odd.class, Integer.class, "id"));
        assertThatThrownBy(odd::open).isInstanceOf(PlaitException.class).hasMessageContaining("Thread");
        assertThat(plait.log().tail("tables:odd:owner")).isZero();

        record Growing(String id, int count) {
            Growing {
                count++;
            }
        }
        Table<String, Growing> table = Table.of("growing", Growing.class, String.class, "id");
        Database db = keep(Database.builder(plait, "growing").declare(table).openInMemory());
        assertThatThrownBy(() -> db.transact(tx -> tx.put(table, new Growing("a", 0))))
                .hasMessageContaining("static factory");
    }

    private <R extends Record> void checkOrder(Class<R> type, Comparator<R> order, Supplier<R> next) {
        Table<R, R> table = Table.of("sorted", type, type);
        Database db = keep(Database.builder(plait, "sorted").declare(table).openInMemory());
        List<R> rows = Stream.generate(next).limit(5000).toList();
        db.transact(tx -> {
            rows.forEach(row -> tx.put(table, row));
        });
        List<R> read = db.snapshot(tx -> tx.scan(table).toList());
        assertThat(read).isEqualTo(rows.stream().distinct().sorted(order).toList());
    }
}
