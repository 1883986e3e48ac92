package dev.plait.benchmarks.internal;

import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import lombok.RequiredArgsConstructor;

/** The YCSB client, in a process of its own, on records of 1 KB. */
public final class Ycsb {
    public static final String TABLE = "usertable";
    public static final int FIELD_BYTES = 1024;

    /**
     * With zipfian keys and inserts, YCSB draws from all the keys that this many operations could make, and draws again
     * until it has one that exists. A far larger count would measure that loop.
     */
    private static final int EXPECTED_OPERATIONS = 1_000_000;

    private final Map<String, Object> properties = new LinkedHashMap<>();
    private final List<String> jvmOptions;

    /** YCSB's core workloads. */
    @RequiredArgsConstructor
    public enum Workload {
        A("zipfian", "read", 0.5, "update"),
        B("zipfian", "read", 0.95, "update"),
        C("zipfian", "read", 1, "update"),
        D("latest", "read", 0.95, "insert"),
        E("zipfian", "scan", 0.95, "insert"),
        F("zipfian", "read", 0.5, "readmodifywrite");

        private final String distribution;
        private final String read;
        private final double reads;
        private final String write;
    }

    public Ycsb(Workload workload, int threads, int records, int warmupSeconds, int seconds, List<String> jvmOptions) {
        this.jvmOptions = jvmOptions;
        properties.put("db", YcsbBinding.class.getName());
        properties.put("workload", TimedWorkload.class.getName());
        properties.put("table", TABLE);
        properties.put("threadcount", threads);
        properties.put("recordcount", records);
        // Time ends the run. YCSB 0.17 starts no threads for a count of 0.
        properties.put("operationcount", workload == Workload.E ? EXPECTED_OPERATIONS : Integer.MAX_VALUE);
        properties.put("fieldcount", 1);
        properties.put("fieldlength", FIELD_BYTES);
        properties.put("maxscanlength", 100);
        properties.put("requestdistribution", workload.distribution);
        properties.put("readproportion", 0);
        properties.put("updateproportion", 0);
        properties.put(workload.read + "proportion", workload.reads);
        properties.put(workload.write + "proportion", 1 - workload.reads);
        properties.put(YcsbBinding.SORTED, workload == Workload.E);
        properties.put(TimedWorkload.WARMUP_SECONDS, warmupSeconds);
        properties.put(TimedWorkload.SECONDS, seconds);
    }

    public Ycsb with(String property, Object value) {
        properties.put(property, value);
        return this;
    }

    void load(String url) throws IOException, InterruptedException {
        var unused = phase("-load", url);
    }

    public TimedWorkload.Result run(String url) throws IOException, InterruptedException {
        return TimedWorkload.Result.parse(phase("-t", url));
    }

    private String phase(String phase, String url) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(phase, "-p", YcsbBinding.URL + "=" + url));
        properties.forEach((name, value) -> arguments.addAll(List.of("-p", name + "=" + value)));
        String output = Jvms.output(Jvms.java(jvmOptions, "site.ycsb.Client", arguments.toArray(String[]::new))
                .redirectErrorStream(true));
        // YCSB exits with 0 whatever happened.
        if (!output.contains("Return=OK")
                || Pattern.compile("Return=(?!OK)|Exception|OutOfMemoryError")
                        .matcher(output)
                        .find()) {
            throw new PlaitException("Some of YCSB's operations failed, so its figures mean nothing:\n" + output);
        }
        return output;
    }
}
