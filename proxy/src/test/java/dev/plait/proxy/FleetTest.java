package dev.plait.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.proxy.internal.keys.Pem;
import dev.plait.runtime.Plait;
import dev.plait.server.PlaitServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Proxies that follow a real server. */
class FleetTest extends WithProxy {
    private static final FleetSecret SECRET = FleetSecret.of("0123456789abcdefghijklmnopqrstuv");
    private static final FleetSecret OTHER_SECRET = FleetSecret.of("0123456789abcdefghijklmnopqrstuw");
    private static final Follower.Timing BRISK =
            new Follower.Timing(Duration.ofSeconds(10), Duration.ofMillis(20), Duration.ofHours(1));

    @TempDir
    Path directory;

    private PlaitServer store;
    private String url;
    private Plait plait;
    private Fleet fleet;

    @BeforeEach
    void startStore() {
        startStore("data", "127.0.0.1:0");
        url = store.url();
        connectAdministrator();
    }

    @Test
    void certificatesAndRoutesChangeTogetherUnderLoadOnTwoProxiesWithNoFailure() throws Exception {
        List<String> backends =
                List.of(backend(named('0')), backend(named('1')), backend(named('2')), backend(named('3')));
        put("a.example", Pki.ecdsa("0").identity(), backends.get(0));
        proxy = join(BRISK);
        List<TlsProxy> proxies = List.of(proxy, closing(join(BRISK)));
        SSLSocket lasting = connect(Pki.client(null), "TLSv1.3", "a.example");
        assertThat(lasting.getInputStream().read()).isEqualTo('0');

        AtomicBoolean done = new AtomicBoolean();
        Set<String> seen = ConcurrentHashMap.newKeySet();
        List<Future<?>> load = new ArrayList<>();
        for (TlsProxy each : proxies) {
            load.add(threads.submit(() -> {
                while (!done.get()) {
                    try (SSLSocket socket = over(plain(each), Pki.client(null), "TLSv1.3", "a.example")) {
                        String name = peer(socket);
                        assertThat("CN=" + (char) socket.getInputStream().read())
                                .isEqualTo(name);
                        echoes(socket);
                        seen.add(each.address() + name);
                    }
                }
                return null;
            }));
        }
        for (int i = 1; i < backends.size(); i++) {
            String name = String.valueOf(i);
            put("a.example", (i == 2 ? Pki.rsa(name) : Pki.ecdsa(name)).identity(), backends.get(i));
            eventually(
                    name + " is served",
                    () -> load.stream().anyMatch(Future::isDone)
                            || proxies.stream().allMatch(each -> seen.contains(each.address() + "CN=" + name)));
        }
        done.set(true);
        for (Future<?> client : load) {
            client.get();
        }

        assertThat(fleet.deleteRoute("A.example.")).isTrue();
        eventually("the route is gone", () -> proxy.config().routes().isEmpty());
        echoes(lasting);
    }

    @Test
    void clientResumesOnAnyProxyAndTheTicketKeysRotateOnce() throws Exception {
        put("a.example", ECDSA, backend(ECHO));
        proxy = join(BRISK);
        TlsProxy other = closing(join(BRISK));
        List<String> before = ticketKeys(proxy);
        TlsProxy unaware = closing(builder.start(proxy.config()));
        SSLContext early = Pki.client(null);
        visit(other, early);

        TicketRing ring = fleet.tickets.get(Fleet.RING);
        fleet.tickets.set(
                Fleet.RING, new TicketRing(ring.rotatedMillis() - TimeUnit.HOURS.toMillis(1), ring.sealedKeys()));
        eventually(
                "both have rotated",
                () -> !ticketKeys(proxy).equals(before) && ticketKeys(proxy).equals(ticketKeys(other)));
        fleet.rotate(ring, SECRET);
        assertThat(fleet.tickets.get(Fleet.RING).sealedKeys()).hasSize(3);
        assertThat(ticketKeys(proxy)).hasSize(3).startsWith(before.get(1)).endsWith(before.get(0));

        visit(proxy, early);
        assertThat(metric("handshakes_total{kind=\"resumed\"}")).isEqualTo(1);
        SSLContext late = Pki.client(null);
        visit(other, late);
        visit(unaware, late);
        assertThat(unaware.metrics()).contains("handshakes_total{kind=\"resumed\"} 1");
    }

    @Test
    void strayEntryStopsNoRotation() throws Exception {
        proxy = join(new Follower.Timing(BRISK.timeout(), BRISK.tick(), Duration.ofMillis(500)));
        fleet.tickets.set("stray", TicketRing.first(SECRET));
        TicketRing ring = fleet.tickets.get(Fleet.RING);
        eventually("it has rotated", () -> !ring.equals(fleet.tickets.get(Fleet.RING)));
    }

    @Test
    void incompleteRouteIsRefusedByName() throws Exception {
        put("a.example", Pki.ecdsa("first").identity(), backend(ECHO));
        proxy = join(BRISK);
        fleet.config.set(
                "route/b.example",
                new Stored.Routed(List.of("b.example"), "a.example", null, List.of(), "", false, false));
        awaitMetric("refused_updates_total", 1);
        assertThat(served("a.example")).isEqualTo("CN=first");
        assertThatThrownBy(() -> join(BRISK)).hasMessageContainingAll("route/b.example", "incomplete");
        assertThat(fleet.deleteRoute("b.example")).isTrue();
    }

