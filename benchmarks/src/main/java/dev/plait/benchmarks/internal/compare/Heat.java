package dev.plait.benchmarks.internal.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.benchmarks.internal.Load;
import dev.plait.runtime.PlaitException;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/** One store, freshly started and loaded, with its {@link Driver}. */
final class Heat {
    /** How long a round of warming up takes. */
    private static final long ROUND_MILLIS = 5000;

    private final Site site;
    private final String label;
    private final Process driver;

    Heat(Contestant contestant, Site site, int records) throws IOException, InterruptedException {
        Contestant.Client client = contestant.start(site);
        this.site = site;
        this.label = contestant.label();
        this.driver = site.start(site.java(
                client.classPath(),
                client.jvmOptions(),
                Driver.class.getName(),
                client.rows(),
                client.address(),
                String.valueOf(records)));
        var unused = answer();
    }

    /** A rate of 0 means as fast as it goes. */
    Load.Result run(Work work, int threads, long millis, long rate) throws IOException {
        driver.outputWriter(UTF_8)
                .append(work + " " + threads + " " + millis + " " + rate + "\n")
                .flush();
        double[] figures = Pattern.compile(" ")
                .splitAsStream(answer())
                .mapToDouble(Double::parseDouble)
                .toArray();
        return new Load.Result(figures[0], figures[1], figures[2], figures[3]);
    }

    /**
     * Runs the works in turn until their rate has stopped rising and the JIT compilers are nearly idle. The rate alone would
     * mislead, since on few cores it stays flat for as long as they work. Returns false if the time ran out first.
     */
    boolean warmUp(List<Work> works, int threads, int maxSeconds) throws IOException {
        double best = 0;
        for (long left = 1000L * maxSeconds; left > 0; left -= ROUND_MILLIS) {
            long compiled = site.compilerNanos();
            double rate = 1;
            for (Work work : works) {
                double own = run(work, threads, Math.min(left, ROUND_MILLIS) / works.size(), 0)
                        .opsPerSecond();
                rate *= Math.pow(own, 1.0 / works.size());
            }
            long compilingMillis = TimeUnit.NANOSECONDS.toMillis(site.compilerNanos() - compiled);
            if (rate < 1.05 * best && compilingMillis < ROUND_MILLIS / 5) {
                return true;
            }
            best = Math.max(best, rate);
        }
        return false;
    }

    /** Reads every row, and throws unless it holds what the acknowledged calls have made of it. */
    void check() throws IOException {
        driver.outputWriter(UTF_8).append("check\n").flush();
        var unused = answer();
    }

    private String answer() throws IOException {
        BufferedReader answers = driver.inputReader(UTF_8);
        while (!answers.ready() && site.isAlive()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
        }
        String line = site.isAlive() ? answers.readLine() : null;
        if (line == null) {
            throw new PlaitException(
                    "A process of " + label + " has ended. The last that they said:\n" + site.lastWords());
        }
        return line;
    }
}
