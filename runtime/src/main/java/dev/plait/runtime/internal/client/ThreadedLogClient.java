package dev.plait.runtime.internal.client;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.local.CommitHints;
import dev.plait.protocol.internal.local.Slices;
import dev.plait.protocol.internal.message.Message.InvokeReply;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TooLargeException;
import dev.plait.runtime.UnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries application threads' calls to a {@link LogClient} on its loop. Calls that arrive together cost the loop one
 * wake-up and leave in one write.
 */
public final class ThreadedLogClient implements LogAccess {
    private static final int SUBMISSIONS_PER_TURN = 1024;

    private record Submission(Request<?> request, Runnable start) {}

    private final LogClient client;
    private final ThreadedLoop loop;
    private final @Nullable CommitHints hints;
    private final @Nullable Slices slices;
    private final long timeoutNanos;
    private final Runnable release;
    private final Queue<Submission> submissions = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean drainScheduled = new AtomicBoolean();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final WriteWindow window = new WriteWindow();

    ThreadedLogClient(
            LogClient client,
            ThreadedLoop loop,
            @Nullable CommitHints hints,
            @Nullable Slices slices,
            Duration timeout,
            Runnable release) {
        this.slices = slices;
        this.client = client;
        this.loop = loop;
        this.hints = hints;
        // Deadlines are compared by subtraction, which must not overflow.
        this.timeoutNanos = Math.min(TimeUnit.NANOSECONDS.convert(timeout), Long.MAX_VALUE / 4);
        this.release = release;
        loop.onCrash(crash -> client.stop(() ->
                new PlaitException("Plait stopped after an internal error (" + crash + "). Connect again.", crash)));
        loop.execute(client::start);
    }

    @Override
    public long deadline() {
        return loop.nanos() + timeoutNanos;
    }

