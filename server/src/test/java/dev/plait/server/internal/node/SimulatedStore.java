package dev.plait.server.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.logunit.internal.disk.SimulatedDisk;
import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.logunit.internal.store.StoreThreads;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.local.LocalLink;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.protocol.internal.seam.SimulatedLoop;
import dev.plait.protocol.internal.wire.Frames;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogClient;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.client.Request;
import dev.plait.runtime.internal.client.Target;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** The real node, journal and log clients on one thread, over a fake clock, disk and network that one seed drives. */
final class SimulatedStore {
    static final Duration TIMEOUT = Duration.ofSeconds(30);

    final SimulatedLoop loop = new SimulatedLoop();
    final Random random;
    SimulatedDisk disk;
    int conflictKeys = 1000;
    boolean diskStalled;
    StoreException failure;

    /** A reply that matches is lost, and the client's side of the connection with it. */
    Predicate<Message> loseReply = message -> false;

    /** While set, no reply arrives and nothing says so. */
    boolean silent;

    /** How long a request takes to arrive. */
    ToLongFunction<Message> requestDelayNanos;

    private final List<Relay> relays = new ArrayList<>();
    private Incarnation process;

    SimulatedStore(long seed) {
        random = new Random(seed);
        disk = new SimulatedDisk(seed);
        requestDelayNanos = message -> random.nextInt(200_000);
    }

    void start() {
        failure = null;
        process = new Incarnation();
    }

    /** Cuts the power, which loses some of what was not synced. */
    void crash() {
        end(disk::crash);
    }

    /** Kills the process. What it had not synced stays in the page cache, and a later power cut may still take it. */
    void kill() {
        end(disk::kill);
    }

    private void end(Runnable fate) {
        process.alive = false;
        process = null;
        fate.run();
        List.copyOf(relays).forEach(Relay::cut);
    }

    void restart() {
        crash();
        start();
    }

    /** Breaks one connection for its client; the node may still receive what was on its way. */
    void cutAnyConnection() {
        if (!relays.isEmpty()) {
            relays.get(random.nextInt(relays.size())).cut();
        }
    }

    Client client() {
        return new Client((endpoint, listener) -> new Relay(listener).clientEnd);
    }

    /** A client with no relay in between, so that it feels the node's back-pressure. */
    Client directClient() {
        return new Client((endpoint, listener) -> connect(listener));
    }

    Link connect(Link.Listener listener) {
        return LocalLink.connect(process, listener, process.node::accept);
    }

    <T> T await(Call<T> call) {
        assertThat(loop.runUntil(call::isDone, TIMEOUT.plusSeconds(1)))
                .as("answered by its deadline")
                .isTrue();
        return call.await();
    }

    final class Client {
        final LogClient log;
        Duration timeout = TIMEOUT;

        Client(Network network) {
            log = new LogClient(loop, network, Target.servers(List.of(new Endpoint("node", 1))), random);
            log.start();
        }

        <T> Call<T> call(Consumer<Request<T>> start) {
            Request<T> request = new Request<>(loop.nanos() + timeout.toNanos(), log::onInterrupt);
            if (log.admit(request)) {
                start.accept(request);
                log.flush();
            }
            return request.call();
        }

        Call<Outcome> propose(Proposal proposal, Map<String, Long> streamsRead) {
            return call(request -> log.append(request, proposal, streamsRead));
        }

        Call<Outcome> append(String stream, String text) {
            return append(stream, text.getBytes(UTF_8));
        }

        Call<Outcome> append(String stream, byte[] data) {
            return propose(Proposal.unconditional(List.of(Write.whole(Part.data(stream, data)))), Map.of());
        }

        Call<Outcome> trim(String stream, long through) {
            return propose(Proposal.unconditional(List.of(Write.whole(Part.trim(stream, through)))), Map.of());
        }

        Call<Long> snapshot() {
            return call(log::snapshot);
        }

        Call<StreamPage> page(String stream, long after) {
            return call(request -> log.read(request, StreamRange.forward(stream, after, StreamRange.LATEST)));
        }

        OptionalLong outcome(String token) {
            return await(call(request -> log.outcome(request, token)));
        }

