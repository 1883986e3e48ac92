package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Checks a history of calls on text registers. The log orders the runs that wrote. Every other run, a refused one too,
 * must fit between two of those, and no run may come before one that had ended when it began.
 */
final class SerialOrder {
    private SerialOrder() {}

    enum Kind {
        READ,
        /** Reads all the registers of one object. */
        READ_ALL,
        APPEND,
        /** Replaces the text, and returns the old one. */
        SWAP,
        SAVEPOINT,
        ROLL_BACK
    }

    record Step(Kind kind, int object, int key, String text, String seen) {}

    /** A single call, or one attempt at a transaction. Its times are ticks of one counter. */
    record Run(long id, long start, long end, boolean committed, List<Step> steps) {}

    static void check(List<Run> runs, Map<Long, Long> addressById, int keys) {
        List<Run> writers = runs.stream()
                .filter(run -> addressById.containsKey(run.id()))
                .sorted(Comparator.comparing(run -> addressById.get(run.id())))
                .toList();
        assertThat(writers)
                .as("runs in the log")
                .hasSameSizeAs(addressById.keySet())
                .allMatch(Run::committed);
        List<Map<Integer, String>> states = new ArrayList<>(List.of(Map.of()));
        for (Run writer : writers) {
            Map<Integer, String> next = replay(writer, states.get(states.size() - 1), keys);
            assertThat(next)
                    .as("the state after %s, if the log explains its reads", writer)
                    .isNotNull();
            states.add(next);
        }
        List<Run> byStart =
                runs.stream().sorted(Comparator.comparing(Run::start)).toList();
        TreeMap<Long, Integer> placeByEnd = new TreeMap<>();
        int earliest = 0;
        for (Run run : byStart) {
            while (!placeByEnd.isEmpty() && placeByEnd.firstKey() < run.start()) {
                earliest = Math.max(earliest, placeByEnd.pollFirstEntry().getValue());
            }
            int place = writers.indexOf(run) + 1;
            if (place > 0) {
                assertThat(place).as("the place of %s in real time", run).isGreaterThan(earliest);
            } else {
                place = IntStream.range(earliest, states.size())
                        .filter(at -> replay(run, states.get(at), keys) != null)
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("No state since its beginning explains " + run));
                if (run.committed()) {
                    assertThat(replay(run, states.get(place), keys))
                            .as("the state after %s, which is not in the log", run)
                            .isEqualTo(states.get(place));
                }
            }
            placeByEnd.merge(run.end(), place, Math::max);
        }
    }

    /** The state after the run, or null if it would have seen something else. */
    private static Map<Integer, String> replay(Run run, Map<Integer, String> before, int keys) {
        Map<Integer, String> state = new TreeMap<>(before);
        Map<Integer, String> saved = null;
        for (Step step : run.steps()) {
            int register = step.object() * keys + step.key();
            String old = state.getOrDefault(register, "");
            String seen = null;
            switch (step.kind()) {
                case READ -> seen = old;
                case READ_ALL -> {
                    seen = "";
                    for (int key = 0; key < keys; key++) {
                        seen += state.getOrDefault(step.object() * keys + key, "");
                    }
                }
                case APPEND -> state.put(register, old + step.text());
                case SWAP -> {
                    seen = old;
                    state.put(register, step.text());
                }
                case SAVEPOINT -> saved = new TreeMap<>(state);
                case ROLL_BACK -> state = saved;
            }
            if (seen != null && !seen.equals(step.seen())) {
                return null;
            }
        }
        return state;
    }
}
