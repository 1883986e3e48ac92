package dev.plait.integration.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.integration.process.Programs;
import dev.plait.logunit.internal.disk.NumberedName;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FsckTest extends WithStore {
    private static final String LAST = "the last write";

    private static final String SEGMENT = new NumberedName("segment-").of(1);
    private static final String INDEX = new NumberedName("index-").of(1);

    private Path data;

    @BeforeEach
    void fillAndStop() {
        data = path("data");
        fill("s", 2);
        append("s", LAST);
        eventually("an index", () -> Files.exists(data.resolve(INDEX)) && Files.exists(data.resolve("index-streams")));
        assertThat(fails(1, "fsck", data)).contains("locked");
        stop();
    }

    private void flip(Path file, long offset) throws IOException {
        try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
            bytes.seek(offset);
            int old = bytes.read();
            bytes.seek(offset);
            bytes.write(old ^ 1);
        }
    }

    private Map<Path, String> files() throws IOException {
        Map<Path, String> files = new TreeMap<>();
        try (Stream<Path> all = Files.list(data)) {
            for (Path file : all.toList()) {
                files.put(file, Files.readString(file, java.nio.charset.StandardCharsets.ISO_8859_1));
            }
        }
        return files;
    }

    private Map.Entry<Path, String> activeSegment() throws IOException {
        return files().entrySet().stream()
                .filter(file -> file.getValue().contains(LAST))
                .findAny()
                .orElseThrow();
    }

    private String check(int status) throws IOException {
        Map<Path, String> before = files();
        Programs.Result result = run("fsck", data);
        assertThat(result.status()).as(result.out() + result.err()).isEqualTo(status);
        assertThat(files().equals(before)).as("nothing was changed").isTrue();
        return result.out();
    }

    @Test
    void whatAStartMendsIsNoFailure() throws IOException {
        assertThat(check(0)).hasLineCount(1).startsWith("intact").contains("through address 9: 9 entries");

        flip(data.resolve(INDEX), 10);
        flip(data.resolve("index-streams"), 10);
        flip(data.resolve("plait.manifest.b"), 20);
        Files.delete(data.resolve("plait.id"));
        // A header that has its segment's tag and nothing else right.
        Map.Entry<Path, String> active = activeSegment();
        String tag = active.getValue().substring(0, 8);
        try (RandomAccessFile segment = new RandomAccessFile(active.getKey().toFile(), "rw")) {
            segment.seek(active.getValue().lastIndexOf(tag) + 32);
            segment.writeBytes(tag);
        }
        assertThat(check(0).lines().filter(line -> line.startsWith("mendable")).map(line -> line.split("\t", -1)[1]))
                .containsExactlyInAnyOrder(
                        INDEX,
                        "index-streams",
                        "plait.manifest.b",
                        "plait.id",
                        active.getKey().getFileName().toString());
    }

    @Test
    void everyDamagedSegmentIsNamed() throws IOException {
        Map.Entry<Path, String> active = activeSegment();
        flip(active.getKey(), active.getValue().indexOf(LAST));
        flip(data.resolve(SEGMENT), 300_000);
        assertThat(check(1))
                .contains(
                        "damaged\t" + SEGMENT + "\thas a bad frame",
                        "damaged\t" + active.getKey().getFileName() + "\thas a bad frame")
                .doesNotContain("intact");

        Files.delete(data.resolve(SEGMENT));
        assertThat(check(1)).contains("damaged\t" + SEGMENT + "\tis missing");
        assertThat(fails(1, "fsck", path("absent"))).contains("not a Plait data directory");
        assertThat(path("absent")).doesNotExist();
    }
}
