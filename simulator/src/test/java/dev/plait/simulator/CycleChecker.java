package dev.plait.simulator;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Judges {@link Step}s, which have no addresses, against the lists as they were in the end. Those order each key's
 * writers and readers, and time orders steps that did not overlap. The history is strictly serializable if these orders
 * have no cycle. The reads of failed attempts count too, which is opacity.
 */
final class CycleChecker {
    private final Map<Long, Step> byNumber = new TreeMap<>();
    private final Map<Step, Set<Step>> later = new LinkedHashMap<>();

    private CycleChecker(List<Step> steps) {
        for (Step step : steps) {
            byNumber.put(step.number, step);
            later.put(step, new LinkedHashSet<>());
        }
    }

    static void check(List<Step> steps, Map<String, List<Long>> lists) {
        CycleChecker checker = new CycleChecker(steps);
        lists.forEach(checker::orderWriters);
        for (Step step : steps) {
            requireAllOrNothing(step, lists);
            step.reads.forEach((key, read) -> checker.orderReader(step, key, read, lists.getOrDefault(key, List.of())));
            steps.stream().filter(other -> step.ended < other.began).forEach(other -> checker.order(step, other));
        }
        checker.requireNoCycle();
    }

    private static void requireAllOrNothing(Step step, Map<String, List<Long>> lists) {
        long landed = step.appends.stream()
                .filter(key -> lists.getOrDefault(key, List.of()).contains(step.number))
                .count();
        if (landed != step.appends.size() && (landed > 0 || step.fate == Operation.Fate.DONE)) {
            throw new Violation("Lost write: " + step + " is in only " + landed + " of its lists");
        }
    }

    private void orderWriters(String key, List<Long> list) {
        for (int i = 0; i < list.size(); i++) {
            Step writer = byNumber.get(list.get(i));
            if (writer == null
                    || writer.fate == Operation.Fate.FAILED
                    || !writer.appends.contains(key)
                    || list.indexOf(writer.number) != i) {
                throw new Violation(key + " is " + list + ", with a write too many by " + writer);
            }
            if (i > 0) {
                order(byNumber.get(list.get(i - 1)), writer);
            }
        }
    }

    private void orderReader(Step reader, String key, List<Long> read, List<Long> list) {
        if (read.size() > list.size() || !list.subList(0, read.size()).equals(read)) {
            throw new Violation(reader + " saw what " + key + " never was: it ends as " + list);
        }
        if (!read.isEmpty()) {
            order(byNumber.get(read.get(read.size() - 1)), reader);
        }
        if (read.size() < list.size()) {
            order(reader, byNumber.get(list.get(read.size())));
        }
    }

    private void order(Step first, Step second) {
        if (first != second) {
            later.get(first).add(second);
        }
    }

    private void requireNoCycle() {
        Set<Step> cleared = new HashSet<>();
        later.keySet().forEach(step -> visit(step, new LinkedHashSet<>(), cleared));
    }

    private void visit(Step step, Set<Step> path, Set<Step> cleared) {
        if (cleared.contains(step)) {
            return;
        } else if (!path.add(step)) {
            throw new Violation("No serial order: "
                    + path.stream().dropWhile(other -> other != step).toList());
        }
        later.get(step).forEach(next -> visit(next, path, cleared));
        path.remove(step);
        cleared.add(step);
    }
}
