package dev.plait.server.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.disk.Disk;
import dev.plait.logunit.internal.store.DataDirectory;
import dev.plait.logunit.internal.store.StoreException;
import dev.plait.logunit.internal.store.StoreOptions;
import dev.plait.logunit.internal.store.StoreThreads;
import dev.plait.protocol.internal.local.LocalLink;
import dev.plait.protocol.internal.thread.PlainLoop;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.protocol.internal.thread.Waits;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import dev.plait.sequencer.internal.Sequencer;
import dev.plait.server.internal.host.HostSettings;
import dev.plait.server.internal.host.ThreadedHost;
import dev.plait.server.internal.node.Node;
import dev.plait.server.internal.node.Observer;
import dev.plait.server.internal.node.Vitals;
import dev.plait.server.internal.recover.NewStore;
import dev.plait.server.internal.recover.StoreRunner;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** A node with its threads and its disk, from recovery to close. */
@Slf4j
public final class RunningNode implements AutoCloseable {
    public static final long START_NANOS = TimeUnit.MINUTES.toNanos(5);

    private final ThreadedLoop loop;
    private final List<PlainLoop> diskThreads = new ArrayList<>();
    /** True once it has served, false if it ended first. */
    private final CompletableFuture<Boolean> ready = new CompletableFuture<>();

    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    private final AtomicBoolean closing = new AtomicBoolean();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
    private volatile @Nullable StoreException failure;
    private volatile boolean removed;
    private volatile @Nullable Disk disk;
    private volatile @Nullable Node node;
    private volatile @Nullable ThreadedHost host;
    private volatile @Nullable MirrorRunner mirror;
    private volatile Runnable beforeRelease = () -> {};

    private RunningNode(ThreadedLoop loop) {
        this.loop = loop;
    }

    /** Takes over the loop, and returns once a node that stands alone serves. A failure leaves nothing running. */
    public static RunningNode start(ThreadedLoop loop, Supplier<Disk> openDisk, boolean sync, HostSettings objects) {
        RunningNode running =
                launch(loop, openDisk, StoreOptions.builder().sync(sync).build(), objects, null, false);
        try {
            if (!Waits.await(running.ready, START_NANOS)) {
                throw new StorageException(
                        "The store did not start within 5 minutes. Check whether its disk has stalled.");
            }
            running.throwFailure();
            return running;
        } catch (RuntimeException e) {
            running.close();
            throw e;
        }
    }

    /** Takes over the loop, and returns once the directory is recovered. A failure leaves nothing running. */
    public static RunningNode launch(
            ThreadedLoop loop,
            Supplier<Disk> openDisk,
            StoreOptions options,
            HostSettings objects,
            Node.@Nullable Cluster cluster,
            boolean asMirror) {
        RunningNode running = new RunningNode(loop);
        try {
            running.recover(openDisk.get(), options, objects, cluster, asMirror);
            return running;
        } catch (StoreException e) {
            running.close();
            throw toPublic(e);
        } catch (RuntimeException | Error e) {
            running.close();
            throw e;
        }
    }

    private void recover(
            Disk opened, StoreOptions options, HostSettings objects, Node.@Nullable Cluster cluster, boolean asMirror) {
        disk = opened;
        DataDirectory directory = DataDirectory.open(opened, new SecureRandom());
        if (!asMirror && directory.layoutCell().read() == null) {
            NewStore.refuseUnfinished(opened);
        }
        StoreThreads threads =
                new StoreThreads(diskThread("plait-journal"), diskThread("plait-reader"), diskThread("plait-upkeep"));

        Node made = new Node(directory, options, Sequencer.DEFAULT_CONFLICT_KEYS, loop, threads, cluster, new Events());
        node = made;
        host = new ThreadedHost(loop, made, objects);
        made.attach(host);
        mirror = asMirror ? new MirrorRunner(this, loop, opened.location(), directory, made.asMirror()) : null;
        Consumer<Throwable> onCrash = crash -> made.fail(new StoreException(
                "The node stopped after an internal error (" + crash + "). No acknowledged write is lost; restart it.",
                crash));
        loop.onCrash(onCrash);
        diskThreads.forEach(thread -> thread.onCrash(crash -> loop.execute(() -> onCrash.accept(crash))));
        loop.execute(made::start);
    }

