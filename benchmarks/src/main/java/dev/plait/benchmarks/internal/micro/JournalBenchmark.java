package dev.plait.benchmarks.internal.micro;

import dev.plait.cli.internal.ScratchDirectory;
import dev.plait.runtime.Append;
import dev.plait.runtime.Plait;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Entries of 1 KB through an embedded log into its journal, pipelined and synced. Trims keep the store small. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls open() first.
public class JournalBenchmark {
    private static final int BATCH = 1024;

    private final Append entry = Append.to("stream", new byte[1024]);
    private ScratchDirectory directory;
    private Plait plait;

    @Setup
    public void open() throws IOException {
        directory = ScratchDirectory.create("plait-jmh");
        plait = Plait.connect("file:" + directory.path());
    }

    @TearDown
    public void close() throws IOException {
        plait.close();
        directory.close();
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void journalAppend() {
        List<CompletableFuture<Long>> appends = Stream.generate(
                        () -> plait.log().appendAsync(entry))
                .limit(BATCH)
                .toList();
        plait.log()
                .trim(
                        "stream",
                        appends.stream()
                                .mapToLong(CompletableFuture::join)
                                .max()
                                .orElseThrow());
    }
}