    @Override
    public Call<Outcome> append(Proposal proposal, Map<String, Long> streamsRead, long deadline) {
        Request<Outcome> request = request(deadline);
        String excess = proposal.excess();
        if (excess != null) {
            request.giveUp(new TooLargeException(excess));
            return request.call();
        }
        // The window may be full of writes that wait for this very turn. Turns are few, and each has a waiting thread.
        if (proposal.turn() != 0 && !Thread.currentThread().isInterrupted()) {
            return submit(request, () -> client.append(request, proposal, streamsRead));
        }

        try {
            // This also turns away a thread that is already interrupted, while its write is still certain not to land.
            if (!window.enter(proposal.maxBytes(), request.call(), deadline - loop.nanos())) {
                request.giveUp(
                        new UnavailableException("The write was not sent: 2,048 earlier ones, or 64 MiB, were still"
                                + " unanswered at its deadline. Check the server, or write more slowly."));
                return request.call();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            request.giveUp(LogClient.interrupted());
            return request.call();
        }

        return submit(request, () -> client.append(request, proposal, streamsRead));
    }

    @Override
    public Call<Long> snapshot(long deadline) {
        return call(deadline, client::snapshot);
    }

    @Override
    public Call<Turn> takeTurn(List<KeyHash> keys, long holdNanos, long deadline) {
        // A turn on fewer keys is only a weaker turn, but an oversized frame would cost the connection.
        List<KeyHash> claimed = keys.subList(0, Math.min(keys.size(), Limits.ENTRY_OVERHEAD_BYTES / (2 * Long.BYTES)));
        return call(deadline, request -> client.takeTurn(request, claimed, holdNanos));
    }

    @Override
    public void endTurn(Turn turn) {
        loop.execute(() -> client.endTurn(turn.id()));
    }

    @Override
    public Call<StreamPage> read(StreamRange range, long deadline) {
        return call(deadline, request -> client.read(request, range));
    }

    @Override
    public Call<Entry> read(long address, long deadline) {
        return call(deadline, request -> client.read(request, address));
    }

    @Override
    public Call<StreamBounds> bounds(String stream, long deadline) {
        return call(deadline, request -> client.bounds(request, stream));
    }

    @Override
    public Call<List<String>> list(String prefix, String after, int limit, long deadline) {
        return call(deadline, request -> client.list(request, prefix, after, limit));
    }

    @Override
    public Call<OptionalLong> outcome(String token, long deadline) {
        requireNonNull(token, "token");
        return call(deadline, request -> client.outcome(request, token));
    }

    @Override
    public Call<InvokeReply> invoke(String stream, long at, byte[] call, long deadline) {
        return call(deadline, request -> client.invoke(request, stream, at, call));
    }

    @Override
    public Call<Stretch> follow(String subject, long after, byte[] cue, long deadline) {
        // Thousands may be given up at once, and each takes itself off the client's books.
        Request<Stretch> request =
                new Request<>(deadline, given -> loop.execute(() -> given.giveUp(LogClient.interrupted())));
        return submit(request, () -> client.follow(request, subject, after, cue));
    }

    /** Like {@link #list}, for the streams of which only a trim is left. A cluster may add other trimmed ones. */
    public Call<List<String>> listEmptied(String after, int limit, long deadline) {
        return call(deadline, request -> client.list(request, "", after, limit, true));
    }

    /** Only an embedded store has them. */
    public @Nullable Slices slices() {
        return slices;
    }

    public Call<NodeStatus> status(long deadline) {
        return call(deadline, client::status);
    }

    /** Begins to drain the node with this address or id, and gives the status once the layout says so. */
    public Call<NodeStatus> removeNode(String node, long deadline) {
        return call(deadline, request -> client.removeNode(request, node));
    }

    @Override
    public boolean isCurrent(long streamHash, long address) {
        return hints != null && !closed.get() && hints.isCurrent(streamHash, address);
    }

    /** Gives what is on its way a moment to be answered, so that closing rarely leaves an outcome unknown. */
    @Override
    public void close() {
        if (!closed.compareAndSet(false, true)) {
            // The store's lock must be free by the time that any close returns.
            Waits.await(released, ThreadedLoop.JOIN_NANOS);
            return;
        }
        CompletableFuture<Boolean> answered = new CompletableFuture<>();
        loop.execute(() -> {
            drain(Integer.MAX_VALUE);
            CompletableFuture<?>[] calls =
                    client.answerable().stream().map(Request::call).toArray(CompletableFuture<?>[]::new);
            var unused = CompletableFuture.allOf(calls).handle((result, failure) -> answered.complete(true));
        });
        Waits.await(answered, LogClient.GRACE_NANOS);
        loop.execute(() -> client.stop(ThreadedLogClient::closedFailure));
        try {
            release.run();
        } finally {
            released.complete(true);
        }
    }

    private <T> Request<T> request(long deadline) {
        return new Request<>(deadline, request -> loop.execute(() -> client.onInterrupt(request)));
    }

    private <T> Call<T> call(long deadline, Consumer<Request<T>> start) {
        Request<T> request = request(deadline);
        return submit(request, () -> start.accept(request));
    }

    private <T> Call<T> submit(Request<T> request, Runnable start) {
        Submission submission = new Submission(request, start);
        submissions.add(submission);
        // If this sees no close, the close's own drain sees the submission. Otherwise whoever removes it answers it.
        if (closed.get()) {
            if (submissions.remove(submission)) {
                request.giveUp(closedFailure());
            }
        } else {
            scheduleDrain();
        }
        return request.call();
    }

    private void scheduleDrain() {
        if (!drainScheduled.get() && drainScheduled.compareAndSet(false, true)) {
            loop.execute(() -> {
                drainScheduled.set(false);
                drain(SUBMISSIONS_PER_TURN);
            });
        }
    }

    private void drain(int limit) {
        try {
            Submission next;
            for (int i = 0; i < limit && (next = submissions.poll()) != null; i++) {
                if (client.admit(next.request())) {
                    next.start().run();
                }
            }
            client.flush();
        } finally {
            if (!submissions.isEmpty()) {
                scheduleDrain();
            }
        }
    }

    private static PlaitException closedFailure() {
        return new ClosedException("This Plait client is closed. Connect again, and open its objects anew.");
    }
}
