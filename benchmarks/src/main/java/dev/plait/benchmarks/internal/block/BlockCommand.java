package dev.plait.benchmarks.internal.block;

import dev.plait.benchmarks.internal.Installed;
import dev.plait.benchmarks.internal.Report;
import dev.plait.block.Share;
import dev.plait.block.VolumeClient;
import dev.plait.block.Volumes;
import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Block volumes against qemu-nbd and nbdkit, with fio as the client. */
@Command(name = "block", description = "Block volumes over NBD and the native protocol, beside qemu-nbd and nbdkit.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BlockCommand implements Callable<Integer> {
    enum Part {
        BUFFERED,
        DIRECT,
        REPLICATED,
        ISOLATION,
        SNAPSHOTS
    }

    @Mixin
    private Report report;

    @Option(names = "--only", split = ",", paramLabel = "PART", description = "Some of: ${COMPLETION-CANDIDATES}.")
    private List<Part> parts = List.of(Part.values());

    @Option(names = "--seconds", paramLabel = "N", description = "The length of one measurement (default: 5).")
    private @Nullable Integer seconds;

    @Option(names = "--rounds", paramLabel = "N", description = "How often each is made (default: 3).")
    private @Nullable Integer rounds;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Installed tools = new Installed("block");
        if (Stream.of("fio", "qemu-nbd", "nbdkit")
                .anyMatch(tool -> tools.find(tool).isEmpty())) {
            throw new PlaitException(
                    "This benchmark needs fio, qemu-nbd and nbdkit. On Debian: apt-get install fio qemu-utils nbdkit.");
        }
        int runSeconds = report.count("--seconds", seconds, 5, 1);
        for (Part part : parts) {
            report.progress("Measuring " + part.name().toLowerCase(Locale.ROOT) + "...");
            long size = (long) report.size(part == Part.REPLICATED ? 256 : 1024, 64) << 20;
            try (ScratchDirectory scratch = ScratchDirectory.create("plait-block-");
                    Site site = new Site(scratch.path(), tools, size, runSeconds)) {
                switch (part) {
                    case BUFFERED -> compare(site, "buffered");
                    case DIRECT -> compare(site, "direct");
                    case REPLICATED -> {
                        site.volumes.create("v", size, Volumes.Kind.REPLICATED);
                        race(site, "replicated", Map.of("plait", site.gateway() + "v"));
                    }
                    case ISOLATION -> isolation(site);
                    case SNAPSHOTS -> snapshots(site);
                }
            }
        }
        return 0;
    }

    private int rounds() {
        return report.count("--rounds", rounds, 3, 1);
    }

    private void compare(Site site, String mode) throws IOException, InterruptedException {
        boolean direct = mode.equals("direct");
        site.volumes.create("v", site.sizeBytes, Volumes.Kind.LOCAL);
        Map<String, String> systems = new LinkedHashMap<>();
        systems.put("plait", site.gateway("--io", mode) + "v");
        systems.put("qemu-nbd", site.qemu(direct));
        if (!direct) {
            systems.put("nbdkit", site.nbdkit());
        }
        race(site, mode, systems);

        Path file = site.directory.resolve("bare");
        site.run(
                "dd",
                "if=/dev/urandom",
                "of=" + file,
                "bs=1M",
                "count=" + (site.sizeBytes >> 20),
                "conv=fsync",
                "status=none");
        Latencies latencies = new Latencies(report.size(20_000, 2000), site.sizeBytes / VolumeClient.BLOCK_BYTES);
        double device = latencies.device(file, direct);
        double echo = latencies.echo();
        String name = mode + "/native";
        report.figure(name, "device", "latency", "us", List.of(device));
        report.figure(name, "echo", "latency", "us", List.of(echo));
        try (VolumeClient client = site.volumes.connect("v")) {
            report.figure(name + "-joined", "added", "us", latencies.joined(client) - device - echo);
            report.figure(name + "-chained", "added", "us", latencies.chained(client) - device - echo);
        }
    }

    /** The systems take turns, so that a change in the machine's mood meets them all. */
    private void race(Site site, String mode, Map<String, String> systems) throws IOException, InterruptedException {
        for (String uri : systems.values()) {
            site.fill(uri);
        }
        for (boolean writes : new boolean[] {false, true}) {
            for (int depth : new int[] {1, 32}) {
                Map<String, List<Double>> rates = new LinkedHashMap<>();
                for (int round = 0; round < rounds(); round++) {
                    for (Map.Entry<String, String> system : systems.entrySet()) {
                        rates.computeIfAbsent(system.getKey(), unused -> new ArrayList<>())
                                .add(site.rate(system.getValue(), writes, depth));
                    }
                }
                String name = mode + (writes ? "/write-" : "/read-") + depth;
                rates.forEach((system, samples) -> report.figure(name, system, "throughput", "op/s", samples));
            }
        }
    }

    /** The tenant has reserved half of what it reaches alone. The flood has a hundred times its weight. */
    private void isolation(Site site) throws IOException, InterruptedException {
        site.volumes.create("tenant", site.sizeBytes, Volumes.Kind.LOCAL);
        String exports = site.gateway("--io", "direct");
        site.fill(exports + "tenant");
        site.volumes.clone("tenant", "flood");
        int reservation = (int) site.rate(exports + "tenant", false, 32) / 2;
        site.volumes.setShare("tenant", new Share(reservation, 0, 1));
        site.volumes.setShare("flood", new Share(0, 0, 100));
        report.figure("isolation", "reservation", "op/s", reservation);
        besideAFlood(site, exports, "plait", reservation);
        site.stopAll();
        besideAFlood(site, site.gateway("--io", "direct", "--no-isolation"), "first-come", reservation);
    }

    private void besideAFlood(Site site, String exports, String system, int reservation)
            throws IOException, InterruptedException {
        Process flood = site.flood(exports + "flood");
        List<Double> kept = new ArrayList<>();
        for (int round = 0; round < rounds(); round++) {
            kept.add(100 * site.rate(exports + "tenant", false, 32) / reservation);
        }
        if (!flood.isAlive()) {
            throw new PlaitException("The flood ended early, so the figures mean nothing.");
        }
        flood.destroyForcibly().waitFor();
        report.figure("isolation", system, "kept", "%", kept);
    }

    private void snapshots(Site site) throws IOException, InterruptedException {
        // Measuring the ceiling would write to the device.
        String exports = site.gateway("--ceiling", "100000");
        long before = diskKiB(site);
        site.volumes.create("empty", 16L << 40, Volumes.Kind.LOCAL);
        site.volumes.connect("empty").close();
        report.figure("empty-16TiB", "device space", "KiB", (double) (diskKiB(site) - before));
        site.volumes.create("full", site.sizeBytes, Volumes.Kind.LOCAL);
        site.fill(exports + "full");
        for (String source : List.of("empty", "full")) {
            try (VolumeClient client = site.volumes.connect(source)) {
                time(source + "/snapshot", client, name -> site.volumes.snapshot(source, name));
                time(source + "/clone", client, name -> site.volumes.clone(source, name));
            }
        }
    }

    /** Each follows a write that has not been flushed. The first five warm up. */
    private void time(String name, VolumeClient source, Consumer<String> fork) {
        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < 25; i++) {
            source.write(0, new byte[VolumeClient.BLOCK_BYTES]).join();
            long start = System.nanoTime();
            fork.accept(name + i);
            millis.add((System.nanoTime() - start) / 1e6);
        }
        report.figure(name, "plait", "time", "ms", millis.subList(5, 25));
    }

    private static long diskKiB(Site site) throws IOException, InterruptedException {
        return Long.parseLong(
                site.run("du", "-k", site.directory.resolve("volumes.device")).split("\\s", -1)[0]);
    }
}
