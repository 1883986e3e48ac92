package dev.plait.blob;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.runtime.Plait;
import dev.plait.server.PlaitServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A server, and a client whose clock the test moves. */
abstract class WithBlobs {
    static final int CHUNK = 4 << 20;

    @TempDir
    Path directory;

    PlaitServer server;
    Plait plait;
    BlobStore blobs;

    private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");

    @BeforeEach
    void start() {
        server = PlaitServer.builder()
                .data(directory)
                .listen("127.0.0.1:0")
                .sync(false)
                .start();
        plait = connect();
        blobs = BlobStore.open(plait);
    }

    @AfterEach
    void stop() {
        plait.close();
        server.close();
    }

    Plait connect() {
        return Plait.builder(server.url())
                .clock(new Clock() {
                    @Override
                    public Instant instant() {
                        return now;
                    }

                    @Override
                    public ZoneId getZone() {
                        return ZoneOffset.UTC;
                    }

                    @Override
                    public Clock withZone(ZoneId zone) {
                        throw new UnsupportedOperationException();
                    }
                })
                .connect();
    }

    void pass(Duration time) {
        now = now.plus(time);
    }

    void collectAnHourLater() {
        pass(Duration.ofHours(1));
        blobs.collect();
    }

    /** The streams that still hold bytes. */
    List<String> chunks() {
        return plait.log().streams("plait.blobs:", "", 4096);
    }

    BlobInfo put(String name, byte[] content) throws IOException {
        return blobs.put(name, in(content));
    }

    byte[] get(String name) throws IOException {
        try (BlobStream in = blobs.get(name)) {
            return in.readAllBytes();
        }
    }

    void assertHolds(String name, byte[] expected) throws IOException {
        assertThat(Arrays.mismatch(get(name), expected))
                .as("first difference in " + name)
                .isEqualTo(-1);
    }

    static InputStream in(byte[] content) {
        return new ByteArrayInputStream(content);
    }

    static byte[] noise(int seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    interface Interlude {
        void run() throws IOException;
    }

    /** Gives the content, and does something else on the way. */
    static InputStream pausing(byte[] content, int offset, Interlude interlude) {
        InputStream pause = new InputStream() {
            @Override
            public int read() throws IOException {
                interlude.run();
                return -1;
            }

            @Override
            public int read(byte[] to, int from, int length) throws IOException {
                return read();
            }
        };
        return new SequenceInputStream(Collections.enumeration(List.of(
                new ByteArrayInputStream(content, 0, offset),
                pause,
                new ByteArrayInputStream(content, offset, content.length - offset))));
    }
}
