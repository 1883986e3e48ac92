package dev.plait.simulator;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.internal.client.LogClient;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.client.Request;
import dev.plait.runtime.internal.client.Target;
import dev.plait.runtime.internal.client.Turn;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;

/** The real log client, with calls that write themselves into the {@link History}. */
final class Client {
    final Host host;
    private final World world;
    private final LogClient log;
    long timeout = 60 * Timeline.SECOND;
    int paddingBytes;
    /** The highest address that it has seen. */
    long seen;

    Client(World world, int place, List<Endpoint> url) {
        this.world = world;
        this.host = new Host(world, place, 1);
        this.log = new LogClient(host, world.wires.from(host), Target.servers(url), world.random.split());
        host.execute(log::start);
    }

    void close() {
        log.stop(() -> new ClosedException("closed"));
        host.kill();
    }

    private <T> CompletableFuture<T> call(Consumer<Request<T>> start) {
        Request<T> request = new Request<>(host.nanos() + timeout, log::onInterrupt);
        // As in production, a call never enters the client from within one of its callbacks.
        host.execute(() -> {
            if (log.admit(request)) {
                start.accept(request);
                log.flush();
            }
        });
        return request.call();
    }

    CompletableFuture<NodeStatus> status() {
        return call(log::status);
    }

    CompletableFuture<NodeStatus> remove(Machine machine) {
        return call(request -> log.removeNode(request, machine.address.toString()));
    }

    CompletableFuture<Entry> entry(long address) {
        return call(request -> log.read(request, address));
    }

    CompletableFuture<StreamBounds> bounds(String stream) {
        return call(request -> log.bounds(request, stream));
    }

    CompletableFuture<List<String>> list(String prefix, String after, int limit) {
        return call(request -> log.list(request, prefix, after, limit));
    }

    CompletableFuture<Stretch> follow(String subject, long after, byte[] cue) {
        return call(request -> log.follow(request, subject, after, cue));
    }

    CompletableFuture<OptionalLong> outcome(String token) {
        return call(request -> log.outcome(request, token));
    }

    CompletableFuture<StreamPage> page(StreamRange range) {
        return this.<StreamPage>call(request -> log.read(request, range)).thenApply(page -> {
            page.entries().forEach(entry -> world.history.commitTimes.put(entry.address(), entry.commitMillis()));
            seen = Math.max(seen, page.through());
            return page;
        });
    }

    static long valueOf(byte[] payload) {
        return ByteBuffer.wrap(payload).getLong();
    }

    /** An append that no history records. */
    CompletableFuture<Outcome> appendUnseen(String stream, byte[] payload) {
        Proposal proposal = Proposal.unconditional(List.of(Write.whole(Part.data(stream, payload))));
        return call(request -> log.append(request, proposal, Map.of()));
    }

    CompletableFuture<Operation> append(String... streams) {
        return record(op -> propose(op, List.of(streams), 0, 0));
    }

    /** Reads the latest of a stream above an address, in pages of this many. */
    CompletableFuture<Operation> read(String stream, long after, boolean backward, int pageEntries) {
        return record(op -> readInto(
                op, new StreamRange(stream, after, StreamRange.LATEST, backward, pageEntries), -1, new ArrayList<>()));
    }

    CompletableFuture<Operation> read(String stream) {
        return read(stream, 0, false, Limits.PAGE_ENTRIES);
    }

    /** Reads a stream as it was at an address. */
    CompletableFuture<Operation> readAt(String stream, long after, long through) {
        return record(op -> readInto(op, StreamRange.forward(stream, after, through), through, new ArrayList<>()));
    }

