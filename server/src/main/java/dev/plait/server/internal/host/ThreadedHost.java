package dev.plait.server.internal.host;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.local.LocalLink;
import dev.plait.protocol.internal.local.Standpoint;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.remote.HostedClasses;
import dev.plait.runtime.internal.remote.ViewHost;
import dev.plait.runtime.internal.view.Background;
import dev.plait.runtime.internal.view.ViewSettings;
import dev.plait.server.internal.node.Node;
import dev.plait.server.internal.node.ObjectHost;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Gives a node's {@link ViewHost} and {@link Upkeep} their threads, and a client of the node's own. All of that starts only
 * with the first remote call, or a second after the node first serves, so that it costs a short program nothing.
 */
@Slf4j
@RequiredArgsConstructor
public final class ThreadedHost implements ObjectHost {
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final long HANG_NANOS = 10 * SECOND;
    private static final long LEAST_REST_NANOS = SECOND / 10;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** Calls are refused while this much of them is unanswered. */
    private static final long MAX_CALL_BYTES = 64L << 20;

    private static final int BOOKKEEPING_BYTES = 512;
    private static final long EXPIRY_VIEW_BYTES = 16 << 20;

    private final ThreadedLoop loop;
    private final Node node;
    private final HostSettings settings;
    private final Growth growth = new Growth();
    private final AtomicBoolean tidying = new AtomicBoolean();
    private volatile @Nullable Parts parts;
    private volatile @Nullable Backlog backlog;
    private volatile boolean closed;

    // The loop's alone.
    private long callBytes;

    private record Parts(
            ThreadedLogClient client,
            ViewHost views,
            Lanes lanes,
            Background checkpoints,
            Thread upkeep,
            Expiry expiry) {}

    @Override
    public void invoke(Invoke request, Standpoint at, Consumer<Reply> reply) {
        Parts running = start();
        if (running == null || callBytes >= MAX_CALL_BYTES) {
            reply.accept(new Refused(
                    request.id(),
                    Refusal.UNAVAILABLE,
                    "the node is stopping, or has 64 MiB of remote calls to answer"));
            return;
        }
        Reply atOnce = running.views.answerAtOnce(request, at);
        if (atOnce != null) {
            reply.accept(atOnce);
        } else {
            inLane(running, request, at, reply);
        }
        tidySoon(running);
    }

    private void inLane(Parts running, Invoke request, Standpoint at, Consumer<Reply> reply) {
        long bytes = (long) request.call().length + BOOKKEEPING_BYTES;
        callBytes += bytes;
        AtomicBoolean answered = new AtomicBoolean();
        Consumer<Reply> once = answer -> {
            if (!answered.getAndSet(true)) {
                loop.execute(() -> {
                    callBytes -= bytes;
                    reply.accept(answer);
                });
            }
        };
        running.lanes.submit(request.stream(), new Lanes.Work() {
            @Override
            public void run() {
                once.accept(running.views.answer(request, at.address(), at.tail()));
            }

            @Override
            public void refuse(String reason, boolean toBlame) {
                once.accept(new Refused(request.id(), toBlame ? Refusal.INVALID : Refusal.UNAVAILABLE, reason));
            }
        });
    }

    /** Goes on once a second, for as long as the views move. */
    private void tidySoon(Parts running) {
        if (!tidying.get() && !tidying.getAndSet(true)) {
            loop.schedule(
                    SECOND,
                    () -> running.checkpoints.execute(() -> {
                        tidying.set(false);
                        if (running.views.tidy()) {
                            tidySoon(running);
                        }
                    }));
        }
    }

    @Override
    public void onStored(List<Entry> entries) {
        if (growth.onStored(entries)) {
            wakeUpkeep();
        }
    }

    @Override
    public void onDuty(long shards) {
        growth.onDuty(shards);
        loop.schedule(SECOND, () -> {
            var unused = start();
            wakeUpkeep();
        });
    }

    private void wakeUpkeep() {
        Parts running = parts;
        if (running != null) {
            LockSupport.unpark(running.upkeep);
        }
    }

    private synchronized @Nullable Parts start() {
        if (parts == null && !closed) {
            Network own = (endpoint, listener) -> LocalLink.connect(loop, listener, node::acceptOwn);
            ThreadedLogClient client = LogClients.inProcess(loop, own, node.hints(), TIMEOUT);
            Background checkpoints = new Background();
            ViewSettings views = new ViewSettings(
                            Clock.systemUTC(),
                            settings.viewMemoryBytes(),
                            ViewSettings.CHECKPOINT_BYTES,
                            checkpoints,
                            growth::isOwn,
                            node.slices())
                    .keepingHistoryFor(settings.historyWindow());
            Thread upkeep = new Thread(() -> keepUp(requireNonNull(parts)), "plait-objects");
            upkeep.setDaemon(true);
            HostedClasses classes = settings.classes().apply(client);
            parts = new Parts(
                    client,
                    new ViewHost(client, classes, views),
                    new Lanes(loop, HANG_NANOS),
                    checkpoints,
                    upkeep,
                    new Expiry(
                            client,
                            growth,
                            new ViewSettings(
                                    Clock.systemUTC(),
                                    EXPIRY_VIEW_BYTES,
                                    ViewSettings.CHECKPOINT_BYTES,
                                    checkpoints,
                                    stream -> false,
                                    node.slices())));
            upkeep.start();
            if (classes.takesDeployments()) {
                watchDeployments(parts, classes, 0);
            }
        }
        return closed ? null : parts;
    }

