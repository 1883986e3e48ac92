package dev.plait.benchmarks.internal;

import java.io.PrintWriter;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that every benchmark has, and its output: figures on standard output, progress on standard error. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class Report {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(names = "--quick", description = "A short run, good for checking that it works and little else.")
    boolean quick;

    @Option(names = "--json", description = "Print one JSON object per figure.")
    private boolean json;

    /** The value of an option that counts something, or its default for a full or a quick run. */
    public int count(String option, @Nullable Integer given, int full, int brief) {
        if (given != null && given < 1) {
            throw new ParameterException(spec.commandLine(), option + " must be at least 1.");
        }
        return given != null ? given : quick ? brief : full;
    }

    /** Chooses between the settings for a full and a quick run. */
    public int size(int full, int brief) {
        return quick ? brief : full;
    }

    /** JVM options. A full run touches its heap first: in a virtual machine, a page's first use costs more than a call. */
    public List<String> heap(String size) {
        return quick ? List.of("-Xmx" + size) : List.of("-Xms" + size, "-Xmx" + size, "-XX:+AlwaysPreTouch");
    }

    public void progress(String text) {
        spec.commandLine().getErr().println(text);
    }

    /** Prints one measurement of Plait. */
    public void figure(String name, String metric, String unit, double value) {
        figure(name, "plait", metric, unit, List.of(value));
    }

    /** Prints the median of the samples, with their range if there are several. */
    public void figure(String name, String system, String metric, String unit, List<Double> samples) {
        String value = number(median(samples));
        String min = number(Collections.min(samples));
        String max = number(Collections.max(samples));
        boolean several = samples.size() > 1;
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            out.printf(
                    "{\"case\": \"%s\", \"system\": \"%s\", \"metric\": \"%s\", \"value\": %s, \"unit\": \"%s\"%s}%n",
                    name, system, metric, value, unit, several ? ", \"min\": " + min + ", \"max\": " + max : "");
        } else {
            String range = several ? " (" + min + " to " + max + ")" : "";
            out.printf("%-26s %-10s %-14s %10s %s%s%n", name, system, metric, value, unit, range);
        }
    }

    public static double median(List<Double> samples) {
        List<Double> sorted = samples.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    private static String number(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%.0f" : value > 0 && value < 0.1 ? "%.4f" : "%.2f", value);
    }
}
