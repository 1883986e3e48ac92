package dev.plait.txn.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.txn.DuplicateKeyException;
import dev.plait.txn.Table;
import dev.plait.txn.internal.Settings;
import dev.plait.txn.internal.tree.Cursor;
import dev.plait.txn.internal.tree.Key;
import dev.plait.txn.internal.tree.Witness;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReclamationTest {
    record Row(int id, int value) {}

    private static final Table<Integer, Row> ROWS = Table.of("rows", Row.class, Integer.class, "id");

    private final Plait plait = Plait.connect("mem:");
    private final Settings settings = new Settings(plait, "test", List.of(ROWS), Set.of(), Duration.ofSeconds(30), 1);
    private final Shelf shelf = new Shelf(1);
    private final Schema schema = new Schema(settings, table -> shelf);
    private final Timeline timeline = new Timeline(schema);
    private final Engine engine = new Engine(settings, schema, timeline, null);

    @AfterEach
    void close() {
        engine.close(Failure.certain(() -> new PlaitException("closed")));
        plait.close();
    }

    @Test
    void aRowKeepsOneVersionForEachSnapshotAndNoneAfterwards() {
        put(1, 0);
        put(1, 1);
        assertThat(cells().get(0).olderVersions()).isZero();
        Snapshot.run(timeline, null, outer -> {
            for (int value = 2; value < 20; value++) {
                put(1, value);
                Snapshot.run(timeline, null, inner -> put(1, -1));
                assertThat(cells().get(0).olderVersions()).isBetween(1, 3);
            }
            return assertThat(outer.get(ROWS, 1).value()).isEqualTo(1);
        });
        settle();
        assertThat(cells().get(0).olderVersions()).isZero();
    }

    @Test
    void deletedKeysLeaveTheTreeOnceNoSnapshotNeedsThem() {
        IntStream.range(0, 1000).forEach(id -> put(id, id));
        Snapshot.run(timeline, null, snapshot -> {
            IntStream.range(0, 1000).forEach(id -> engine.transact(tx -> tx.delete(ROWS, id)));
            settle();
            return assertThat(snapshot.scan(ROWS).toList()).hasSize(1000);
        });
        settle();
        assertThat(cells()).isEmpty();
    }

    @Test
    void aTransactionThatFailsLeavesNoPlaceholder() {
        assertThatThrownBy(() -> engine.transact(tx -> {
                    tx.insert(ROWS, new Row(1, 1));
                    return tx.insert(ROWS, new Row(1, 2));
                }))
                .isInstanceOf(DuplicateKeyException.class);
        assertThat(cells()).isEmpty();
    }

    private Row put(int id, int value) {
        return engine.transact(tx -> tx.put(ROWS, new Row(id, value)));
    }

    /** The epoch thread reclaims after it releases an epoch, and before it closes the next. */
    private void settle() {
        for (int i = 0; i < 3; i++) {
            timeline.current().await(false);
        }
    }

    private List<Cell> cells() {
        Cursor<Cell> cursor = shelf.tree().cursor(Key.EMPTY, null, false, Witness.NONE);
        return Stream.generate(cursor::next).takeWhile(Objects::nonNull).toList();
    }
}
