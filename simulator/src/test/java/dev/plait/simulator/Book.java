package dev.plait.simulator;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.ConflictKey;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** An application's class: lists of numbers, by key. */
class Book {
    private final Map<Integer, List<Long>> lists = new TreeMap<>();

    @Accessor
    List<Long> list(@ConflictKey int key) {
        return lists.getOrDefault(key, List.of());
    }

    @Mutator
    void append(@ConflictKey int key, long value) {
        lists.computeIfAbsent(key, absent -> new ArrayList<>()).add(value);
    }

    @MutatorAccessor
    List<Long> appendAndList(@ConflictKey int key, long value) {
        append(key, value);
        return list(key);
    }
}