    /** Reads streams at one snapshot and, if they are unchanged, appends to others. A turn keeps rivals off meanwhile. */
    CompletableFuture<Operation> transact(List<String> reads, long after, List<String> appends, boolean withTurn) {
        return record(op -> {
            CompletableFuture<Turn> begun = withTurn
                    ? call(request -> log.takeTurn(request, keysOf(reads), 200 * Timeline.MILLISECOND))
                    : this.<Long>call(log::snapshot).thenApply(mark -> new Turn(0, mark));
            return begun.thenCompose(turn -> {
                CompletableFuture<?>[] pages = reads.stream()
                        .map(stream -> readInto(
                                op, StreamRange.forward(stream, after, turn.snapshot()), -1, new ArrayList<>()))
                        .toArray(CompletableFuture<?>[]::new);
                return CompletableFuture.allOf(pages).thenCompose(read -> {
                    if (appends.isEmpty()) {
                        op.address = turn.snapshot();
                        return CompletableFuture.completedFuture(Operation.Fate.DONE);
                    }
                    return propose(op, appends, turn.snapshot(), turn.id());
                });
            });
        });
    }

    CompletableFuture<Outcome> trim(String stream, long through) {
        world.history.trims.merge(stream, through, Math::max);
        Proposal proposal = Proposal.unconditional(List.of(Write.whole(Part.trim(stream, through))));
        CompletableFuture<Outcome> trim = call(request -> log.append(request, proposal, Map.of()));
        world.history.trimCalls.add(trim);
        return trim;
    }

    private static List<KeyHash> keysOf(List<String> streams) {
        return streams.stream().map(KeyHash::whole).toList();
    }

    private CompletableFuture<Operation.Fate> propose(Operation op, List<String> streams, long snapshot, long turn) {
        op.appends = streams;
        byte[] payload =
                ByteBuffer.allocate(Long.BYTES + paddingBytes).putLong(op.value).array();
        List<Write> writes = streams.stream()
                .map(stream -> Write.whole(Part.data(stream, payload)))
                .toList();
        Map<String, Long> read = new TreeMap<>();
        op.reads.forEach(earlier -> read.put(earlier.stream(), snapshot));
        Proposal proposal = new Proposal(writes, snapshot, keysOf(List.copyOf(read.keySet())), turn);
        return this.<Outcome>call(request -> log.append(request, proposal, read))
                .thenApply(outcome -> {
                    if (outcome instanceof Outcome.Committed committed) {
                        op.address = committed.address();
                        op.previous = committed.previous();
                        seen = Math.max(seen, op.address);
                        return Operation.Fate.DONE;
                    }
                    return Operation.Fate.FAILED;
                });
    }

    private CompletableFuture<Operation.Fate> readInto(
            Operation op, StreamRange range, long through, List<Long> values) {
        return readPages(range, values).thenApply(done -> {
            if (range.backward()) {
                Collections.reverse(values);
            }
            op.reads.add(new Operation.Read(range.stream(), range.after(), through, values));
            return Operation.Fate.DONE;
        });
    }

    private CompletableFuture<Boolean> readPages(StreamRange range, List<Long> values) {
        return page(range).thenCompose(page -> {
            page.entries().forEach(entry -> values.add(valueOf(entry.payload())));
            if (!page.more()) {
                return CompletableFuture.completedFuture(true);
            }
            long last = page.completeThrough();
            return readPages(
                    range.backward()
                            ? range.endingAt(last - 1)
                            : new StreamRange(range.stream(), last, page.through(), false, range.maxEntries()),
                    values);
        });
    }

    private CompletableFuture<Operation> record(Function<Operation, CompletableFuture<Operation.Fate>> body) {
        Operation op = world.history.begin(host.place);
        return body.apply(op).handle((fate, thrown) -> {
            op.failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
            world.history.end(
                    op,
                    thrown == null
                            ? fate
                            : op.failure instanceof OutcomeUnknownException
                                    ? Operation.Fate.UNKNOWN
                                    : Operation.Fate.FAILED);
            if (world.tracing) {
                world.note(op + (op.failure == null ? "" : " " + op.failure));
            }
            return op;
        });
    }
}