    /** Asks once a second, since a node sees only the entries that it stores. It also looks for checkpoints that hang. */
    private void watchDeployments(Parts running, HostedClasses classes, long seen) {
        loop.schedule(
                SECOND,
                () -> running.lanes.submit("deployments", new Lanes.Work() {
                    @Override
                    public void run() {
                        running.checkpoints.makeUpForHeld(HANG_NANOS);
                        long version = seen;
                        try {
                            version = classes.refresh();
                            if (version != seen) {
                                onDeployed(running);
                            }
                        } catch (RuntimeException | Error e) {
                            log.debug("The deployments cannot be read just now", e);
                            version = seen;
                        }
                        if (!closed) {
                            watchDeployments(running, classes, version);
                        }
                    }

                    @Override
                    public void refuse(String reason, boolean toBlame) {
                        // It runs no method of an object, and its lane holds nothing else.
                    }
                }));
    }

    /** A method that never returns does not hold up the version that mends it. */
    private void onDeployed(Parts running) {
        for (ObjectName name : running.views.dropReplaced()) {
            running.lanes.detach(name.stream());
            running.lanes.detach(name.lifeStream());
        }
        growth.onDeployed();
        wakeUpkeep();
    }

    private void keepUp(Parts running) {
        Upkeep upkeep = new Upkeep(
                running.client,
                growth,
                (name, idle) -> inLane(running, name, idle),
                Clock.systemUTC(),
                settings.historyWindow(),
                ViewSettings.CHECKPOINT_BYTES);

        backlog = upkeep.backlog();
        while (!closed) {
            long rest = SECOND;
            try {
                running.expiry.startIfDue();
                rest = upkeep.pass();
            } catch (PlaitException e) {
                log.debug("Upkeep waits for the log", e);
            } catch (RuntimeException | OutOfMemoryError e) {
                log.error("Upkeep failed, and will try again", e);
            }

            // Growth wakes it, but does not shorten the least rest.
            for (long end = System.nanoTime() + LEAST_REST_NANOS; !closed && end - System.nanoTime() > 0; ) {
                LockSupport.parkNanos(end - System.nanoTime());
            }
            if (!closed && !growth.hasNews()) {
                LockSupport.parkNanos(rest - LEAST_REST_NANOS);
            }
        }
    }

    /**
     * In a lane of its own, since it runs the application's code, and calls need not wait for it. Work that takes over a
     * second goes on by itself, so that an object that hangs does not stop the upkeep of the others.
     */
    private void inLane(Parts running, ObjectName name, boolean idle) {
        if (running.lanes.isBusy(name.lifeStream())) {
            throw new UnavailableException("The upkeep of '" + name + "' is still under way.");
        }
        tidySoon(running);
        Call<Boolean> done =
                new Call<>(call -> call.completeExceptionally(new InterruptedCallException("The node is stopping.")));
        running.lanes.submit(name.lifeStream(), new Lanes.Work() {
            @Override
            public void run() {
                try {
                    running.views.keepUp(name, idle);
                    done.complete(true);
                } catch (RuntimeException | Error e) {
                    done.completeExceptionally(e instanceof PlaitException ? e : new PlaitException(e.toString(), e));
                }
            }

            @Override
            public void refuse(String reason, boolean toBlame) {
                done.completeExceptionally(new PlaitException(reason));
            }
        });
        if (Waits.await(done, SECOND)) {
            var unused = done.await();
        } else {
            var unused = done.exceptionally(failure -> {
                log.warn("'{}' keeps its history for now: {}", name, failure.getMessage());
                return false;
            });
        }
    }

    /** See {@link Backlog}. */
    public Map<String, Long> uncheckpointedBytes() {
        Backlog known = backlog;
        return known == null ? Map.of() : known.largest();
    }

    /** To be called once the node has stopped, while its loop still runs. */
    public void close() {
        Parts running;
        synchronized (this) {
            closed = true;
            running = parts;
        }
        if (running != null) {
            running.client.close();
            running.upkeep.interrupt();
            Waits.join(running.upkeep, SECOND);
            running.expiry.close(SECOND);
            running.lanes.close(SECOND);
            running.checkpoints.close(SECOND);
        }
    }
}
