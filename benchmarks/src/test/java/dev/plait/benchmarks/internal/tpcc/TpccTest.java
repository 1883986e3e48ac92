package dev.plait.benchmarks.internal.tpcc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.plait.txn.Table;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TpccTest {
    private static final Scale SCALE = new Scale(2, 300, 30);

    /** The SQL and the keyed transactions were written apart, so this checks each against the other. */
    @ParameterizedTest
    @ValueSource(strings = {"rocksdb", "sqlite", "h2"})
    void aPeerGivesTheSameRepliesAndEndsWithTheSameRows(String peer, @TempDir Path directory) throws Exception {
        assertThat(transcript(peer, directory)).isEqualTo(transcript("plait-memory", directory));
    }

    @Test
    void theMixIsTheStandardOne() {
        Terminal terminal = new Terminal(Scale.of(2, false), 1, 1, () -> 1);
        List<Request> all = Stream.generate(terminal::next).limit(200_000).toList();
        List<Request.PlaceOrder> orders = only(all, Request.PlaceOrder.class);
        List<Request.Payment> payments = only(all, Request.Payment.class);

        assertShare(all, Request.PlaceOrder.class::isInstance, 45);
        assertShare(all, Request.Payment.class::isInstance, 43);
        assertShare(all, Request.Delivery.class::isInstance, 4);
        assertShare(all, Request.StockLevel.class::isInstance, 4);
        assertShare(orders, order -> order.lines().stream().anyMatch(line -> line.item() > 100_000), 1);
        assertShare(orders.stream().flatMap(order -> order.lines().stream()).toList(), line -> line.supplyW() == 2, 1);
        assertShare(payments, payment -> payment.who().w() == 2, 15);
        assertShare(payments, payment -> payment.who().lastName() != null, 60);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 7, 10, 11, 12})
    void aBrokenConditionIsFound(int condition) throws Exception {
        try (PlaitStore store = PlaitStore.inMemory()) {
            Population.load(store, SCALE);
            store.database().transact(tx -> {
                Tables.Customer customer = tx.get(Tables.CUSTOMER, new Tables.CustomerId(1, 1, 1));
                switch (condition) {
                    case 1 ->
                        tx.put(Tables.WAREHOUSE, tx.get(Tables.WAREHOUSE, 1).paid(1));
                    case 2 ->
                        tx.put(Tables.DISTRICT, tx.scan(Tables.DISTRICT).first().plus(0, 1));
                    case 3 -> tx.delete(Tables.NEW_ORDER, new Tables.OrderId(1, 1, 25));
                    case 4 -> tx.delete(Tables.LINE, new Tables.LineId(1, 1, 25, 1));
                    case 5 -> tx.delete(Tables.NEW_ORDER, new Tables.OrderId(1, 1, 22));
                    case 7 -> tx.put(Tables.LINE, tx.scan(Tables.LINE).first().delivered(0));
                    case 10 -> tx.put(Tables.CUSTOMER, customer.paid(1));
                    case 11 -> tx.put(Tables.CUSTOMER, customer.charged(0));
                    default -> {
                        tx.put(Tables.CUSTOMER, customer.charged(-1));
                        tx.put(Tables.HISTORY, new Tables.History(1, 1, 1, 1, 1, 1, 1, 1, ""));
                    }
                }
            });
            assertThatThrownBy(() -> Consistency.check(store, SCALE))
                    .hasMessageContaining("condition " + condition + " ");
        }
    }

    private static List<Object> transcript(String system, Path directory) throws Exception {
        try (Store store = Store.create(system, directory)) {
            Population.load(store, SCALE);
            Store.Session session = store.session();
            Terminal terminal = new Terminal(SCALE, 1, 1, new AtomicLong()::incrementAndGet);
            List<CompletableFuture<?>> replies = new ArrayList<>();
            for (int i = 0; i < 600; i++) {
                replies.add(session.run(terminal.next())
                        .handle((reply, thrown) -> reply != null ? reply : thrown.getClass()));
            }
            List<Object> transcript = new ArrayList<>();
            replies.forEach(reply -> transcript.add(reply.join()));
            assertThat(transcript).contains(Request.UnknownItem.class);
            Consistency.checkAny(store, SCALE);
            for (Table<?, ?> table : Tables.ALL) {
                store.scan(table, transcript::add);
            }
            return transcript;
        }
    }

    private static <T> List<T> only(List<Request> all, Class<T> kind) {
        return all.stream().filter(kind::isInstance).map(kind::cast).toList();
    }

    private static <T> void assertShare(List<T> all, Predicate<T> some, double percent) {
        assertThat(100.0 * all.stream().filter(some).count() / all.size())
                .isCloseTo(percent, withinPercentage(10 / Math.sqrt(percent)));
    }
}
