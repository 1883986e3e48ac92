package dev.plait.benchmarks.internal;

import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.runtime.Append;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Every command runs in a process of its own with a small heap, and its time includes that process's start. */
@Command(
        name = "backup",
        description = "Back up and restore a store far larger than the heap; then back up beside YCSB A.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BackupCommand implements Callable<Integer> {
    private static final int ENTRY_BYTES = 1000;
    private static final int STREAMS = 100;
    private static final String CASE = "backup/128m-heap";
    private static final String BESIDE = "backup/beside-ycsb-a";

    @Mixin
    private Report report;

    @Option(
            names = "--megabytes",
            paramLabel = "N",
            description = "In entries of 1 KB. Default: 2000, or 100 with --quick.")
    private @Nullable Integer givenMegabytes;

    @Option(names = "--no-ycsb", description = "Leave out the backup beside YCSB.")
    private boolean noYcsb;

    @Override
    public Integer call() throws IOException, InterruptedException {
        int megabytes = report.count("--megabytes", givenMegabytes, 2000, 100);
        try (ScratchDirectory scratch = ScratchDirectory.create("plait-backup");
                ServerProcess server = ServerProcess.start(scratch.path().resolve("data"), report.heap("2g"))) {
            Path file = scratch.path().resolve("backup");
            report.progress("Writing " + megabytes + " MB");
            long last = fill(server.url(), megabytes);
            report.figure(CASE, "throughput", "MB/s", rate(file, "backup", "--url", server.url(), file.toString()));
            report.figure(CASE, "verify", "MB/s", rate(file, "backup", "--verify", file.toString()));
            try (ScratchDirectory restored = new ScratchDirectory(scratch.path().resolve("restored"))) {
                report.figure(
                        CASE,
                        "restore",
                        "MB/s",
                        rate(
                                file,
                                "restore",
                                file.toString(),
                                "--data",
                                restored.path().toString()));
                report.figure(
                        CASE, "fsck", "MB/s", rate(file, "fsck", restored.path().toString()));
                try (Plait plait = Plait.connect("file:" + restored.path())) {
                    if (plait.address() != last) {
                        throw new PlaitException(
                                "The restored store ends at " + plait.address() + ", not at " + last + ".");
                    }
                }
            }
            if (!noYcsb) {
                besideYcsb(server.url(), file);
            }
        }
        return 0;
    }

    /** Returns the last address. */
    private static long fill(String url, int megabytes) {
        SplittableRandom random = new SplittableRandom(1);
        try (Plait plait = Plait.connect(url)) {
            for (int i = 0; i < megabytes; i++) {
                CompletableFuture<?>[] writes = new CompletableFuture<?>[1_000_000 / ENTRY_BYTES];
                for (int j = 0; j < writes.length; j++) {
                    byte[] data = new byte[ENTRY_BYTES];
                    random.nextBytes(data);
                    writes[j] = plait.log().appendAsync(Append.to("filler/" + j % STREAMS, data));
                }
                CompletableFuture.allOf(writes).join();
            }
            return plait.address();
        }
    }

    private static double rate(Path backup, String... command) throws IOException, InterruptedException {
        long start = System.nanoTime();
        var unused = Jvms.output(plait(command));
        return Files.size(backup) * 1e3 / (System.nanoTime() - start);
    }

    private static ProcessBuilder plait(String... command) {
        return Jvms.java(List.of("-Xmx128m"), "dev.plait.cli.Main", command);
    }

    /** Runs without and with backups alternate. Backups follow each other, so that one is always under way. */
    private void besideYcsb(String url, Path file) throws IOException, InterruptedException {
        Ycsb client = new Ycsb(
                Ycsb.Workload.A,
                32,
                report.size(20_000, 1000),
                report.size(30, 2),
                report.size(15, 2),
                report.heap("2g"));
        client.load(url);
        List<Double> alone = new ArrayList<>();
        List<Double> beside = new ArrayList<>();
        for (int run = 1, runs = report.size(3, 1); run <= runs; run++) {
            report.progress("YCSB A, run " + run + " of " + runs);
            alone.add(client.run(url).opsPerSecond());
            AtomicBoolean over = new AtomicBoolean();
            CompletableFuture<Void> backups =
                    CompletableFuture.runAsync(() -> backUpUntil(over, url, file), task -> new Thread(task).start());
            try {
                beside.add(client.run(url).opsPerSecond());
            } finally {
                over.set(true);
                backups.join();
            }
        }
        report.figure(BESIDE, "plait", "alone", "op/s", alone);
        report.figure(BESIDE, "plait", "throughput", "op/s", beside);
        report.figure(BESIDE, "cost", "%", 100 * (1 - Report.median(beside) / Report.median(alone)));
    }

    private static void backUpUntil(AtomicBoolean over, String url, Path file) {
        try {
            while (!over.get()) {
                var unused = Jvms.output(plait("backup", "--url", url, "--force", file.toString()));
            }
        } catch (IOException | InterruptedException e) {
            throw new PlaitException("A backup failed: " + e, e);
        }
    }
}
