package dev.plait.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.proxy.internal.Reloader;
import dev.plait.proxy.internal.Server;
import dev.plait.proxy.internal.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReloadTest extends WithProxy {
    @TempDir
    Path directory;

    @Test
    void certificatesRotateUnderLoadOnTwoProxiesWithNoFailure() throws Exception {
        Path link = directory.resolve("live");
        publish(link, Pki.ecdsa("v0"));
        RouteSource source = source("a.example", link.resolve("chain.pem"), link.resolve("key.pem"));
        proxy = builder.startWatching(List.of(source));
        List<TlsProxy> proxies = List.of(proxy, closing(builder.startWatching(List.of(source))));
        SSLSocket lasting = echoes(connect(Pki.client(null), "TLSv1.3", "a.example"));

        AtomicBoolean done = new AtomicBoolean();
        Set<String> seen = ConcurrentHashMap.newKeySet();
        List<Future<?>> load = new ArrayList<>();
        for (TlsProxy each : List.of(proxies.get(0), proxies.get(1), proxies.get(0), proxies.get(1))) {
            load.add(threads.submit(() -> {
                while (!done.get()) {
                    try (SSLSocket socket = over(plain(each), Pki.client(null), "TLSv1.3", "a.example")) {
                        seen.add(each.address() + echoes(socket).getSession().getPeerPrincipal());
                    }
                }
                return null;
            }));
        }
        for (String name : List.of("v1", "v2", "v3")) {
            publish(link, name.equals("v2") ? Pki.rsa(name) : Pki.ecdsa(name));
            eventually(
                    name + " is served",
                    () -> proxies.stream().allMatch(each -> seen.contains(each.address() + "CN=" + name)));
        }
        // Swaps as fast as they go, to meet handshakes at every stage.
        for (int i = 0; i < 300; i++) {
            Route route = proxy.config().routes().get(0);
            proxy.update(
                    i % 2 == 0
                            ? proxy.config().withNewTicketKey()
                            : proxy.config()
                                    .withRoutes(List.of(route.toBuilder()
                                            .clearProtocols()
                                            .protocol("p" + i)
                                            .build())));
        }
        done.set(true);
        for (Future<?> client : load) {
            client.get();
        }
        echoes(lasting);
    }

    @Test
    void badUpdateLeavesTheOldServingAndHoldsBackNoOtherRoute() throws Exception {
        Path a = write("a.pem", Pki.ecdsa("a0"));
        Path b = write("b.pem", Pki.ecdsa("b0"));
        proxy = builder.startWatching(List.of(source("a.example", a), source("b.example", b)));
        Pki next = Pki.ecdsa("a1");
        Pki expired = Pki.issue(Pki.ISSUER, "old", next.keys(), false, -1);
        List<String> bad = List.of(
                "",
                next.chainPem() + Pki.ecdsa("other").keyPem(),
                expired.chainPem() + expired.keyPem(),
                next.keyPem() + next.chainPem().substring(0, 900));
        for (int i = 0; i < bad.size(); i++) {
            Files.writeString(a, bad.get(i));
            awaitMetric("refused_updates_total", i + 1);
            assertThat(served("a.example")).isEqualTo("CN=a0");
        }
        write("b.pem", Pki.ecdsa("b1"));
        eventually("b1 is served", () -> served("b.example").equals("CN=b1"));
        assertThat(served("a.example")).isEqualTo("CN=a0");
        write("a.pem", next);
        eventually("a1 is served", () -> served("a.example").equals("CN=a1"));
    }

    @Test
    void ticketKeyRotatesHourly() throws Exception {
        Reloader reloader = new Reloader(List.of(source("a.example", write("a.pem", Pki.ecdsa("a")))), 0);
        Duration hour = Duration.ofHours(1);
        Server server = new Server(
                new Settings(new Endpoint("127.0.0.1", 0), 1, 10, hour, hour, hour, hour, null, null, null),
                ProxyConfig.of(reloader.routes()));
        closing(() -> server.stop(Duration.ZERO));
        TicketKey first = server.config().ticketKeys().get(0);
        for (int minute : new int[] {59, 60, 119}) {
            reloader.poll(server, TimeUnit.MINUTES.toNanos(minute));
            assertThat(server.config().ticketKeys())
                    .hasSize(minute < 60 ? 1 : 2)
                    .endsWith(first);
        }
    }

    private RouteSource source(String host, Path... files) throws IOException {
        String backend = backend(ECHO);
        return new RouteSource(
                List.of(files),
                () -> Route.builder()
                        .host(host)
                        .identities(Identity.read(List.of(files), null))
                        .backend(backend)
                        .build());
    }

    private Path write(String name, Pki pki) throws IOException {
        return Files.writeString(directory.resolve(name), pki.chainPem() + pki.keyPem());
    }

    /** As Kubernetes does it: a new directory, and a link that moves to it. */
    private void publish(Path link, Pki pki) throws IOException {
        Path version = Files.createTempDirectory(directory, "version");
        Files.writeString(version.resolve("chain.pem"), pki.chainPem());
        Files.writeString(version.resolve("key.pem"), pki.keyPem());
        Files.move(Files.createSymbolicLink(directory.resolve("next"), version), link, StandardCopyOption.ATOMIC_MOVE);
    }
}
