package dev.plait.integration.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.runtime.Plait;
import dev.plait.runtime.TrimmedException;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

abstract class WithServer {
    @TempDir
    Path directory;

    PlaitServer server;
    Plait plait;
    Cli cli;

    void start(UnaryOperator<PlaitServer.Builder> settings) {
        stop();
        server = settings.apply(PlaitServer.builder()
                        .data(directory.resolve("data"))
                        .listen("127.0.0.1:0")
                        .sync(false))
                .start();
        plait = Plait.connect(server.url());
        cli = new Cli(server.url());
    }

    @BeforeEach
    void start() {
        start(builder -> builder);
    }

    @AfterEach
    void stop() {
        if (server != null) {
            plait.close();
            server.close();
        }
    }

    boolean isTrimmed(String stream) {
        try {
            plait.log().read(stream, 0, 1);
            return false;
        } catch (TrimmedException e) {
            return true;
        }
    }

    static void eventually(String what, BooleanSupplier condition) throws InterruptedException {
        for (long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
                !condition.getAsBoolean();
                Thread.sleep(100)) {
            assertThat(end - System.nanoTime()).as(what).isPositive();
        }
    }
}
