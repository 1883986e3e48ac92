package dev.plait.server.internal.zookeeper;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.protocol.internal.thread.Waits;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.common.X509Exception;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.server.DataNode;
import org.apache.zookeeper.server.PurgeTxnLog;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.quorum.Leader;
import org.apache.zookeeper.server.quorum.LeaderZooKeeperServer;
import org.apache.zookeeper.server.quorum.LearnerHandler;
import org.apache.zookeeper.server.quorum.MultipleAddresses;
import org.apache.zookeeper.server.quorum.QuorumCnxManager;
import org.apache.zookeeper.server.quorum.QuorumPacket;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.flexible.QuorumMaj;
import org.apache.zookeeper.server.quorum.flexible.QuorumVerifier;

/** A ZooKeeper server that binds where the node listens, whatever it advertises, and keeps its {@link Seat}. */
final class Peer extends QuorumPeer {
    private static final int TICK_MILLIS = 100;
    /** How long a frozen or cut-off server goes unnoticed. */
    private static final int SYNC_TICKS = 10;

    private static final int INIT_TICKS = 30;
    private static final int MAX_CLIENTS_PER_HOST = 200;
    private static final int KEPT_SNAPSHOTS = 3;
    private static final int FAST_LEADER_ELECTION = 3;

    private final Path directory;
    private final Endpoint listen;
    private final long fatalErrorsAtStart = Globals.fatalErrors();
    private final Object seatLock = new Object();
    private volatile Seat seat;
    private volatile boolean broken;
    /** Belongs to this thread. */
    private boolean bindingAsLeader;

    private Peer(Path directory, Endpoint listen, Seat seat) throws IOException {
        this.directory = directory;
        this.listen = listen;
        this.seat = seat;
    }

    /** Starts a server with an empty log, in place of whatever the directory held. */
    static Peer create(Path directory, Endpoint listen, Seat seat, Transport transport) throws IOException {
        Seat.erase(directory);
        return launch(directory, listen, seat, transport, true);
    }

    static Peer resume(Path directory, Endpoint listen, Seat seat, Transport transport) throws IOException {
        if (!Files.exists(logDirectory(directory).resolve(CURRENT_EPOCH_FILENAME))) {
            throw new IOException(logDirectory(directory) + " has lost its files");
        }
        return launch(directory, listen, seat, transport, false);
    }

    private static Path logDirectory(Path directory) {
        return directory.resolve(FileTxnSnapLog.version + FileTxnSnapLog.VERSION);
    }

    private static Peer launch(Path directory, Endpoint listen, Seat seat, Transport transport, boolean fresh)
            throws IOException {
        Globals.apply();
        Peer peer = new Peer(directory, listen, seat);
        try {
            peer.configure(transport);
            if (fresh) {
                peer.getLastLoggedZxid(); // Creates the log's files, which a seat must never be without.
                Seat.sync(logDirectory(directory));
                seat.save(directory);
                Seat.sync(requireNonNull(directory.toAbsolutePath().getParent()));
            }
            peer.purge();
            peer.start();
            return peer;
        } catch (IOException | QuorumPeerConfig.ConfigException | RuntimeException e) {
            if (peer.getZkDb() != null) {
                peer.close();
            }
            throw new IOException(
                    e.getCause() == null ? e.toString() : e.getCause().toString(), e);
        }
    }

    private void configure(Transport transport) throws IOException, QuorumPeerConfig.ConfigException {
        setDaemon(true);
        setMyid(seat.id());
        setElectionType(FAST_LEADER_ELECTION);
        setTickTime(TICK_MILLIS);
        setSyncLimit(SYNC_TICKS);
        setInitLimit(INIT_TICKS);
        setMinSessionTimeout(2_000);
        setMaxSessionTimeout(20_000);
        setTxnFactory(new FileTxnSnapLog(directory.toFile(), directory.toFile()));
        setZKDatabase(new ZKDatabase(getTxnFactory()) {
            /** Opens the configuration to the nodes. ZooKeeper's switches for that act on the whole JVM. */
            @Override
            public List<ACL> aclForNode(DataNode node) {
                return ZooDefs.Ids.OPEN_ACL_UNSAFE;
            }
        });
        if (seat.committed().byId().containsKey(seat.id())) {
            setQuorumVerifier(verifier(seat.committed().text()), false);
        } else {
            // A server has to be in the configuration that it starts with. Version 0 gives way to the real one.
            Voters others = seat.committed().keeping(node -> !node.equals(seat.node()));
            String self = Voters.line(seat.id(), seat.node(), "observer");
            setQuorumVerifier(verifier(new Voters(others.byId(), 0).text() + "\n" + self), false);
            setLearnerType(LearnerType.OBSERVER);
        }
        if (seat.proposed().version() > seat.committed().version()) {
            setLastSeenQuorumVerifier(verifier(seat.proposed().text()), false);
        }
        initConfigInZKDatabase();
        ServerCnxnFactory clients = transport.equip(this);
        clients.configure(Ports.resolve(Ports.client(listen)), MAX_CLIENTS_PER_HOST);
        setCnxnFactory(clients);
        initialize();
    }

