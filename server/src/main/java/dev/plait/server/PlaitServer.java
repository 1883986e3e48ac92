package dev.plait.server;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.netty.NettyLoop;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.protocol.internal.tls.CredentialException;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.HistoryWindow;
import dev.plait.server.internal.Addresses;
import dev.plait.server.internal.Backstage;
import dev.plait.server.internal.Directories;
import dev.plait.server.internal.RunningNode;
import dev.plait.server.internal.host.BuiltInClasses;
import dev.plait.server.internal.host.DeployedClasses;
import dev.plait.server.internal.host.HostSettings;
import dev.plait.server.internal.node.ClusterConfig;
import dev.plait.server.internal.node.Node;
import dev.plait.server.internal.security.CertificateWatch;
import dev.plait.server.internal.security.RequestRates;
import dev.plait.server.internal.zookeeper.ConnectString;
import dev.plait.server.internal.zookeeper.Ports;
import dev.plait.server.internal.zookeeper.ZooKeeperLayoutStore;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A node that serves clients over TCP, alone or in a cluster, as {@code plait server} does. Its threads are daemons, so
 * a program that only serves calls {@link #awaitStop}.
 */
public final class PlaitServer implements AutoCloseable {
    /** Moving a vote takes about a second. It cannot hold a node up for longer than this. */
    private static final long VOTE_NANOS = TimeUnit.SECONDS.toNanos(10);

    static {
        Backstage.open(server -> server.backstage, Builder::launch);
    }

    private final Backstage backstage;
    private final RunningNode running;
    private final Endpoint endpoint;
    private final @Nullable ZooKeeperLayoutStore layouts;

    private final @Nullable CertificateWatch certificates;

    private PlaitServer(Backstage backstage, Endpoint endpoint, @Nullable ZooKeeperLayoutStore layouts) {
        this.certificates = backstage.credentials() == null ? null : new CertificateWatch(backstage.credentials());
        this.backstage = backstage;
        this.running = backstage.node();
        this.endpoint = endpoint;
        this.layouts = layouts;
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The URL by which clients reach this server, with the real port if 0 was asked for. Under TLS they add their credentials. */
    public String url() {
        return "plait://" + endpoint;
    }

    /**
     * Blocks until the server serves, which in a cluster takes other nodes too. It logs what it waits for.
     *
     * @return false if it was closed, or found itself removed from its cluster, before that
     * @throws dev.plait.runtime.StorageException if its disk failed or its cluster refused it; it still has to be closed
     */
    public boolean awaitReady() throws InterruptedException {
        try {
            return finishStart(running.ready().get());
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Whoever waits for one node before stopping the next counts on its vote, too. */
    private boolean finishStart(boolean served) {
        running.throwFailure();
        if (served && layouts != null) {
            layouts.awaitSettled(VOTE_NANOS);
        }
        return served;
    }

    /**
     * Blocks until the server is closed, or removed from its cluster.
     *
     * @throws dev.plait.runtime.StorageException as soon as it stops serving because its disk failed; it still has to be closed
     */
    public void awaitStop() throws InterruptedException {
        running.awaitEnd();
    }

    /**
     * Hands its work to the rest of its cluster, stops serving, and releases the ports, the directory and all threads.
     * Clients move to another node, or wait for the next start.
     */
    @Override
    public void close() {
        if (certificates != null) {
            certificates.close();
        }
        running.close();
    }

    /** A server's settings. With neither {@link #seeds} nor {@link #zookeeper} it stands alone. */
    public static final class Builder {
        private @Nullable Path data;
        private Endpoint listen = new Endpoint("127.0.0.1", 7400);
        private StoreOptions store = StoreOptions.builder().build();
        private @Nullable Path cold;
        private List<Endpoint> seeds = List.of();
        private @Nullable ConnectString zookeeper;
        private @Nullable Endpoint advertise;
        private Set<Role> roles = EnumSet.allOf(Role.class);
        private int copies = ClusterConfig.DEFAULT_COPIES;
        private long catchUpRate = ClusterConfig.DEFAULT_COPY_BYTES_PER_SECOND;
        private Duration historyWindow = HistoryWindow.DEFAULT;
        private long viewMemory = Runtime.getRuntime().maxMemory() / 2;
        private @Nullable Boolean allowDeploy;
        private @Nullable Path tls;
        private boolean insecure;
        private long maxRequestRate = RequestRates.DEFAULT_PER_SECOND;
        private @Nullable String clusterSetting;

        private Builder() {}

        /** The data directory, which is created if it is missing. Required. */
        public Builder data(Path directory) {
            data = requireNonNull(directory, "directory");
            return this;
        }

        /**
         * {@code HOST:PORT} to listen on; 127.0.0.1:7400 by default. Port 0 takes any free one. The embedded ZooKeeper
         * of a cluster uses the three ports above.
         */
        public Builder listen(String hostAndPort) {
            listen = Addresses.parse(hostAndPort);
            return this;
        }

        /** Whether a write is synced before it is acknowledged; true by default. If not, a power cut can lose it. */
        public Builder sync(boolean sync) {
            store = store.toBuilder().sync(sync).build();
            return this;
        }

        /**
         * Refuses writes, other than removals, once the data directory holds this much; 1 MiB or more. The directory may take about
         * 100 MiB beyond it. If all of a cluster's nodes have a quota, their shares of the data follow it.
         */
        public Builder diskQuota(long bytes) {
            if (bytes < 1 << 20) {
                throw new PlaitException("A disk quota must be at least 1 MiB.");
            }
            store = store.toBuilder().quotaBytes(bytes).build();
            return this;
        }

        /**
         * A second directory, to which unused segments move, compressed. It becomes part of the store: the data directory
         * remembers it, and does not open without it.
         */
        public Builder coldDirectory(Path directory) {
            cold = requireNonNull(directory, "directory");
            return this;
        }

        /** How long a segment goes unwritten and unread before it moves to the cold directory; a day by default. */
        public Builder coldAfter(Duration unused) {
            store = store.toBuilder().coldAfter(inRange(unused)).build();
            return this;
        }

        /** The rest between two checks of all stored data for damage; a week by default. */
        public Builder scrubInterval(Duration rest) {
            store = store.toBuilder().scrubInterval(inRange(rest)).build();
            return this;
        }

        private static Duration inRange(Duration time) {
            if (time.compareTo(Duration.ofSeconds(1)) < 0 || time.toDays() > 3650) {
                throw new PlaitException("The time must be from a second to ten years.");
            }
            return time;
        }

        /** The {@code HOST:PORT} of each node that founds the cluster. Any of the texts may be a list. */
        public Builder seeds(String... hostsAndPorts) {
            seeds = Addresses.parseSeeds(hostsAndPorts);
            return this;
        }

        /** Keeps the layout in your own ZooKeeper, such as {@code zk1:2181,zk2:2181/chroot}, and embeds none. */
        public Builder zookeeper(String connectString) {
            try {
                zookeeper = ConnectString.parse(connectString);
                return this;
            } catch (IllegalArgumentException e) {
                throw new PlaitException(String.valueOf(e.getMessage()));
            }
        }

        /** {@code HOST:PORT} by which other nodes and clients reach this one. By default, its own among the seeds. */
        public Builder advertise(String hostAndPort) {
            advertise = Addresses.requireDialable(Addresses.parse(hostAndPort));
            clusterSetting = "advertise";
            return this;
        }

        /** What this node may do; by default everything. */
        public Builder roles(Role... allowed) {
            if (allowed.length == 0) {
                throw new PlaitException("A node needs at least one role.");
            }
            roles = EnumSet.copyOf(List.of(allowed));
            clusterSetting = roles.size() < Role.values().length ? "roles" : clusterSetting;
            return this;
        }

        /** How many copies of each entry to keep, nodes allowing; 3 by default. It is fixed when a cluster is founded. */
        public Builder copies(int count) {
            if (count < 2 || count > Layout.MAX_NODES) {
                throw new PlaitException(
                        "A cluster keeps from 2 to " + Layout.MAX_NODES + " copies, not " + count + ".");
            }
            copies = count;
            clusterSetting = "copies";
            return this;
        }

        /** The most that this node copies from the others while it catches up; 64 MiB a second by default. */
        public Builder catchUpRate(long bytesPerSecond) {
            if (bytesPerSecond < 1) {
                throw new PlaitException("The catch-up rate must be at least one byte a second.");
            }
            catchUpRate = bytesPerSecond;
            return this;
        }

        /** How long history is kept; 10 minutes by default. Give all of a cluster's nodes the same. */
        public Builder historyWindow(Duration window) {
            HistoryWindow.check(window);
            historyWindow = window;
            return this;
        }

        /** Roughly how much heap the remote views may take together; half of it by default. */
        public Builder viewMemory(long bytes) {
            if (bytes < 1) {
                throw new PlaitException("The view memory must be at least one byte.");
            }
            viewMemory = bytes;
            return this;
        }

        /**
         * Whether it runs deployed classes, which have all the rights of this process. Under TLS only administrators can
         * deploy, and by default it does. Without TLS anyone can, so by default only a node that listens on loopback, and
         * advertises no other address, does.
         */
        public Builder allowDeploy(boolean allow) {
            allowDeploy = allow;
            return this;
        }

        /**
         * Puts all its ports under mutual TLS and checks each client's rights, with a directory that {@code plait certs issue
         * --node} wrote. Changed files take effect within a second.
         */
        public Builder tls(Path directory) {
            tls = requireNonNull(directory, "directory");
            return this;
        }

        /** Lets it listen beyond loopback without TLS, where anybody who reaches it has all rights. */
        public Builder insecure(boolean allow) {
            insecure = allow;
            return this;
        }

        /** The requests that it takes each second from one principal or, without TLS, one connection; a million by default. */
        public Builder maxRequestRate(long perSecond) {
            if (perSecond < 1) {
                throw new PlaitException("The request rate must be at least one a second.");
            }
            maxRequestRate = perSecond;
            return this;
        }

        /** Launches the server and returns once it serves. After 5 minutes it gives up, and says what was missing. */
        public PlaitServer start() {
            PlaitServer server = launch();
            RunningNode running = server.running;
            try {
                if (!Waits.await(running.ready(), RunningNode.START_NANOS)) {
                    throw new UnavailableException("The server did not start in 5 minutes: " + running.problem() + ".");
                }
                if (!server.finishStart(running.ready().join())) {
                    throw new PlaitException(data + " belongs to a node that was removed from its cluster. To join"
                            + " again, start with an empty directory.");
                }
                return server;
            } catch (RuntimeException e) {
                server.close();
                throw e;
            }
        }

        /** Binds the port and recovers the directory, without waiting for other nodes. See {@link #awaitReady}. */
        public PlaitServer launch() {
            return launch(null);
        }

        private PlaitServer launch(@Nullable Disk mirror) {
            Path directory = data;
            if (directory == null) {
                throw new PlaitException("A server needs a data directory. Call data(...) first.");
            }
            boolean alone = seeds.isEmpty() && zookeeper == null;
            if (alone && clusterSetting != null) {
                throw new PlaitException(
                        "The setting '" + clusterSetting + "' is for a node of a cluster. Add seeds, or leave it out.");
            }
            Addresses.requireProtection(listen, tls != null, insecure);
            Credentials credentials = credentials();
            NettyLoop loop = new NettyLoop("plait-node", credentials);
            ZooKeeperLayoutStore layouts = null;
            try {
                // The ports come first, so that a mistake in them leaves the directory untouched.
                NettyLoop.Port port = bind(loop);
                Endpoint address = new Endpoint(listen.host(), port.number());
                Node.Cluster cluster = null;
                if (!alone) {
                    address = advertise != null ? advertise : Addresses.advertised(address, seeds);
                    layouts = openLayouts(loop, directory, address, credentials);
                    cluster = new Node.Cluster(config(address), loop, layouts, new SecureRandom());
                }
                boolean deploys = allowDeploy != null
                        ? allowDeploy
                        : credentials != null || (Addresses.isLoopback(listen) && Addresses.isLoopback(address));
                HostSettings objects = new HostSettings(
                        historyWindow, viewMemory, deploys ? DeployedClasses::new : log -> new BuiltInClasses());
                RunningNode running = RunningNode.launch(
                        loop,
                        () -> mirror != null ? mirror : Directories.open(directory, cold),
                        store,
                        objects,
                        cluster,
                        mirror != null);
                if (layouts != null) {
                    running.beforeRelease(closing(layouts, running));
                }
                RequestRates rates = new RequestRates(loop, maxRequestRate);
                port.accept(link -> running.node().accept(link, rates));
                return new PlaitServer(
                        new Backstage(running, new Endpoint(listen.host(), port.number()), credentials),
                        address,
                        layouts);
            } catch (RuntimeException | Error e) {
                loop.close();
                if (layouts != null) {
                    layouts.close();
                }
                throw e;
            }
        }

        /** A removed node stays until its vote has passed on, or the others might be left without a quorum. */
        private static Runnable closing(ZooKeeperLayoutStore layouts, RunningNode running) {
            return () -> {
                if (running.wasRemoved()) {
                    layouts.awaitSettled(VOTE_NANOS);
                }
                layouts.close();
            };
        }

        private ClusterConfig config(Endpoint address) {
            return new ClusterConfig(
                    address, seeds, roles.contains(Role.SEQUENCER), roles.contains(Role.LOG_UNIT), copies, catchUpRate);
        }

        private @Nullable Credentials credentials() {
            try {
                return tls == null ? null : Credentials.ofNode(tls);
            } catch (CredentialException e) {
                throw new PlaitException("The node cannot use " + tls + " for TLS. " + e.getMessage());
            }
        }

        private ZooKeeperLayoutStore openLayouts(
                NettyLoop loop, Path directory, Endpoint address, @Nullable Credentials credentials) {
            if (zookeeper != null) {
                return ZooKeeperLayoutStore.external(loop, zookeeper);
            }
            Addresses.requireRoomAbove(listen, address, seeds);
            try {
                Ports.requireFree(listen);
            } catch (IOException e) {
                throw new PlaitException(
                        "Cannot listen on " + e.getMessage() + ". A node of a cluster also needs the " + Ports.COUNT
                                + " ports above its own; put nodes on one host 10 ports apart.",
                        e);
            }
            return ZooKeeperLayoutStore.embedded(
                    loop, directory.resolve("zookeeper"), listen, address, seeds, credentials);
        }

        private NettyLoop.Port bind(NettyLoop loop) {
            try {
                return loop.bind(listen);
            } catch (IOException e) {
                throw new PlaitException(
                        "Cannot listen on " + listen + ": " + e.getMessage() + ". Stop whatever uses the port, or"
                                + " choose another port or an address of this machine.",
                        e);
            }
        }
    }
}
