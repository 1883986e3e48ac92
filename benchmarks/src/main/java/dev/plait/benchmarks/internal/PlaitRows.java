package dev.plait.benchmarks.internal;

import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Rows in one shared map, with default settings. */
final class PlaitRows implements Rows {
    private final Plait plait;
    private final SharedMap<String, byte[]> rows;

    PlaitRows(String url) {
        plait = Plait.connect(url);
        rows = SharedMap.open(plait, "ycsb", String.class, byte[].class);
    }

    @Override
    public byte @Nullable [] get(String key) {
        return rows.get(key);
    }

    @Override
    public void insert(String key, byte[] row) {
        rows.set(key, row);
    }

    @Override
    public void overwrite(String key, byte[] row) {
        rows.set(key, row);
    }

    @Override
    public boolean modify(String key, UnaryOperator<byte[]> change) {
        return rows.computeIfPresent(key, (k, row) -> change.apply(row)) != null;
    }

    @Override
    public boolean delete(String key) {
        return rows.remove(key) != null;
    }

    @Override
    public void close() {
        plait.close();
    }
}
