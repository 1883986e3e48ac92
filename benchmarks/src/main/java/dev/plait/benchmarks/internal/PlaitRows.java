package dev.plait.benchmarks.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedSortedMap;
import dev.plait.objects.Update;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Rows in one shared map, with default settings. */
public final class PlaitRows implements Rows {
    private final Plait plait;
    private final ConcurrentMap<String, byte[]> rows;
    private final BiConsumer<String, byte[]> set;
    private final Function<List<String>, Map<String, byte[]>> getAll;

    public PlaitRows(String url) {
        this(url, true, View.remote());
    }

    PlaitRows(String url, boolean sorted, View view) {
        plait = Plait.connect(url);
        if (sorted) {
            SharedSortedMap<String, byte[]> map =
                    SharedSortedMap.open(plait, YcsbBinding.MAP, String.class, byte[].class, view);
            rows = map;
            set = map::set;
            getAll = map::getAll;
        } else {
            SharedMap<String, byte[]> map = SharedMap.open(plait, YcsbBinding.MAP, String.class, byte[].class, view);
            rows = map;
            set = map::set;
            getAll = map::getAll;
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
    public void modify(String first, UnaryOperator<byte[]> ofFirst, String second, UnaryOperator<byte[]> ofSecond) {
        plait.transact(() -> {
            Map<String, byte[]> both = getAll.apply(List.of(first, second));
            set.accept(first, ofFirst.apply(requireNonNull(both.get(first))));
            set.accept(second, ofSecond.apply(requireNonNull(both.get(second))));
        });
    }

    /** Adds to the number at an offset of a row, by a named update. */
    public byte[] addAndGet(String key, int offset, long amount) {
        return sorted().updateAndGet(key, Update.addAt(offset, amount));
    }

    /** Moves an amount between the numbers of two rows, by named updates in one transaction. */
    public void move(String from, String to, int offset, long amount) {
        sorted().updateAll(Map.of(from, Update.addAt(offset, -amount), to, Update.addAt(offset, amount)));
    }

    private SharedSortedMap<String, byte[]> sorted() {
        return (SharedSortedMap<String, byte[]>) rows;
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
