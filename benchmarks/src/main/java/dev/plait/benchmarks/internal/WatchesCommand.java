package dev.plait.benchmarks.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.objects.SharedMap;
import dev.plait.runtime.Plait;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** One client writes to a map and another watches it, beside a third's idle watches. */
@Command(name = "watches", description = "Time a change on its way to a listener, and measure what idle watches cost.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class WatchesCommand implements Callable<Integer> {
    @Mixin
    private Report report;

    @Override
    public Integer call() throws IOException, InterruptedException {
        int idle = report.quick ? 100 : 10_000;
        int writes = report.quick ? 200 : 10_000;
        try (ScratchDirectory data = ScratchDirectory.create("plait-watches");
                ServerProcess server = ServerProcess.start(data.path(), List.of("-Xmx1g"));
                Plait writer = Plait.connect(server.url());
                Plait watcher = Plait.connect(server.url());
                Plait idler = Plait.connect(server.url())) {
            SharedMap<String, Long> map = SharedMap.open(writer, "map", String.class, Long.class);
            BlockingQueue<Long> heard = new LinkedBlockingQueue<>();
            SharedMap.open(watcher, "map", String.class, Long.class)
                    .watchAfter(watcher.address(), event -> heard.add(System.nanoTime()));
            time(map, heard, 2 * writes);
            reportCpu("watch/none-idle", server);

            long after = idler.address();
            for (int i = 0; i < idle; i++) {
                idler.watches().stream("idle/" + i, after, entry -> {});
            }
            Histogram[] times = time(map, heard, writes);
            for (int i = 0; i < times.length; i++) {
                String name = i == 0 ? "watch/call-to-listener" : "watch/call-to-return";
                report.figure(name, "plait", "p50", "us", List.of(times[i].getValueAtPercentile(50) / 1e3));
                report.figure(name, "plait", "p99", "us", List.of(times[i].getValueAtPercentile(99) / 1e3));
            }
            reportCpu("watch/" + idle + "-idle", server);
        }
        return 0;
    }

    /** Both count from the beginning of the write, so they include its sync. */
    private static Histogram[] time(SharedMap<String, Long> map, BlockingQueue<Long> heard, int writes)
            throws InterruptedException {
        Histogram toListener = new Histogram(3);
        Histogram toReturn = new Histogram(3);
        for (long i = 0; i < writes; i++) {
            long start = System.nanoTime();
            map.set("key", i);
            toReturn.recordValue(System.nanoTime() - start);
            toListener.recordValue(requireNonNull(heard.poll(30, TimeUnit.SECONDS), "a change") - start);
        }
        return new Histogram[] {toListener, toReturn};
    }

    /** The server's and the clients' together, once compilation has had time to end. */
    private void reportCpu(String name, ServerProcess server) throws InterruptedException {
        long millis = report.quick ? 100 : 5000;
        Thread.sleep(millis);
        long before = cpuMillis(server);
        Thread.sleep(millis);
        report.figure(name, "plait", "cpu", "% of a core", List.of(100.0 * (cpuMillis(server) - before) / millis));
    }

    private static long cpuMillis(ServerProcess server) {
        return Stream.of(ProcessHandle.current(), ProcessHandle.of(server.pid()).orElseThrow())
                .mapToLong(process ->
                        process.info().totalCpuDuration().orElseThrow().toMillis())
                .sum();
    }
}