    private Executor diskThread(String name) {
        PlainLoop thread = new PlainLoop(name);
        diskThreads.add(thread);
        return thread;
    }

    public Node node() {
        return requireNonNull(node);
    }

    /** For a node that was launched as a mirror. Closing it closes the node. */
    public StoreRunner mirror() {
        return requireNonNull(mirror);
    }

    @Nullable
    StoreException failure() {
        return failure;
    }

    /** Completes with true once the node has served, or with false if it ends first. */
    public CompletableFuture<Boolean> ready() {
        return ready;
    }

    public boolean wasRemoved() {
        return removed;
    }

    /** Why it does not serve, as far as it can say within a second. */
    public String problem() {
        CompletableFuture<String> answer = new CompletableFuture<>();
        String stalled = "its disk may have stalled";
        loop.execute(() -> answer.complete(Objects.requireNonNullElse(node().problem(), stalled)));
        Waits.await(answer, TimeUnit.SECONDS.toNanos(1));
        return answer.getNow(stalled);
    }

    /** Throws {@link UnavailableException} if the node's thread does not answer within 5 s. */
    public Vitals vitals() {
        CompletableFuture<Vitals> answer = new CompletableFuture<>();
        loop.execute(() -> answer.complete(node().vitals()));
        if (!Waits.await(answer, TimeUnit.SECONDS.toNanos(5))) {
            throw new UnavailableException("The node's thread has not answered for 5 s.");
        }
        return answer.join();
    }

    public void observe(Observer observer) {
        loop.execute(() -> node().observe(observer));
    }

    public Map<String, Long> uncheckpointedBytes() {
        return requireNonNull(host).uncheckpointedBytes();
    }

    /** A client within this process, which has all rights. */
    public ThreadedLogClient connect(Duration timeout) {
        return LogClients.inProcess(
                loop,
                (endpoint, listener) -> LocalLink.connect(loop, listener, node()::acceptOwn),
                node().hints(),
                timeout);
    }

    /** Waits until the node is closed or removed, or throws {@link StorageException} as soon as it fails. */
    public void awaitEnd() throws InterruptedException {
        try {
            ended.get();
        } catch (ExecutionException e) {
            throw new IllegalStateException(e);
        }
        throwFailure();
    }

    public void throwFailure() {
        StoreException failed = failure;
        if (failed != null) {
            throw toPublic(failed);
        }
    }

    /** Sets what {@link #close} runs once the node has stopped, while it still has the directory to itself. */
    public void beforeRelease(Runnable step) {
        beforeRelease = step;
    }

    @Override
    public void close() {
        if (!closing.compareAndSet(false, true)) {
            Waits.await(closed, 3 * ThreadedLoop.JOIN_NANOS);
            return;
        }
        try {
            Node running = node;
            if (running != null) {
                CompletableFuture<Boolean> stopped = new CompletableFuture<>();
                loop.execute(() -> running.handOver(() -> running.close(() -> stopped.complete(true))));
                if (!Waits.await(stopped, ThreadedLoop.JOIN_NANOS)) {
                    log.warn("The disk did not finish within 10 s. The next start recovers as after a crash.");
                }
            }
            ThreadedHost objects = host;
            if (objects != null) {
                objects.close();
            }
            loop.close();
            diskThreads.forEach(PlainLoop::close);
            beforeRelease.run();
            Disk opened = disk;
            if (opened != null) {
                opened.close();
            }
        } finally {
            closed.complete(true);
            end();
        }
    }

    private void end() {
        ready.complete(false);
        ended.complete(true);
    }

    private static StorageException toPublic(StoreException failure) {
        return new StorageException(String.valueOf(failure.getMessage()), failure);
    }

    private final class Events implements Node.Listener {
        @Override
        public void onReady() {
            ready.complete(true);
        }

        @Override
        public void onFailure(StoreException cause) {
            failure = cause;
            end();
        }

        @Override
        public void onRemoved() {
            log.info("This node has been removed from its cluster. Its data directory is no longer needed.");
            removed = true;
            end();
        }
    }
}
