package dev.plait.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.runtime.Plait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** A gateway in a process of its own is paused and killed. */
class FailoverTest extends WithGateway {
    static final class Other {
        public static void main(String[] args) throws IOException {
            Gateway gateway = Gateway.builder(Plait.connect(args[0]))
                    .data(Path.of(args[1]))
                    .capacity(256 << 20)
                    .listen("127.0.0.1:0")
                    .leaseTime(Duration.ofSeconds(3))
                    .ceiling(1000)
                    .start();
            System.out.println(gateway.nbdAddress());
            System.exit(System.in.read());
        }
    }

    @Test
    void flushedWritesSurviveAndAPausedOwnerIsFenced() throws Exception {
        Process process = new ProcessBuilder(Tools.java(Other.class, server.url(), directory.resolve("b")))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        keep(process::destroyForcibly);
        String address = process.inputReader(UTF_8).readLine();
        volumes.create("replicated", 1 << 20, Volumes.Kind.REPLICATED);
        volumes.create("local", 1 << 20, Volumes.Kind.LOCAL);
        NbdClient first = keep(new NbdClient(address, "replicated"));
        NbdClient local = keep(new NbdClient(address, "local"));
        first.writeAndFlush(0, noise(1, BLOCK));
        keep(new NbdClient(gateway.nbdAddress(), "replicated")).writeAndFlush(BLOCK, noise(2, BLOCK));
        assertThat(first.read(BLOCK, BLOCK))
                .as("a second writer's, through the owner")
                .isEqualTo(noise(2, BLOCK));

        Tools.run("sh", "-c", "kill -STOP " + process.pid());
        first.send(NbdClient.WRITE, 1, 0, BLOCK, noise(3, BLOCK));
        NbdClient second = keep(new NbdClient(gateway.nbdAddress(), "replicated"));
        assertThat(second.read(0, BLOCK)).isEqualTo(noise(1, BLOCK));
        assertThatThrownBy(() -> volumes.snapshot("local", "s")).hasMessageContaining("not running");
        Tools.run("sh", "-c", "kill -CONT " + process.pid());
        assertThatThrownBy(first.in::readInt).isInstanceOf(IOException.class);

        local.writeAndFlush(0, noise(4, 9 * BLOCK));
        local.send(NbdClient.WRITE, 0, 0, BLOCK, noise(5, BLOCK));
        process.destroyForcibly().waitFor();
        restart();
        keep(builder("b").start());
        assertHolds(connect("replicated"), 0, noise(1, BLOCK));
        assertHolds(connect("replicated"), BLOCK, noise(2, BLOCK));
        assertThat(connect("local").read(0, BLOCK).join()).isIn(noise(4, BLOCK), noise(5, BLOCK));
        assertHolds(connect("local"), BLOCK, Arrays.copyOfRange(noise(4, 9 * BLOCK), BLOCK, 9 * BLOCK));
    }
}
