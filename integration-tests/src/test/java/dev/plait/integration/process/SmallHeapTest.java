package dev.plait.integration.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.benchmarks.internal.ServerProcess;
import dev.plait.integration.log.RawClient;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.runtime.Plait;
import dev.plait.runtime.StreamItem;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SmallHeapTest {
    @TempDir
    Path directory;

    @Test
    void clientThatNeverReadsCannotExhaustTheServer() throws Exception {
        try (ServerProcess server = ServerProcess.start(directory, List.of("-Xmx96m"));
                Plait plait = Plait.connect(server.url());
                RawClient deaf = new RawClient(server.url())) {
            plait.log().append("s", new byte[1 << 20]);
            deaf.greet();
            for (int id = 0; id < 2000; id++) {
                deaf.write(RawClient.frame(new ReadEntry(id, 1)));
            }
            for (int i = 0; i < 200; i++) {
                assertThat(plait.log().read(1).parts().get("s")).hasSize(1 << 20);
            }

            // Had the server tried to buffer those 2 GB, it would have dropped this connection or died.
            for (int i = 0; i < 300; i++) {
                assertThat(deaf.next()).isInstanceOf(EntryReply.class);
            }
        }
    }

    @Test
    void manyClientsThatNeverReadCannotExhaustItEither() throws Exception {
        List<RawClient> deaf = new ArrayList<>();
        try (ServerProcess server = ServerProcess.start(directory, List.of("-Xmx256m"));
                Plait plait = Plait.connect(server.url())) {
            plait.log().append("s", new byte[10 << 20]);
            for (int i = 0; i < 40; i++) {
                deaf.add(new RawClient(server.url()));
                deaf.get(i).greet();
                deaf.get(i).write(RawClient.frame(new ReadEntry(1, 1)));
                assertThat(plait.log().read(1).parts().get("s")).hasSize(10 << 20);
            }

            assertThat(plait.log().append("s", new byte[10 << 20])).isEqualTo(2);
        } finally {
            for (RawClient client : deaf) {
                client.close();
            }
        }
    }

    @Test
    void readerWith64MiBGetsThroughTheLargestEntries() throws Exception {
        try (PlaitServer server = PlaitServer.builder()
                        .data(directory.resolve("data"))
                        .listen("127.0.0.1:0")
                        .start();
                Plait plait = Plait.connect(server.url())) {
            for (int i = 0; i < 12; i++) {
                plait.log().append("s", new byte[10 << 20]);
            }

            Programs.Result reader = Programs.run(
                    directory, Programs.java(Programs.THIS_JDK, "-Xmx64m", CountBytes.class.getName(), server.url()));

            assertThat(reader).isEqualTo(new Programs.Result(0, String.valueOf(12 * (10 << 20)), ""));
        }
    }

    static final class CountBytes {
        public static void main(String[] args) {
            long bytes = 0;
            try (Plait plait = Plait.connect(args[0])) {
                for (long after = 0; after < plait.log().tail("s"); ) {
                    for (StreamItem item : plait.log().read("s", after, 1000)) {
                        bytes += item.data().length;
                        after = item.address();
                    }
                }
            }
            System.out.print(bytes);
        }

        private CountBytes() {}
    }
}
