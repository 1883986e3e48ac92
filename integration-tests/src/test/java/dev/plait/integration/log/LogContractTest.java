package dev.plait.integration.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.runtime.Append;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.Log;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StreamItem;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.TrimmedException;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The public log behaves alike behind every kind of URL. */
@ParameterizedClass
@ValueSource(strings = {"mem:", "file:", "plait://"})
class LogContractTest {
    private static final int LIMIT = 10 << 20;

    @Parameter
    String scheme;

    @TempDir
    Path directory;

    private PlaitServer server;
    private Plait plait;
    private Log log;

    @BeforeEach
    void connect() {
        if (scheme.equals("plait://")) {
            server = PlaitServer.builder().data(directory).listen("127.0.0.1:0").start();
        }
        plait = Plait.connect(server != null ? server.url() : scheme.equals("mem:") ? scheme : scheme + directory);
        log = plait.log();
    }

    @AfterEach
    void close() {
        plait.close();
        if (server != null) {
            server.close();
        }
    }

    @Test
    void entryOfSeveralStreamsHasOneAddressInAll() {
        log.append("a", bytes("a1"));
        long both = log.append(Append.to("a", bytes("a2")).and("b", bytes("b1")));

        assertThat(texts(log.read("a", 0, 10))).containsExactly("a1", "a2");
        assertThat(texts(log.read("b", 0, 10))).containsExactly("b1");
        assertThat(List.of(log.tail("a"), log.tail("b"), plait.address())).containsOnly(both);
        assertThat(log.read(both).parts()).containsOnlyKeys("a", "b").containsEntry("b", bytes("b1"));
        assertThat(log.tail("never written")).isZero();
        assertThat(log.read("never written", 0, 10)).isEmpty();
    }

    @Test
    void pipelinedAppendsKeepTheirOrderAndPageBothWays() {
        List<String> written =
                IntStream.range(0, 20_000).mapToObj(i -> i + " ".repeat(200)).toList();
        List<CompletableFuture<Long>> addresses = written.stream()
                .map(text -> log.appendAsync(Append.to("s", bytes(text))))
                .toList();
        assertThat(addresses.stream().map(CompletableFuture::join).toList()).isSorted();

        List<String> forward = new ArrayList<>();
        for (List<StreamItem> page = log.read("s", 0, Integer.MAX_VALUE); !page.isEmpty(); ) {
            forward.addAll(texts(page));
            page = log.read("s", page.get(page.size() - 1).address(), Integer.MAX_VALUE);
        }
        List<String> backward = new ArrayList<>();
        for (List<StreamItem> page = log.readBackward("s", Long.MAX_VALUE, 777); !page.isEmpty(); ) {
            backward.addAll(texts(page));
            page = log.readBackward("s", page.get(page.size() - 1).address(), 777);
        }
        Collections.reverse(backward);

        assertThat(forward).isEqualTo(written);
        assertThat(backward).isEqualTo(written);
    }

    @Test
    void conditionalAppendNamesTheStreamThatMovedAndWritesNothing() {
        long first = log.append(Append.to("owner", bytes("me")).ifUnchanged("owner", 0));
        log.append("owner", bytes("rival"));

        ConflictException conflict = catchThrowableOfType(
                ConflictException.class,
                () -> log.append(Append.to("data", bytes("x")).ifUnchanged("owner", first)));

        assertThat(conflict.object()).isEqualTo("owner");
        assertThat(log.tail("data")).isZero();
    }

    @Test
    void eachConditionHasItsOwnAddress() {
        long a = log.append("a", bytes("1"));
        long b = log.append("b", bytes("2"));
        Append both = Append.to("b", bytes("3")).ifUnchanged("a", a).ifUnchanged("b", b);

        assertThat(log.append(both)).isEqualTo(b + 1);
        assertThatThrownBy(() -> log.appendAsync(both).join()).cause().hasMessageContaining("Conflict on 'b'");
    }

    @Test
    void trimReleasesOneStreamAndSaysWhereReadingWorks() {
        long alone = log.append("a", bytes("a1"));
        long shared = log.append(Append.to("a", bytes("a2")).and("b", bytes("b1")));
        long kept = log.append("a", bytes("a3"));

        log.trim("a", shared);

        TrimmedException trimmed = catchThrowableOfType(TrimmedException.class, () -> log.read("a", 0, 10));
        assertThat(texts(log.read("a", trimmed.trimmedThrough(), 10))).containsExactly("a3");
        assertThat(texts(log.readBackward("a", Long.MAX_VALUE, 10))).containsExactly("a3");
        assertThat(texts(log.read("b", 0, 10))).containsExactly("b1");
        assertThatThrownBy(() -> log.read(alone)).isInstanceOf(TrimmedException.class);
        assertThat(log.append(Append.to("a", bytes("a4")).ifUnchanged("a", kept)))
                .isGreaterThan(kept);
    }

