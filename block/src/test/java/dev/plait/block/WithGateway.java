package dev.plait.block;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.Plait;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A server and a gateway with two loops, in this process. */
abstract class WithGateway {
    static final int BLOCK = 4096;

    @TempDir
    Path directory;

    PlaitServer server;
    Plait plait;
    Volumes volumes;
    Gateway gateway;
    private final ArrayDeque<AutoCloseable> opened = new ArrayDeque<>();

    @BeforeEach
    void start() {
        server = keep(PlaitServer.builder()
                .data(directory.resolve("store"))
                .listen("127.0.0.1:0")
                .sync(false)
                .start());
        plait = keep(Plait.connect(server.url()));
        volumes = Volumes.open(plait);
        gateway = keep(builder("a").start());
    }

    @AfterEach
    void stop() throws Exception {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }

    Gateway.Builder builder(String name) {
        return Gateway.builder(plait)
                .data(directory.resolve(name))
                .capacity(256 << 20)
                .listen("127.0.0.1:0")
                .leaseTime(Duration.ofSeconds(20))
                .threads(2)
                .ceiling(1_000_000);
    }

    void restart() {
        gateway.close();
        gateway = keep(builder("a").start());
    }

    VolumeClient connect(String name) {
        return keep(volumes.connect(name));
    }

    String uri(String name) {
        return "nbd://" + gateway.nbdAddress() + "/" + name;
    }

    static byte[] noise(long seed, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    static void assertHolds(VolumeClient volume, long offset, byte[] expected) {
        assertThat(Arrays.mismatch(volume.read(offset, expected.length).join(), expected))
                .as("the first difference")
                .isEqualTo(-1);
    }

    static void assertFails(VolumeException.Reason reason, CompletableFuture<?> request) {
        assertThatThrownBy(request::join)
                .cause()
                .isInstanceOfSatisfying(
                        VolumeException.class, e -> assertThat(e.reason()).isEqualTo(reason));
    }

    static void eventually(BooleanSupplier condition) throws InterruptedException {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(40);
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - deadline).as("It never came true").isNegative();
            Thread.sleep(20);
        }
    }
}