    @Test
    void ticketKeyLastsTwoPeriodsMoreAndNoClockPutsRotationOff() {
        TicketRing ring = TicketRing.first(SECRET);
        String current = ring.sealedKeys().get(0);
        ring = ring.rotated(SECRET).rotated(SECRET);
        assertThat(ring.sealedKeys()).contains(current);
        assertThat(ring.rotated(SECRET).sealedKeys()).hasSize(4).doesNotContain(current);
        Duration hour = Duration.ofHours(1);
        assertThat(new TicketRing(Long.MAX_VALUE, List.of()).nanosUntilDue(hour))
                .isEqualTo(hour.toNanos());
        assertThat(new TicketRing(0, List.of()).nanosUntilDue(hour)).isZero();
    }

    @Test
    void servesOnWhileTheStoreIsAwayOrEmptyAndThenFollowsAgain() throws Exception {
        String backend = backend(ECHO);
        put("a.example", Pki.ecdsa("first").identity(), backend);
        // The timeout is what this test waits for.
        proxy = join(new Follower.Timing(Duration.ofSeconds(2), BRISK.tick(), BRISK.rotation()));
        String address = url.substring("plait://".length());
        store.close();
        awaitMetric("store_up", 0);
        assertThat(served("a.example")).isEqualTo("CN=first");

        startStore("data", address);
        put("a.example", Pki.ecdsa("second").identity(), backend);
        awaitServed("CN=second");
        awaitMetric("store_up", 1);

        List<String> keys = ticketKeys(proxy);
        plait.close();
        store.close();
        startStore("wiped", address);
        eventually("it follows the new store", () -> !ticketKeys(proxy).equals(keys));
        assertThat(served("a.example")).isEqualTo("CN=second");
        connectAdministrator();
        put("a.example", Pki.ecdsa("third").identity(), backend);
        awaitServed("CN=third");
    }

    @Test
    void followsARollbackAndOutlastsTheFleetsDeletion() throws Exception {
        String backend = backend(ECHO);
        put("a.example", Pki.ecdsa("first").identity(), backend);
        plait.snapshots().create("before");
        put("a.example", Pki.ecdsa("second").identity(), backend);
        proxy = join(BRISK);
        plait.snapshots().rollBack("before", List.of("proxy/config"));
        awaitServed("CN=first");

        List<String> keys = ticketKeys(proxy);
        plait.delete("proxy/config");
        plait.delete("proxy/tickets");
        eventually("it has made new ticket keys", () -> !ticketKeys(proxy).equals(keys));
        assertThat(served("a.example")).isEqualTo("CN=first");
        fleet = Fleet.open(plait, "proxy");
        fleet.putCertificate("a.example", List.of(ECDSA), SECRET);
        // This refusal shows that the proxy has heard of the certificate.
        fleet.config.set(Stored.FORMAT, new Stored.Format(2));
        awaitMetric("refused_updates_total", 1);
        assertThat(served("a.example")).as("a renewal drops no route").isEqualTo("CN=first");
        fleet.config.delete(Stored.FORMAT);
        put("a.example", Pki.ecdsa("third").identity(), backend);
        awaitServed("CN=third");
    }