    @Test
    void entryAtTheLimitWorksAndOneByteMoreTakesNoAddress() {
        byte[] largest = new byte[LIMIT];
        new Random(1).nextBytes(largest);
        long address = log.append("s", largest);

        assertThatThrownBy(() -> log.append(Append.to("s", new byte[LIMIT]).and("t", new byte[1])))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContaining("10 MiB");

        assertThat(log.append("s", new byte[0])).isEqualTo(address + 1);
        assertThat(Arrays.equals(log.read("s", 0, 9).get(0).data(), largest)).isTrue();
    }

    @Test
    void moreThanTheWindowOfLargeEntriesIsHeldBackNotRefused() {
        List<CompletableFuture<Long>> addresses = IntStream.range(0, 10)
                .mapToObj(i -> log.appendAsync(Append.to("s", new byte[LIMIT])))
                .toList();

        assertThat(addresses.get(9).join()).isEqualTo(10);
    }

    @Test
    void arraysAreNotSharedWithTheStore() {
        byte[] data = bytes("good");
        long address = log.append("s", data);
        data[0] = 'f';
        log.read(address).parts().get("s")[1] = 'X';
        log.read("s", 0, 1).get(0).data()[2] = 'X';

        assertThat(texts(log.read("s", 0, 1))).containsExactly("good");
    }

    @Test
    void mistakesAreNamed() {
        assertThatThrownBy(() -> log.read(5)).hasMessageContaining("beyond the end of the log");
        assertThatThrownBy(() -> log.read(0)).hasMessageContaining("Addresses begin at 1");
        assertThatThrownBy(() -> log.read("s", -1, 1)).hasMessageContaining("cannot be -1");
        assertThatThrownBy(() -> log.read("s", 0, 0)).hasMessageContaining("at least one");
        assertThatThrownBy(() -> log.trim("s", 5)).hasMessageContaining("the log ends at 0");
        assertThatThrownBy(() -> log.append("", bytes(""))).hasMessageContaining("1 to 1024 bytes");
        assertThatThrownBy(() -> log.append("é".repeat(513), bytes(""))).hasMessageContaining("has 1026");
        assertThatThrownBy(() -> log.append("\ud800", bytes(""))).hasMessageContaining("surrogate");
        assertThatThrownBy(() -> log.trim("object:alice", 0)).hasMessageContaining("belongs to a shared object");
        assertThatThrownBy(() -> log.outcome("what?")).hasMessageContaining("not a write's token");
        assertThat(plait.address()).isZero();
    }

    @Test
    void interruptWritesNothingAndLeavesTheClientUsable() {
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> log.append("s", bytes("no"))).isInstanceOf(InterruptedCallException.class);
        assertThat(Thread.interrupted()).isTrue();

        log.append("s", bytes("yes"));
        assertThat(texts(log.read("s", 0, 9))).containsExactly("yes");
    }

    @Test
    void interruptsAtAnyMomentLeaveTheCallerKnowingWhatWasWritten() throws Exception {
        List<String> believed = new ArrayList<>();
        List<Runnable> unknown = new ArrayList<>();
        CompletableFuture<Void> writing = new CompletableFuture<>();
        Thread writer = new Thread(() -> {
            for (int i = 0; i < 300; i++) {
                String text = "w" + i;
                try {
                    log.append("s", bytes(text));
                    believed.add(text);
                } catch (OutcomeUnknownException e) {
                    unknown.add(() -> log.outcome(e.token()).ifPresent(address -> believed.add(text)));
                } catch (InterruptedCallException e) {
                    assertThat(Thread.interrupted()).isTrue();
                }
            }
            writing.complete(null);
        });
        writer.setUncaughtExceptionHandler((thread, failure) -> writing.completeExceptionally(failure));
        writer.start();
        while (!writing.isDone()) {
            writer.interrupt();
            LockSupport.parkNanos(300_000);
        }
        writing.get();
        unknown.forEach(Runnable::run);

        assertThat(texts(log.read("s", 0, 1000))).containsExactlyInAnyOrderElementsOf(believed);
    }

    @Test
    void closedClientFailsAtOnce() {
        plait.close();

        assertThatThrownBy(() -> log.append("s", bytes("x"))).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> log.tail("s")).isInstanceOf(ClosedException.class);
        assertThatThrownBy(() -> log.appendAsync(Append.to("s", bytes("x"))).get(5, TimeUnit.SECONDS))
                .hasCauseInstanceOf(ClosedException.class);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    private static List<String> texts(List<StreamItem> items) {
        return items.stream().map(item -> new String(item.data(), UTF_8)).toList();
    }
}