    private static QuorumVerifier verifier(String text) throws IOException, QuorumPeerConfig.ConfigException {
        Properties lines = new Properties();
        lines.load(new StringReader(text));
        return new QuorumMaj(lines);
    }

    Seat seat() {
        return seat;
    }

    /** Whether it leads, or has caught up with a leader and takes its proposals. */
    boolean isInStep() {
        return getZabState() == ZabState.BROADCAST && getLearnerType() == LearnerType.PARTICIPANT;
    }

    boolean isBroken() {
        return broken || !isAlive() || Globals.fatalErrors() != fatalErrorsAtStart;
    }

    void purge() throws IOException {
        PurgeTxnLog.purge(directory.toFile(), directory.toFile(), KEPT_SNAPSHOTS);
    }

    void close() {
        shutdown();
        Waits.join(this, ThreadedLoop.JOIN_NANOS);
        // An election that was being restarted meanwhile would keep its port.
        if (getElectionAlg() != null) {
            getElectionAlg().shutdown();
        }
    }

    /** ZooKeeper asks both for where to bind and for where others should call back; only its listener binds. */
    @Override
    public MultipleAddresses getElectionAddress() {
        return Thread.currentThread() instanceof QuorumCnxManager.Listener
                ? new MultipleAddresses(Ports.resolve(Ports.election(listen)))
                : super.getElectionAddress();
    }

    @Override
    public MultipleAddresses getQuorumAddress() {
        return Thread.currentThread() == this && bindingAsLeader
                ? new MultipleAddresses(Ports.resolve(Ports.quorum(listen)))
                : super.getQuorumAddress();
    }

    @Override
    protected Leader makeLeader(FileTxnSnapLog log) throws IOException, X509Exception {
        bindingAsLeader = true;
        try {
            return new Leader(this, new LeaderZooKeeperServer(log, this, getZkDb())) {
                /**
                 * A handler that is shut down while interrupted loses the packet that ends its sender, which is no daemon
                 * and would keep the JVM alive. Any other packet ends it too, since its socket is closed.
                 */
                @Override
                public void removeLearnerHandler(LearnerHandler handler) {
                    super.removeLearnerHandler(handler);
                    handler.getQueuedPackets().add(new QuorumPacket());
                }
            };
        } finally {
            bindingAsLeader = false;
        }
    }

    @Override
    public QuorumVerifier setQuorumVerifier(QuorumVerifier next, boolean writeToDisk) {
        if (writeToDisk) {
            remember(Voters.parse(next.toString()), true);
        }
        return super.setQuorumVerifier(next, false);
    }

    @Override
    public void setLastSeenQuorumVerifier(QuorumVerifier next, boolean writeToDisk) {
        if (writeToDisk) {
            remember(Voters.parse(next.toString()), false);
        }
        super.setLastSeenQuorumVerifier(next, false);
    }

    /** Follows ZooKeeper's rules: a proposal replaces any other, and a commit only what is older. */
    private void remember(Voters next, boolean committed) {
        synchronized (seatLock) {
            Seat before = seat;
            Seat after = new Seat(
                    before.id(),
                    before.node(),
                    committed && next.version() > before.committed().version() ? next : before.committed(),
                    !committed || next.version() > before.proposed().version() ? next : before.proposed());
            if (after.equals(before)) {
                return;
            }
            try {
                after.save(directory);
                seat = after;
            } catch (IOException e) {
                broken = true;
                throw new UncheckedIOException(e);
            }
        }
    }
}
