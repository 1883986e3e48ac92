package dev.plait.benchmarks.internal.compare;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The check of a store's final state has to be able to fail. */
class RowTest {
    private final Row row = new Row("key", 7, 100);
    private final List<byte[]> written = new ArrayList<>();

    @Test
    void onlyTheLastWriteMayRemain() {
        row.write((key, value) -> written.add(value));
        row.write((key, value) -> written.add(value));

        row.requireFinal(written.get(1));
        assertThatThrownBy(() -> row.requireFinal(written.get(0))).hasMessageContaining("lost or repeated");
        assertThatThrownBy(() -> new Row("other", 8, 100).requireFinal(written.get(1)))
                .hasMessageContaining("another row's");
    }

    @Test
    void eachIncrementCountsOnce() {
        row.write((key, value) -> written.add(value));
        row.onAdded(1);

        row.requireFinal(Row.adding(1).apply(written.get(0)));
        assertThatThrownBy(() -> row.requireFinal(written.get(0))).hasMessageContaining("lost or repeated");
        assertThatThrownBy(() -> row.requireFinal(Row.adding(2).apply(written.get(0))))
                .hasMessageContaining("lost or repeated");
    }
}
