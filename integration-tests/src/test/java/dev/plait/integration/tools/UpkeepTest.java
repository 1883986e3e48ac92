package dev.plait.integration.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.objects.SharedMap;
import dev.plait.objects.SharedQueue;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StoreFullException;
import dev.plait.server.PlaitServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UpkeepTest extends WithServer {
    private static final String VALUE = "text that packs well ".repeat(1000);

    @Test
    void atItsQuotaAStoreReadsAndRemovesAndThenWritesAgain() throws InterruptedException {
        start(builder -> builder.diskQuota(3 << 20).historyWindow(Duration.ofSeconds(1)));
        SharedMap<Integer, String> map = SharedMap.open(plait, "map", Integer.class, String.class);
        SharedQueue<String> queue = SharedQueue.open(plait, "queue", String.class);
        queue.addAll(List.of("a", "b", "c"));
        StoreFullException refusal = catchThrowableOfType(
                StoreFullException.class, () -> IntStream.range(0, 2000).forEach(key -> map.set(key, VALUE)));
        assertThat(refusal).hasMessageContaining("quota of 3 MiB").matches(StoreFullException::isOverQuota);
        assertThat(cli.lines("status")).anyMatch(line -> line.matches("state +full"));
        int size = map.size();

        assertThatThrownBy(() -> plait.transact(() -> {
                    map.delete(0);
                    map.set(-1, VALUE);
                }))
                .isInstanceOf(StoreFullException.class);
        assertThat(queue.poll()).isEqualTo("a");
        assertThat(map.remove(0)).isEqualTo(VALUE);
        plait.transact(() -> {
            map.remove(1);
            queue.clear();
        });
        IntStream.range(2, size - 1).forEach(map::delete);

        eventually("writes resume", () -> catchThrowableOfType(StoreFullException.class, () -> queue.add("d")) == null);
        assertThat(map).isEqualTo(Map.of(size - 1, VALUE));
        assertThat(queue).containsExactly("d");
    }

    @Test
    void coldSegmentsAreFoundAgainAndTheirDirectoryIsNeverMistaken() throws Exception {
        Path data = directory.resolve("data");
        Path cold = directory.resolve("cold");
        start(builder -> builder.coldDirectory(cold).coldAfter(Duration.ofSeconds(1)));
        SharedMap<Integer, String> map = SharedMap.open(plait, "map", Integer.class, String.class);
        IntStream.range(0, 200).forEach(key -> map.set(key, VALUE + key));
        eventually(
                "segments move",
                () -> Stream.of(cold.toFile().list())
                                .filter(name -> name.startsWith("segment-"))
                                .count()
                        > 1);
        stop();
        server = null;
        assertThat(Cli.run("fsck", data.toString()).status()).isZero();
        assertWhole(data);

        assertThatThrownBy(() -> Plait.connect("file:" + cold)).hasMessageContaining("is the cold directory of");
        assertThatThrownBy(() -> serve(directory.resolve("other"), cold))
                .hasMessageContaining("files of another data directory");
        assertThatThrownBy(() -> serve(data, data.resolve("cold"))).hasMessageContaining("must not lie in each other");
        Path coldMoved = Files.move(cold, directory.resolve("cold2"));
        assertThatThrownBy(() -> Plait.connect("file:" + data)).hasMessageContaining("Mount it");
        assertThat(cold).doesNotExist();
        serve(data, coldMoved);
        Path dataMoved = Files.move(data, directory.resolve("data2"));
        assertThatThrownBy(() -> Plait.connect("file:" + dataMoved)).hasMessageContaining("moved or copied");
        serve(dataMoved, coldMoved);
        assertWhole(dataMoved);
    }

    @Test
    void twoDataDirectoriesNeverShareAColdOne() throws Exception {
        Path data = directory.resolve("first");
        Path cold = directory.resolve("cold");
        serve(data, cold);
        assertThatThrownBy(() -> serve(directory.resolve("other"), cold))
                .hasMessageContaining("a cold directory of its own");
        Path copy = copy(data, "copy");
        assertThatThrownBy(() -> serve(copy, cold)).hasMessageContaining("which still uses");
        serve(copy, copy(cold, "cold2"));
        assertThatThrownBy(() -> serve(copy, cold)).hasMessageContaining("which still uses");
        serve(data, cold);
    }

    private Path copy(Path from, String name) throws IOException {
        Path to = Files.createDirectory(directory.resolve(name));
        for (String file : from.toFile().list()) {
            Files.copy(from.resolve(file), to.resolve(file));
        }
        return to;
    }

    @Test
    void anEmptyMountPointIsNotTakenForAnEmptyStore() throws IOException {
        Path empty = Files.createDirectory(directory.resolve("mount"));
        assertThat(new Cli("file:" + empty).fails(1, "backup", directory.resolve("backup")))
                .contains("There is no store");
        assertThat(empty).isEmptyDirectory();
    }

    private static void serve(Path data, Path cold) {
        PlaitServer.builder()
                .data(data)
                .coldDirectory(cold)
                .listen("127.0.0.1:0")
                .start()
                .close();
    }

    private static void assertWhole(Path data) {
        try (Plait embedded = Plait.connect("file:" + data)) {
            assertThat(SharedMap.open(embedded, "map", Integer.class, String.class))
                    .hasSize(200)
                    .allSatisfy((key, value) ->
                            assertThat(value.equals(VALUE + key)).isTrue());
        }
    }
}
