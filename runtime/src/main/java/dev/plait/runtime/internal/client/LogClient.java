package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.message.Message.BoundsReply;
import dev.plait.protocol.internal.message.Message.EndTurn;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.Follow;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.GetStatus;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.InvokeReply;
import dev.plait.protocol.internal.message.Message.ListStreams;
import dev.plait.protocol.internal.message.Message.MarkReply;
import dev.plait.protocol.internal.message.Message.NamesReply;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.RemoveNode;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.StatusReply;
import dev.plait.protocol.internal.message.Message.StretchReply;
import dev.plait.protocol.internal.message.Message.TakeTurn;
import dev.plait.protocol.internal.message.Message.Unfollow;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.UnavailableException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The log client as a state machine: every method runs on its loop and returns at once, and time, chance and the network
 * come through seams, so a simulation can run many clients and nodes in one thread. {@link LogAccess} describes the
 * operations. A request goes through {@link #admit} first, and a group of them ends with {@link #flush}.
 */
public final class LogClient {
    static final int MAX_OPEN_REQUESTS = 1 << 20;

    /** How long a write that was sent may still take after its caller gives up, to spare it an unknown outcome. */
    static final long GRACE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Connection connection;
    private final Queries queries;
    private final Appends appends;
    private final Snapshots snapshots;
    private final Deadlines deadlines;
    private @Nullable Supplier<PlaitException> stopped;

    public LogClient(Loop loop, Network network, Target target, RandomGenerator random) {
        connection = new Connection(loop, network, target, random, new Events());
        queries = new Queries(loop, connection);
        appends = new Appends(connection, queries);
        snapshots = new Snapshots(queries);
        deadlines = new Deadlines(loop, this::expire, this::prune);
    }

    public void start() {
        connection.dial();
    }

    /** Starts the request's clock, or fails it and returns false. */
    public boolean admit(Request<?> request) {
        if (stopped != null) {
            request.giveUp(stopped.get());
        } else if (deadlines.size() >= MAX_OPEN_REQUESTS) {
            request.giveUp(new UnavailableException("This client already has " + MAX_OPEN_REQUESTS
                    + " calls waiting, which is its limit. Let some finish first."));
        } else if (request.isOpen()) {
            deadlines.watch(request);
        }
        return request.isOpen();
    }

    public void flush() {
        snapshots.flush();
    }

    public void append(Request<Outcome> request, Proposal proposal, Map<String, Long> streamsRead) {
        queries.readers().onWrite();
        appends.add(request, proposal, streamsRead);
    }

    public void snapshot(Request<Long> request) {
        snapshots.add(request);
    }

    public void takeTurn(Request<Turn> request, List<KeyHash> keys, long holdNanos) {
        queries.ask(
                request,
                id -> new TakeTurn(id, keys, holdNanos),
                MarkReply.class,
                reply -> request.complete(new Turn(reply.turn(), reply.mark())));
    }

    public void endTurn(long turn) {
        connection.send(new EndTurn(turn));
    }

    public void read(Request<StreamPage> request, StreamRange range) {
        queries.ask(request, id -> new ReadStream(id, range), PageReply.class, reply -> request.complete(reply.page()));
    }

    public void read(Request<Entry> request, long address) {
        queries.ask(request, id -> new ReadEntry(id, address), EntryReply.class, r -> request.complete(r.entry()));
    }

    public void bounds(Request<StreamBounds> request, String stream) {
        queries.ask(request, id -> new GetBounds(id, stream), BoundsReply.class, r -> request.complete(r.bounds()));
    }

    public void list(Request<List<String>> request, String prefix, String after, int limit) {
        list(request, prefix, after, limit, false);
    }

    void list(Request<List<String>> request, String prefix, String after, int limit, boolean emptied) {
        queries.ask(
                request,
                id -> new ListStreams(id, prefix, after, Math.max(0, Math.min(limit, Limits.PAGE_NAMES)), emptied),
                NamesReply.class,
                reply -> request.complete(reply.names()));
    }

    public void invoke(Request<InvokeReply> request, String stream, long at, byte[] call) {
        queries.ask(request, id -> new Invoke(id, stream, at, call), InvokeReply.class, request::complete);
    }

    public void follow(Request<Stretch> request, String subject, long after, byte[] cue) {
        long id = queries.ask(
                request,
                fresh -> new Follow(fresh, subject, after, cue),
                StretchReply.class,
                reply -> request.complete(reply.stretch()));
        var unused = request.call().whenComplete((stretch, failure) -> {
            if (queries.forget(id)) {
                connection.send(new Unfollow(id));
            }
        });
    }

    public void status(Request<NodeStatus> request) {
        queries.ask(request, GetStatus::new, StatusReply.class, reply -> request.complete(reply.status()));
    }

    public void removeNode(Request<NodeStatus> request, String node) {
        queries.ask(
                request, id -> new RemoveNode(id, node), StatusReply.class, reply -> request.complete(reply.status()));
    }

    public void outcome(Request<OptionalLong> request, String text) {
        WriteToken token;
        try {
            token = WriteToken.parse(text);
        } catch (PlaitException e) {
            request.giveUp(e);
            return;
        }
        queries.ask(request, GetStatus::new, StatusReply.class, reply -> {
            if (!reply.status().cluster().equals(token.cluster())) {
                request.giveUp(new PlaitException("The token is from store " + token.cluster() + ", and this is store "
                        + reply.status().cluster() + ". Ask the store that the write was sent to."));
                return;
            }
            new WriteSearch(queries, List.of(token), request::isOpen, search -> report(request, token, search)).start();
        });
    }

    private static void report(Request<OptionalLong> request, WriteToken token, WriteSearch search) {
        long address = search.addressOf(token);
        PlaitException doubt = search.doubtAbout(token);
        if (address != 0) {
            request.complete(OptionalLong.of(address));
        } else if (doubt == null) {
            request.complete(OptionalLong.empty());
        } else {
            request.inDoubt = token;
            request.giveUp(doubt);
        }
    }

    public void onInterrupt(Request<?> request) {
        request.interrupted = true;
        if (request.inDoubt == null) {
            expire(request);
            prune();
        } else {
            deadlines.shorten(request, GRACE_NANOS);
        }
    }

    /** The open requests, if there is a connection on which they might still be answered. */
    public List<Request<?>> answerable() {
        return connection.welcome() == null ? List.of() : deadlines.open();
    }

    /** Fails every request, now and later. Each gets an exception of its own, since callers fill in their stacks. */
    public void stop(Supplier<PlaitException> why) {
        if (stopped == null) {
            stopped = why;
            connection.close();
            queries.readers().closeAll();
            deadlines.open().forEach(request -> request.giveUp(why.get()));
            prune();
        }
    }

    private void expire(Request<?> request) {
        request.giveUp(request.interrupted ? interrupted() : new UnavailableException(queries.describeDelay()));
    }

    static PlaitException interrupted() {
        return new InterruptedCallException("The calling thread was interrupted.");
    }

    private void prune() {
        appends.prune();
        queries.prune();
        snapshots.prune();
    }

    private final class Events implements Connection.Owner {
        @Override
        public void onConnected() {
            queries.onConnected();
            appends.pump();
        }

        @Override
        public void onDisconnected() {
            queries.readers().closeAll();
            appends.onDisconnected();
        }

        @Override
        public void onReply(Reply reply) {
            boolean wanted = appends.onReply(reply) || queries.onReply(reply);
            if (!wanted && reply instanceof MarkReply late && late.turn() != 0) {
                endTurn(late.turn());
            }
        }

        @Override
        public void onWritable() {
            appends.pump();
        }

        @Override
        public void onFatal(Supplier<PlaitException> failure) {
            stop(failure);
        }

        @Override
        public void onDenied(Supplier<PlaitException> failure) {
            deadlines.open().forEach(request -> request.giveUp(failure.get()));
            prune();
        }
    }
}
