package dev.plait.server.internal.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.protocol.internal.thread.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import lombok.extern.slf4j.Slf4j;
import org.apache.curator.framework.CuratorFramework;
import org.jspecify.annotations.Nullable;

/**
 * One node's part in the embedded ensemble. Its own thread runs the node's server, if it has one, and moves the voters
 * towards those that the layout wants.
 *
 * <p>A server's id stands for its log and its address. Only the founding hands out ids without asking a quorum. A node
 * that is new, has moved, or has lost or damaged its log runs no server until a quorum has given it a new id. It then
 * catches up without a vote, and only after that asks to take the place of its former self. So no server ever votes
 * without something that it has acknowledged.
 */
@Slf4j
final class Ensemble implements Sessions.Servers, AutoCloseable {
    private static final long BUSY_MILLIS = 100;
    private static final long IDLE_MILLIS = 1000;
    private static final long REVIEW_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Path directory;
    private final Endpoint listen;
    private final Endpoint self;
    private final List<Endpoint> seeds;
    private final Function<byte[], Seating> decode;
    private final Transport transport;
    private final Sessions sessions = new Sessions(this);
    private final Register register = new Register(sessions, "");
    private final Thread thread = Daemons.named("plait-ensemble").newThread(this::run);
    private final Semaphore news = new Semaphore(0);

    private volatile boolean founding;
    private volatile @Nullable Seating followed;
    private volatile @Nullable Seating settledFor;
    private volatile List<Endpoint> voters = List.of();
    private volatile @Nullable Peer peer;
    private volatile boolean closed;
    private @Nullable String lastWarning;

    /** @param ticket a number that no other reading has */
    private record Reading(long ticket, Voters voters, byte @Nullable [] layout) {}

    Ensemble(
            Path directory,
            Endpoint listen,
            Endpoint self,
            List<Endpoint> seeds,
            Function<byte[], Seating> decode,
            Transport transport) {
        this.transport = transport;
        this.directory = directory;
        this.listen = listen;
        this.self = self;
        this.seeds = seeds;
        this.decode = decode;
    }

    void start() {
        thread.start();
    }

    Register register() {
        return register;
    }

    void found() {
        if (!founding) {
            founding = true;
            news.release();
        }
    }

    void follow(Seating seating) {
        if (!seating.equals(followed)) {
            followed = seating;
            news.release();
        }
    }

    /** Whether the votes are where the followed layout wants them, and this node's server, if any, has caught up. */
    boolean isSettled() {
        Seating seating = followed;
        return seating != null && seating.equals(settledFor);
    }

