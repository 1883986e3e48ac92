package dev.plait.benchmarks.internal;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The samples of one kind of figure, by case and then by system, in the order of their measuring. */
public final class Scores {
    private final Map<String, Map<String, List<Double>>> byCase = new LinkedHashMap<>();

    public void add(String name, String system, double sample) {
        byCase.computeIfAbsent(name, first -> new LinkedHashMap<>())
                .computeIfAbsent(system, first -> new ArrayList<>())
                .add(sample);
    }

    public Set<String> cases() {
        return byCase.keySet();
    }

    public Map<String, Double> medians(String name) {
        Map<String, Double> medians = new LinkedHashMap<>();
        byCase.getOrDefault(name, Map.of()).forEach((system, samples) -> medians.put(system, Report.median(samples)));
        return medians;
    }

    /** The highest median among these systems, or 0. */
    public double best(String name, Set<String> systems) {
        Map<String, Double> medians = medians(name);
        medians.keySet().retainAll(systems);
        return medians.values().stream().reduce(0.0, Math::max);
    }

    public void report(Report report, String metric, String unit) {
        byCase.forEach((name, systems) ->
                systems.forEach((system, samples) -> report.figure(name, system, metric, unit, samples)));
    }
}
