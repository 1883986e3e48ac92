package dev.plait.integration.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.plait.runtime.Append;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.UnavailableException;
import dev.plait.server.PlaitServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LifecycleTest {
    @TempDir
    Path directory;

    private PlaitServer serve(String name, String listen) {
        return PlaitServer.builder()
                .data(directory.resolve(name))
                .listen(listen)
                .start();
    }

    private static String hostAndPort(PlaitServer server) {
        return server.url().substring("plait://".length());
    }

    @Test
    void twoHundredClientsHalfWithTheServerDownLeaveNoThreadOrDescriptor() throws Exception {
        Set<String> threads = plaitThreads();
        openAndClose(2);
        long descriptors = descriptors();

        openAndClose(200);

        assertThat(plaitThreads()).isSubsetOf(threads);
        assertThat(descriptors()).isLessThanOrEqualTo(descriptors);
    }

    private void openAndClose(int count) {
        List<Plait> clients = new ArrayList<>();
        try (PlaitServer server = serve("server", "127.0.0.1:0")) {
            for (int i = 0; i < count; i++) {
                clients.add(Plait.connect(server.url()));
                clients.get(i).log().appendAsync(Append.to("s", new byte[1])).join();
            }
            clients.subList(0, count / 2).forEach(Plait::close);
        }
        for (Plait orphan : clients.subList(count / 2, count)) {
            CompletableFuture<Long> waiting = orphan.log().appendAsync(Append.to("s", new byte[1]));
            orphan.close();
            assertThat(waiting).isCompletedExceptionally();
            assertThatThrownBy(orphan::address).isInstanceOf(ClosedException.class);
        }
        for (String url : List.of("mem:", "file:" + directory.resolve("embedded"))) {
            try (Plait plait = Plait.connect(url)) {
                plait.log().append("s", new byte[1]);
            }
        }
    }

    @Test
    void callMadeWhileTheServerIsDownSucceedsOnceItIsBack() {
        PlaitServer first = serve("data", "127.0.0.1:0");
        try (Plait plait = Plait.connect(first.url())) {
            long tail = plait.log().append("s", new byte[1]);
            plait.log().append("other", new byte[1]);
            first.close();

            CompletableFuture<Long> write =
                    plait.log().appendAsync(Append.to("s", new byte[1]).ifUnchanged("s", tail));

            try (PlaitServer second = serve("data", hostAndPort(first))) {
                assertThat(write.join()).isEqualTo(3);
            }
        }
    }

    @Test
    void clientNoticesAServerThatCameBackOnAnOlderCopy() throws IOException {
        serve("live", "127.0.0.1:0").close();
        Files.createDirectory(directory.resolve("copy"));
        try (Stream<Path> files = Files.list(directory.resolve("live"))) {
            for (Path file : files.toList()) {
                Files.copy(file, directory.resolve("copy").resolve(file.getFileName()));
            }
        }
        PlaitServer live = serve("live", "127.0.0.1:0");
        try (Plait plait = Plait.connect(live.url())) {
            plait.log().append("s", new byte[1]);
            live.close();
            try (PlaitServer stale = serve("copy", hostAndPort(live))) {
                assertThatThrownBy(plait::address).hasMessageContaining("older copy");
            }
        }
    }

    @Test
    void anyOneLiveEndpointIsEnoughAndNamesResolve() {
        PlaitServer gone = serve("gone", "127.0.0.1:0");
        try (PlaitServer live = serve("live", "127.0.0.1:0")) {
            gone.close();
            String url = gone.url() + ", " + hostAndPort(live).replace("127.0.0.1", "localhost");
            try (Plait plait = Plait.connect(url)) {
                assertThat(plait.log().append("s", new byte[1])).isEqualTo(1);
            }
        }
    }

    @Test
    void portInUseLeavesTheDirectoryUntouched() {
        try (PlaitServer first = serve("first", "127.0.0.1:0")) {
            assertThatThrownBy(() -> serve("second", hostAndPort(first)))
                    .hasMessageContainingAll(hostAndPort(first), "already in use", "another port");
            assertThat(directory.resolve("second")).doesNotExist();
        }
    }

    @Test
    void directoryInUseIsRefusedAndFreeAgainAfterClose() {
        String url = "file:" + directory;
        try (Plait first = Plait.connect(url)) {
            assertThatThrownBy(() -> Plait.connect(url)).isInstanceOf(StorageException.class);
            first.log().append("s", new byte[1]);
        }
        try (Plait again = Plait.connect(directory.toUri().toString())) {
            assertThat(again.address()).isEqualTo(1);
        }
    }

    @Test
    void interruptedThreadStillClosesCompletely() {
        Set<String> threads = plaitThreads();
        Plait plait = Plait.connect("file:" + directory);
        Thread.currentThread().interrupt();

        plait.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(plaitThreads()).isSubsetOf(threads);
    }

    @Test
    void serverThatIsDownIsNamedAtTheDeadline() {
        PlaitServer gone = serve("gone", "127.0.0.1:0");
        gone.close();

        assertThatThrownBy(() ->
                        Plait.builder(gone.url()).timeout(Duration.ofSeconds(1)).connect())
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll(gone.url(), "refused", "Check the URL");
    }

    @Test
    void serverOfAnotherKindIsNamedAtOnce() throws Exception {
        try (ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<Plait> connecting =
                    CompletableFuture.supplyAsync(() -> Plait.connect("plait://127.0.0.1:" + other.getLocalPort()));
            try (Socket socket = other.accept()) {
                socket.getOutputStream().write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));
                assertThatThrownBy(connecting::join).hasMessageContaining("is not a Plait server");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|known scheme",
                "localhost:7400|plait://HOST:PORT",
                "data|file:DIR",
                "mem:shared|takes no name",
                "file:|names no directory",
                "file:~/data|Only a shell",
                "file://data|Write file:data",
                "plait:localhost:7400|Two slashes",
                "plait://localhost|is not HOST:PORT",
                "plait://localhost:70000|up to 65535",
                "plait://localhost:0|port 0",
                "plait://localhost:7400,|is not HOST:PORT",
                "plait://localhost:7400/db|is not HOST:PORT"
            })
    void wrongUrlSaysHowToWriteIt(String url, String remedy) {
        assertThatThrownBy(() -> Plait.connect(url))
                .isInstanceOf(PlaitException.class)
                .hasMessageContaining(remedy);
    }

    private static Set<String> plaitThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().matches("(?i).*(plait|netty|globalEvent).*"))
                .map(thread -> thread.getName() + "#" + System.identityHashCode(thread))
                .collect(Collectors.toSet());
    }

    private static long descriptors() {
        return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getOpenFileDescriptorCount();
    }
}