    void awaitSettled(long nanos) {
        long start = System.nanoTime();
        while (followed != null && !isSettled() && !closed && System.nanoTime() - start < nanos) {
            Waits.join(thread, TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    boolean leads() {
        Peer running = peer;
        return running != null && running.getPeerState() == Peer.ServerState.LEADING && running.isInStep();
    }

    List<Endpoint> voters() {
        return voters;
    }

    private void run() {
        long reviewed = System.nanoTime();
        try {
            while (!closed) {
                boolean busy = followed != null && !isSettled();
                var unused = news.tryAcquire(busy ? BUSY_MILLIS : IDLE_MILLIS, TimeUnit.MILLISECONDS);
                news.drainPermits();
                boolean review = System.nanoTime() - reviewed > REVIEW_NANOS;
                reviewed = review ? System.nanoTime() : reviewed;
                transport.review();
                step(review);
            }
        } catch (InterruptedException e) {
            log.debug("Closing", e);
        } finally {
            // ZooKeeper would otherwise skip the waits for its threads, and might keep its ports for a while.
            var unused = Thread.interrupted();
            stopServer();
        }
    }

    private void step(boolean review) throws InterruptedException {
        Seating seating = followed;
        if (seating == null && !founding) {
            return;
        }
        try {
            keepServerRunning(seating == null);
            if (seating != null && (review || !isSettled())) {
                settledFor = reconcile() ? seating : null;
            }
            Peer running = peer;
            if (review && running != null) {
                running.purge();
            }
        } catch (Unreachable e) {
            log.debug("The votes stay where they are for now: {}", e.getMessage());
        } catch (IOException | RuntimeException e) {
            warn("The embedded ZooKeeper server in " + directory + " cannot run: " + e.getMessage());
        }
    }

    private void keepServerRunning(boolean mayFound) throws IOException {
        Peer running = peer;
        if (running != null && !running.isBroken()) {
            return;
        }
        if (running != null) {
            warn("The embedded ZooKeeper server failed, and is being restarted. Check the disk of " + directory + ".");
            stopServer();
            settledFor = null;
        }
        try {
            Seat seat = Seat.load(directory);
            if (seat != null && seat.node().equals(self)) {
                voters = seat.committed().nodes();
                peer = Peer.resume(directory, listen, seat, transport);
                return;
            }
        } catch (IOException e) {
            warn("This node has no vote in ZooKeeper until it has copied the log from a quorum: " + e.getMessage());
        }
        Voters founders = Voters.founding(seeds);
        Long id = founders.idAt(self);
        if (mayFound && id != null) {
            voters = founders.nodes();
            peer = Peer.create(directory, listen, new Seat(id, self, founders, founders), transport);
        }
    }

    /** Takes one step, and says whether there is none left to take. */
    private boolean reconcile() throws Unreachable, InterruptedException, IOException {
        // The voters are read before the layout, so a change that is conditional on them rests on no older layout.
        Reading reading = sessions.call(
                Sessions.deadline(),
                curator -> new Reading(
                        register.barrier(curator),
                        Voters.parse(new String(curator.getConfig().forEnsemble(), UTF_8)),
                        register.peek(curator)));
        Voters current = reading.voters();
        if (!voters.equals(current.nodes())) {
            log.info("The voters of the embedded ZooKeeper are {}", current.nodes());
        }
        voters = current.nodes();
        if (reading.layout() == null) {
            return false;
        }
        List<Endpoint> wanted = decode.apply(reading.layout()).wanted(current);
        Peer running = peer;
        boolean voting = running != null && Objects.equals(current.idAt(self), running.getMyId());
        if (wanted.contains(self) && !voting) {
            join(running, reading, wanted);
            return false;
        }
        if (!wanted.contains(self) && !voting) {
            stopServer();
            Seat.erase(directory);
        }
        if (!voters.containsAll(wanted)) {
            return false;
        }
        if (voters.size() > wanted.size()) {
            reconfigure(current.keeping(wanted::contains));
            return false;
        }
        return running == null || !voting || running.isInStep();
    }

    private void join(@Nullable Peer running, Reading reading, List<Endpoint> wanted)
            throws IOException, Unreachable, InterruptedException {
        Voters current = reading.voters();
        if (running != null && running.isInStep()) {
            reconfigure(current.keeping(wanted::contains).with(running.getMyId(), self));
        } else if (running == null || !knowsAnyOf(running.seat().committed(), current)) {
            stopServer();
            long id = Seating.MAX_VOTERS + reading.ticket();
            peer = Peer.create(directory, listen, new Seat(id, self, current, current), transport);
        }
    }

    /** A server finds the leader through the voters that it remembers, which may all have been replaced. */
    private static boolean knowsAnyOf(Voters remembered, Voters current) {
        return !Collections.disjoint(remembered.byId().keySet(), current.byId().keySet());
    }

    private void reconfigure(Voters next) throws Unreachable, InterruptedException {
        sessions.call(
                Sessions.deadline(),
                curator -> curator.reconfig()
                        .withNewMembers(next.lines())
                        .fromConfig(next.version())
                        .forEnsemble());
    }

    private void stopServer() {
        Peer running = peer;
        peer = null;
        if (running != null) {
            running.close();
        }
    }

    private void warn(String message) {
        if (!closed && !message.equals(lastWarning)) {
            lastWarning = message;
            log.warn("{}", message);
        }
    }

    @Override
    public List<Endpoint> list() {
        Seating seating = followed;
        List<Endpoint> others = seating != null ? seating.known() : founding ? seeds : List.of();
        return Stream.of(peer != null ? List.of(self) : List.<Endpoint>of(), voters, others)
                .flatMap(List::stream)
                .distinct()
                .map(Ports::client)
                .toList();
    }

    @Override
    public boolean accepts(CuratorFramework curator) throws Exception {
        Seating seating = followed;
        if (seating == null) {
            return true;
        }
        byte[] layout = register.peek(curator);
        return layout != null && decode.apply(layout).cluster().equals(seating.cluster());
    }

    @Override
    public Transport transport() {
        return transport;
    }

    @Override
    public String explain(String trouble) {

        List<Endpoint> known = voters;
        return "the embedded ZooKeeper has no quorum. It needs "
                + (known.isEmpty() ? "most of the nodes that vote" : known.size() / 2 + 1 + " of the nodes " + known)
                + " (" + trouble + ")";
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        Waits.join(thread, 2 * ThreadedLoop.JOIN_NANOS);
        sessions.close();
    }
}
