package dev.plait.benchmarks.internal;

import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedSortedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Rows in one shared map, with default settings. */
final class PlaitRows implements Rows {
    private final Plait plait;
    private final ConcurrentMap<String, byte[]> rows;
    private final BiConsumer<String, byte[]> set;

    PlaitRows(String url, boolean sorted, View view) {
        plait = Plait.connect(url);
        if (sorted) {
            SharedSortedMap<String, byte[]> map =
                    SharedSortedMap.open(plait, YcsbBinding.MAP, String.class, byte[].class, view);
            rows = map;
            set = map::set;
        } else {
            SharedMap<String, byte[]> map = SharedMap.open(plait, YcsbBinding.MAP, String.class, byte[].class, view);
            rows = map;
            set = map::set;
        }
    }

    @Override
    public byte @Nullable [] get(String key) {
        return rows.get(key);
    }

    @Override
    public List<byte[]> scan(String from, int count) {
        return rows instanceof SharedSortedMap<String, byte[]> sorted
                ? sorted.tailMap(from).firstEntries(count).stream()
                        .map(Map.Entry::getValue)
                        .toList()
                : Rows.super.scan(from, count);
    }

    @Override
    public void insert(String key, byte[] row) {
        set.accept(key, row);
    }

    @Override
    public void overwrite(String key, byte[] row) {
        set.accept(key, row);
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