    @Test
    void storeHoldsNoKeyInTheClearAndOneSecretAloneIsTaken() throws Exception {
        put("a.example", RSA, backend(ECHO));
        proxy = join(BRISK);
        assertThatThrownBy(() -> fleet.putCertificate("b", List.of(ECDSA), OTHER_SECRET))
                .hasMessageContaining("not this fleet's secret");
        assertThatThrownBy(() -> builder.startInFleet(url, "proxy", OTHER_SECRET))
                .hasMessageContaining("not this fleet's secret");
        assertThatThrownBy(() -> builder.startInFleet("mem:", "proxy", SECRET)).hasMessageContaining("plait://");

        StringBuilder logged = new StringBuilder();
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                try (InputStream in = Files.newInputStream(file)) {
                    logged.append(new String(in.readNBytes(1 << 20), StandardCharsets.ISO_8859_1));
                }
            }
        }
        String disk = logged.toString();
        assertThat(disk.contains(Pem.ofCertificates(RSA.chain())))
                .as("this is where it is stored")
                .isTrue();
        for (byte[] secret : List.of(
                RSA.key().getEncoded(), proxy.config().ticketKeys().get(0).bytes())) {
            // Three offsets, since a prefix shifts Base64.
            for (int from = secret.length - 27; from < secret.length - 24; from++) {
                byte[] part = Arrays.copyOfRange(secret, from, from + 24);
                assertThat(List.of(
                                new String(part, StandardCharsets.ISO_8859_1),
                                Base64.getEncoder().encodeToString(part)))
                        .noneMatch(disk::contains);
            }
        }
    }

    @Test
    void certificatesTellAWrongSecretOnceTheTicketKeysAreGone() throws Exception {
        put("a.example", Pki.ecdsa("first").identity(), backend(ECHO));
        plait.delete("proxy/tickets");
        assertThatThrownBy(() -> builder.startInFleet(url, "proxy", OTHER_SECRET))
                .hasMessageContaining("not this fleet's secret");
        assertThatThrownBy(() -> Fleet.open(plait, "proxy").putCertificate("a.example", List.of(ECDSA), OTHER_SECRET))
                .hasMessageContaining("not this fleet's secret");
        proxy = join(BRISK);
        assertThat(served("a.example")).isEqualTo("CN=first");
    }

    @Test
    void changeThatCouldNotBeServedIsRefusedWhole() throws Exception {
        String backend = backend(ECHO);
        FleetRoute first = FleetRoute.builder()
                .hosts(List.of("a.example", "b.example"))
                .certificate("a")
                .backend(backend)
                .protocol("h2")
                .clientIssuer(Pki.ROOT.certificate())
                .clientCertificateOptional(true)
                .proxyProtocol(true)
                .build();
        assertThatThrownBy(() -> fleet.putRoute(first)).hasMessageContaining("no certificate a");
        fleet.putCertificate("a", List.of(RSA, ECDSA), SECRET);
        fleet.putRoute(first);
        assertThatThrownBy(() -> put("B.example", ECDSA, backend)).hasMessageContaining("a.example serves b.example");
        assertThatThrownBy(() -> fleet.deleteCertificate("a")).hasMessageContaining("a.example uses");
        assertThatThrownBy(() -> fleet.putCertificate("a", List.of(ECDSA, ECDSA), SECRET))
                .hasMessageContaining("two keys of one kind");
        assertThat(fleet.routes()).containsExactly(first);
        assertThat(fleet.certificates()).isEqualTo(Map.of("a", List.of(RSA.chain(), ECDSA.chain())));

        fleet.config.set(Stored.FORMAT, new Stored.Format(2));
        assertThatThrownBy(() -> fleet.deleteRoute("a.example")).hasMessageContaining("Upgrade");
        assertThatThrownBy(() -> join(BRISK)).hasMessageContaining("Upgrade");
    }

    @Test
    void alteredEntryLeavesTheOldServingAndAnExpiredCertificateStopsNoStart() throws Exception {
        String backend = backend(ECHO);
        put("a.example", Pki.ecdsa("first").identity(), backend);
        put("old.example", ECDSA, backend);
        Pki expired = Pki.issue(Pki.ISSUER, "old", Pki.RSA, false, -1);
        List<Identity> lapsed = List.of(new Identity(expired.keys().getPrivate(), expired.chain()));
        assertThatThrownBy(() -> fleet.putCertificate("old.example", lapsed, SECRET))
                .hasMessageContaining("expired on");
        fleet.config.set("cert/old.example", Stored.Certificate.seal(lapsed, SECRET));
        proxy = join(BRISK);
        assertThat(proxy.config().routes()).hasSize(2);

        long address = metric("fleet_address");
        Stored.Key key =
                ((Stored.Certificate) fleet.config.get("cert/a.example")).keys().get(0);
        fleet.config.set(
                "cert/a.example",
                new Stored.Certificate(List.of(new Stored.Key(Pem.ofCertificates(ECDSA.chain()), key.sealedKey()))));
        awaitMetric("refused_updates_total", 1);
        assertThat(served("a.example")).isEqualTo("CN=first");
        assertThat(metric("fleet_address")).isEqualTo(address);
        assertThatThrownBy(() -> join(BRISK)).hasMessageContaining("certificate a.example: Its key does not open");

        put("a.example", Pki.ecdsa("second").identity(), backend);
        awaitServed("CN=second");
        eventually("the address has moved", () -> metric("fleet_address") > address);
    }

    private void startStore(String name, String address) {
        store = closing(PlaitServer.builder()
                .data(directory.resolve(name))
                .listen(address)
                .sync(false)
                .start());
    }

    private void connectAdministrator() {
        plait = closing(Plait.connect(url));
        fleet = Fleet.open(plait, "proxy");
    }

    private TlsProxy join(Follower.Timing timing) {
        return builder.startInFleet(url, "proxy", SECRET, timing);
    }

    private void put(String host, Identity identity, String backend) {
        plait.transact(() -> {
            fleet.putCertificate(host, List.of(identity), SECRET);
            fleet.putRoute(FleetRoute.builder()
                    .host(host)
                    .certificate(host)
                    .backend(backend)
                    .build());
        });
    }

    private void visit(TlsProxy to, SSLContext client) throws IOException {
        Socket socket = closing(new Socket(LOOPBACK, port(to.address())) {
            @Override
            public int getPort() {
                // The client files its sessions by port.
                return 443;
            }
        });
        echoes(over(socket, client, "TLSv1.3", "a.example")).close();
    }

    private void awaitServed(String subject) throws InterruptedException {
        eventually(subject + " is served", () -> served("a.example").equals(subject));
    }

    private static List<String> ticketKeys(TlsProxy of) {
        return of.config().ticketKeys().stream()
                .map(key -> HexFormat.of().formatHex(key.bytes()))
                .toList();
    }
}