        List<StreamEntry> entries(String stream) {
            List<StreamEntry> entries = new ArrayList<>();
            StreamPage page = await(page(stream, 0));
            entries.addAll(page.entries());
            while (page.more()) {
                page = await(page(stream, page.completeThrough()));
                entries.addAll(page.entries());
            }
            return entries;
        }

        List<String> texts(String stream) {
            return entries(stream).stream()
                    .map(entry -> new String(entry.payload(), UTF_8))
                    .toList();
        }
    }

    /** One run of the node. Its tasks die with it. */
    private final class Incarnation implements Loop, Node.Listener {
        boolean alive = true;
        final Node node = new Node(
                DataDirectory.open(disk, random),
                StoreOptions.builder().build(),
                conflictKeys,
                this,
                new StoreThreads(new DiskThread(this), new DiskThread(this), new DiskThread(this)),
                null,
                this);

        Incarnation() {
            execute(node::start);
        }

        @Override
        public void execute(Runnable task) {
            schedule(0, task);
        }

        @Override
        public void schedule(long delayNanos, Runnable task) {
            loop.schedule(delayNanos, () -> {
                if (alive) {
                    task.run();
                }
            });
        }

        @Override
        public long nanos() {
            return loop.nanos();
        }

        @Override
        public long wallMillis() {
            return loop.wallMillis();
        }

        @Override
        public void onReady() {}

        @Override
        public void onFailure(StoreException cause) {
            failure = cause;
        }
    }

    /** Runs its tasks in order, each after a random while. */
    private final class DiskThread implements Executor {
        private final ArrayDeque<Runnable> tasks = new ArrayDeque<>();
        private final Loop process;

        DiskThread(Loop process) {
            this.process = process;
        }

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
            process.schedule(random.nextInt(300_000), this::runNext);
        }

        private void runNext() {
            if (diskStalled) {
                process.schedule(1_000_000, this::runNext);
            } else {
                tasks.remove().run();
            }
        }
    }

    /** Stands between a client and the node, delaying messages in order and passing them through the wire format. */
    private final class Relay {
        final Link clientEnd;
        private Link toClient;
        private Link toNode;
        private long lastRequestNanos;
        private long lastReplyNanos;

        Relay(Link.Listener client) {
            clientEnd = LocalLink.connect(loop, client, link -> {
                toClient = link;
                return listener(this::onRequest, this::closeNodeSideSoon);
            });
            if (process == null) {
                toClient.close();
            } else {
                relays.add(this);
                toNode = LocalLink.connect(
                        process, listener(this::onReply, () -> reply(this::cut)), process.node::accept);
            }
        }

        void cut() {
            if (relays.remove(this)) {
                toClient.close();
                closeNodeSideSoon();
            }
        }

        /** A node that saw the end together with the last request would fence it, and hide a client that does not. */
        private void closeNodeSideSoon() {
            lastRequestNanos = Math.max(lastRequestNanos, loop.nanos()) + random.nextInt(100_000, 50_000_000);
            inOrder(this::closeNodeSide, 0);
        }

        private void closeNodeSide() {
            if (toNode != null) {
                toNode.close();
            }
            cut();
        }

        private void onRequest(Message message) {
            inOrder(() -> toNode.send(message), requestDelayNanos.applyAsLong(message));
        }

        private void inOrder(Runnable step, long delayNanos) {
            lastRequestNanos = Math.max(lastRequestNanos, loop.nanos() + delayNanos);
            loop.schedule(lastRequestNanos - loop.nanos(), step);
        }

        private void onReply(Message message) {
            if (!silent) {
                reply(loseReply.test(message) ? this::cut : () -> toClient.send(message));
            }
        }

        private void reply(Runnable step) {
            lastReplyNanos = Math.max(lastReplyNanos, loop.nanos() + random.nextInt(200_000));
            loop.schedule(lastReplyNanos - loop.nanos(), step);
        }

        private Link.Listener listener(Consumer<Message> onMessage, Runnable onClosed) {
            return new Link.Listener() {
                @Override
                public boolean onMessage(Message message) {
                    ByteWriter frame = new ByteWriter();
                    Frames.write(frame, message);
                    onMessage.accept(Frames.read(frame.array(), frame.size()));
                    return true;
                }

                @Override
                public void onWritable() {}

                @Override
                public void onClosed(String reason, boolean garbled) {
                    onClosed.run();
                }
            };
        }
    }
}
