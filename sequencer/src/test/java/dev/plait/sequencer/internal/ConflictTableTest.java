package dev.plait.sequencer.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.entry.Guard;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.message.Conflict;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ConflictTableTest {
    private static final long STREAM = KeyHash.hashStream("s");

    private static List<KeyHash> key(long key) {
        return List.of(new KeyHash(STREAM, key));
    }

    @Example
    void evictedRewriteAbortsAsForgottenAndMemoryStaysBounded() {
        ConflictTable table = new ConflictTable(10, 0);
        table.record(key(1), 1);
        long snapshot = 1;
        table.record(key(1), 2);
        assertThat(table.check(key(1), snapshot).cause()).isEqualTo(Conflict.Cause.CHANGED);

        for (int i = 0; i < 50; i++) {
            table.record(key(100 + i), 3 + i);
            assertThat(table.check(key(1), snapshot)).isNotNull();
            assertThat(table.size()).isLessThanOrEqualTo(20);
        }

        assertThat(table.check(key(1), snapshot).cause()).isEqualTo(Conflict.Cause.FORGOTTEN);
    }

    @Property(seed = "2", tries = 200)
    void agreesWithTheFullHistory(@ForAll long seed) {
        Random random = new Random(seed);
        boolean roomy = random.nextBoolean();
        ConflictTable table = new ConflictTable(roomy ? 10_000 : 1 + random.nextInt(40), 0);
        Supplier<KeyHash> anyKey = () -> new KeyHash(KeyHash.hashStream("s" + random.nextInt(9)), random.nextInt(60));
        List<List<KeyHash>> history = new ArrayList<>();
        for (int step = 0; step < 300; step++) {
            history.add(List.of(anyKey.get(), anyKey.get()));
            table.record(history.get(step), history.size());
            KeyHash read = anyKey.get();
            int snapshot = Math.max(0, history.size() - random.nextInt(30));
            boolean changed = history.subList(snapshot, history.size()).stream()
                    .flatMap(List::stream)
                    .anyMatch(read::overlaps);

            Conflict conflict = table.check(List.of(read), snapshot);

            if (conflict != null && conflict.cause() == Conflict.Cause.FORGOTTEN) {
                assertThat(roomy).isFalse();
            } else {
                assertThat(conflict != null).isEqualTo(changed);
            }
        }
    }

    @Example
    void guardSeesAKeylessWriteInEitherGenerationAndOnceForgotten() {
        ConflictTable table = new ConflictTable(10, 0);
        table.record(key(KeyHash.WHOLE), 5);
        assertThat(table.checkGuards(List.of(new Guard(STREAM, 5)))).isNull();

        for (int address = 6; address < 50; address++) {
            table.record(key(100 + address), address);

            assertThat(table.checkGuards(List.of(new Guard(STREAM, 4)))).isNotNull();
            assertThat(table.checkGuards(List.of(new Guard(STREAM, address - 1))))
                    .isNull();
        }
    }
}
