package dev.plait.integration.objects;

import dev.plait.runtime.Plait;
import dev.plait.server.PlaitServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a server of its own, and a client that checkpoints often. */
abstract class WithServer {
    @TempDir
    Path directory;

    PlaitServer server;
    String url;
    Plait plait;
    private final List<Plait> clients = new ArrayList<>();

    @BeforeEach
    void startServer() {
        server = PlaitServer.builder()
                .data(directory)
                .listen("127.0.0.1:0")
                .sync(false)
                .start();
        url = server.url();
        plait = own(Fixtures.checkpointing(url));
    }

    @AfterEach
    void stopServer() {
        clients.forEach(Plait::close);
        server.close();
    }

    void restart() {
        server.close();
        server = PlaitServer.builder()
                .data(directory)
                .listen(url.substring("plait://".length()))
                .sync(false)
                .start();
    }

    Plait newClient() {
        return own(Plait.connect(url));
    }

    Plait own(Plait client) {
        clients.add(client);
        return client;
    }
}
