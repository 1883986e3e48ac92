package dev.plait.server.internal.zookeeper;

import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.LayoutStore;
import dev.plait.protocol.internal.tls.Credentials;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.curator.framework.CuratorFramework;
import org.jspecify.annotations.Nullable;

/** The layout in a {@link Register}. Calls run one after another on a thread of its own, each for at most 4 s. */
public final class ZooKeeperLayoutStore implements LayoutStore, AutoCloseable {
    private static final int MAX_WAITING_CALLS = 64;

    private final Executor loop;
    private final Register register;
    private final Runnable release;
    private final @Nullable Ensemble ensemble;
    private final ExecutorService caller = new ThreadPoolExecutor(
            1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MAX_WAITING_CALLS), Daemons.named("plait-layout"));
    private boolean warm;

    private interface Call {
        /** Returns what to run on the loop. */
        Runnable run(long deadline) throws Unreachable, InterruptedException;
    }

    private ZooKeeperLayoutStore(Executor loop, Register register, Runnable release, @Nullable Ensemble ensemble) {
        this.loop = loop;
        this.register = register;
        this.release = release;
        this.ensemble = ensemble;
    }

    /** In the ensemble that the nodes run themselves; this node's part of it lives in {@code directory}. */
    public static ZooKeeperLayoutStore embedded(
            Executor loop,
            Path directory,
            Endpoint listen,
            Endpoint advertised,
            List<Endpoint> seeds,
            @Nullable Credentials credentials) {
        Transport transport = credentials == null ? Transport.PLAIN : new TlsTransport(credentials);
        Ensemble ensemble =
                new Ensemble(directory, listen, advertised, seeds, bytes -> seating(Layout.decode(bytes)), transport);
        ensemble.start();
        return new ZooKeeperLayoutStore(loop, ensemble.register(), ensemble::close, ensemble);
    }

    public static ZooKeeperLayoutStore external(Executor loop, ConnectString connect) {
        Sessions sessions = new Sessions(new OwnEnsemble(connect.servers()));
        return new ZooKeeperLayoutStore(loop, new Register(sessions, connect.chroot()), sessions::close, null);
    }

    private record OwnEnsemble(List<Endpoint> list) implements Sessions.Servers {
        @Override
        public boolean accepts(CuratorFramework curator) {
            return true;
        }

        @Override
        public String explain(String trouble) {
            return "ZooKeeper cannot be reached (" + trouble + ")";
        }
    }

    private static Seating seating(Layout layout) {
        Predicate<Member> staying = member -> member.standing() == Member.Standing.STAYING;
        return new Seating(
                layout.cluster(),
                layout.seeds().size(),
                addresses(layout, member -> member.standing() != Member.Standing.REMOVED),
                addresses(layout, staying),
                addresses(layout, staying.and(member -> layout.hasSeat(member.id()))));
    }

    private static List<Endpoint> addresses(Layout layout, Predicate<Member> test) {
        return layout.roster().stream().filter(test).map(Member::address).toList();
    }

    @Override
    public void found() {
        if (ensemble != null) {
            ensemble.found();
        }
    }

    @Override
    public void follow(Layout layout) {
        if (ensemble != null) {
            ensemble.follow(seating(layout));
        } else if (!warm) {
            // Loading the client takes most of a second, which a failover cannot spare.
            warm = true;
            read(ignored -> {}, ignored -> {});
        }
    }

    @Override
    public void read(Consumer<@Nullable Layout> onRead, Consumer<String> onUnavailable) {
        submit(onUnavailable, deadline -> {
            byte[] bytes = register.read(deadline);
            Layout layout = bytes == null ? null : Layout.decode(bytes);
            return () -> onRead.accept(layout);
        });
    }

    @Override
    public void compareAndSet(
            @Nullable Layout expected, Layout next, Consumer<Boolean> onDone, Consumer<String> onUnavailable) {
        submit(onUnavailable, deadline -> {
            boolean won = register.compareAndSet(expected == null ? null : expected.encode(), next.encode(), deadline);
            return () -> onDone.accept(won);
        });
    }

    private void submit(Consumer<String> onUnavailable, Call call) {
        long deadline = Sessions.deadline();
        try {
            caller.execute(() -> loop.execute(answer(call, deadline, onUnavailable)));
        } catch (RejectedExecutionException e) {
            loop.execute(() -> onUnavailable.accept("too many calls are waiting for ZooKeeper"));
        }
    }

    private static Runnable answer(Call call, long deadline, Consumer<String> onUnavailable) {
        String problem;
        try {
            return call.run(deadline);
        } catch (Unreachable e) {
            problem = String.valueOf(e.getMessage());
        } catch (InterruptedException e) {
            problem = "the node is stopping";
        } catch (MalformedException e) {
            problem = "what ZooKeeper holds is no layout that this version can read: " + e.getMessage();
        } catch (RuntimeException e) {
            problem = "the call to ZooKeeper failed: " + e;
        }
        String reason = problem;
        return () -> onUnavailable.accept(reason);
    }

    /** Waits, for at most so long, until the embedded ensemble's votes are where the roster wants them. */
    public void awaitSettled(long nanos) {
        if (ensemble != null) {
            ensemble.awaitSettled(nanos);
        }
    }

    @Override
    public void close() {
        caller.shutdownNow();
        try {
            var unused = caller.awaitTermination(5, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        release.run();
    }
}
