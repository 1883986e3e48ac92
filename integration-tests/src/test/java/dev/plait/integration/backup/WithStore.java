package dev.plait.integration.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.cli.Main;
import dev.plait.cli.internal.Commands;
import dev.plait.integration.process.Programs.Result;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.runtime.Plait;
import dev.plait.runtime.internal.client.HistoryWindow;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.server.PlaitServer;
import java.io.File;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A server in this process, and ways to compare stores. */
@Timeout(120)
abstract class WithStore {
    @TempDir
    Path directory;

    PlaitServer server;
    Plait plait;
    ThreadedLogClient log;

    void start(UnaryOperator<PlaitServer.Builder> settings) {
        stop();
        server = settings.apply(PlaitServer.builder()
                        .data(path("data"))
                        .listen("127.0.0.1:0")
                        .sync(false))
                .start();
        plait = Plait.connect(server.url());
        log = connect(server.url());
    }

    @BeforeEach
    void start() {
        start(builder -> builder);
    }

    @AfterEach
    void stop() {
        if (server != null) {
            log.close();
            plait.close();
            server.close();
            server = null;
        }
    }

    Path path(String name) {
        return directory.resolve(name);
    }

    static ThreadedLogClient connect(String url) {
        return LogClients.connect(url, Duration.ofSeconds(60), true, HistoryWindow.MAX);
    }

    static Result run(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Commands.of(Main.class)
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
        return new Result(status, out.toString(), err.toString());
    }

    static String succeeds(Object... arguments) {
        Result result = run(arguments);
        assertThat(result.status()).as(result.err()).isZero();
        return result.out();
    }

    /** Returns the message. */
    static String fails(int status, Object... arguments) {
        Result result = run(arguments);
        assertThat(result.status()).as(result.out() + result.err()).isEqualTo(status);
        assertThat(result.err()).doesNotContain("\tat ");
        return result.err();
    }

    Path backUp(String name, Object... options) {
        succeeds(Stream.concat(Stream.of("backup", "--url", server.url(), path(name)), Stream.of(options))
                .toArray());
        return path(name);
    }

    /** Returns the new directory. */
    Path restore(Object... arguments) {
        Path data = path("restored-" + UUID.randomUUID());
        succeeds(Stream.concat(Stream.of("restore", "--data", data), Stream.of(arguments))
                .toArray());
        return data;
    }

    long append(String stream, String text) {
        return plait.log().append(stream, text.getBytes(UTF_8));
    }

    /** Returns the last address. */
    long fill(String stream, int megabytes) {
        long address = 0;
        for (int i = 0; i < 4 * megabytes; i++) {
            address = plait.log().append(stream, new byte[256 << 10]);
        }
        return address;
    }

    /** Makes writes that nothing needs afterwards, in a segment of their own, and waits until that has been recycled. */
    void compactAway(Runnable writes) {
        long first = leaveTheSegment() + 1;
        writes.run();
        plait.log().trim("churn", leaveTheSegment());
        eventually(
                "address " + first + " is gone",
                () -> log.follow("", first - 1, log.deadline()).await().entries().stream()
                        .noneMatch(entry -> entry.address() == first));
    }

    private long leaveTheSegment() {
        long largest = Arrays.stream(path("data").toFile().listFiles())
                .mapToLong(File::length)
                .max()
                .orElseThrow();
        return fill("churn", (int) (largest >> 20) + 1);
    }

    /** All that a client can learn of a store's streams. */
    static List<String> contents(ThreadedLogClient log) {
        Set<String> streams = new TreeSet<>(
                log.list("", "", Limits.PAGE_NAMES, log.deadline()).await());
        streams.addAll(log.listEmptied("", Limits.PAGE_NAMES, log.deadline()).await());
        assertThat(streams).hasSizeLessThan(Limits.PAGE_NAMES);
        List<String> lines =
                new ArrayList<>(List.of("mark " + log.snapshot(log.deadline()).await()));
        for (String stream : streams) {
            StreamBounds bounds = log.bounds(stream, log.deadline()).await();
            lines.add(stream + " " + bounds);
            for (long after = bounds.trimmedThrough(); after < bounds.tail(); ) {
                StreamPage page = log.read(StreamRange.forward(stream, after, bounds.tail()), log.deadline())
                        .await();
                page.entries()
                        .forEach(entry -> lines.add(entry.address() + " " + entry.origin() + " " + entry.commitMillis()
                                + " " + entry.payload().length + " " + Arrays.hashCode(entry.payload())));
                after = page.completeThrough();
            }
        }
        return lines;
    }

    static List<String> contents(Path data) {
        try (ThreadedLogClient opened = connect("file:" + data)) {
            return contents(opened);
        }
    }

    static void eventually(String what, BooleanSupplier condition) {
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(60); !condition.getAsBoolean(); ) {
            assertThat(end - System.nanoTime()).as(what).isPositive();
            LockSupport.parkNanos(50_000_000);
        }
    }

    static boolean isTrimmed(LogAccess log, String stream) {
        return log.bounds(stream, log.deadline()).await().trimmedThrough() > 0;
    }
}
