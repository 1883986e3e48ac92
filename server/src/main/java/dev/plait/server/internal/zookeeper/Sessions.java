package dev.plait.server.internal.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.plait.protocol.internal.seam.Endpoint;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;

/**
 * Runs blocking work against an ensemble, again and again until it succeeds or its time is up. Thread-safe.
 *
 * <p>A ZooKeeper client that has lost its server sleeps for up to two seconds before it reconnects, and notices a frozen
 * one only after most of its session timeout. Writes wait meanwhile. Nothing here needs a session to last, so one that
 * falters is thrown away and a new one dialled at once.
 */
final class Sessions implements AutoCloseable {
    private static final long CALL_NANOS = TimeUnit.SECONDS.toNanos(4);
    private static final long MIN_PATIENCE_NANOS = MILLISECONDS.toNanos(600);

    interface Servers {
        /** Client addresses, the best first. */
        List<Endpoint> list();

        /** Whether the server behind a new session is one of ours. */
        boolean accepts(CuratorFramework curator) throws Exception;

        /** The operator's message, given what is wrong with each server. */
        String explain(String trouble);

        default Transport transport() {
            return Transport.PLAIN;
        }
    }

    interface Work<T> {
        T run(CuratorFramework curator) throws Exception;
    }

    private final Servers servers;
    private final ExecutorService threads = Executors.newCachedThreadPool(Daemons.named("plait-zookeeper-call"));
    private final ReentrantLock dialling = new ReentrantLock();
    private volatile @Nullable Session current;
    private volatile String lastTrouble = "no server has answered";
    /** Doubles with each attempt that runs out of it, so that a slow ensemble is still usable. */
    private volatile long patienceNanos = MIN_PATIENCE_NANOS;

    Sessions(Servers servers) {
        this.servers = servers;
    }

    static long deadline() {
        return System.nanoTime() + CALL_NANOS;
    }

    /** An attempt that was given up may still take effect, even after this returns. */
    <T> T call(long deadline, Work<T> work) throws Unreachable, InterruptedException {
        while (deadline - System.nanoTime() > 0) {
            Session session = session(deadline);
            CompletableFuture<T> result = new CompletableFuture<>();
            Future<?> attempt = threads.submit(() -> attempt(session, work, result));
            long patience = patienceNanos;
            try {
                T value = await(result, session, Math.min(patience, deadline - System.nanoTime()));
                patienceNanos = Math.max(MIN_PATIENCE_NANOS, patience / 2);
                return value;
            } catch (TimeoutException e) {
                patienceNanos = Math.min(2 * patience, CALL_NANOS);
                discard(session, "does not answer");
            } catch (ExecutionException e) {
                Throwable cause = requireNonNull(e.getCause());
                if (!(cause instanceof KeeperException.ConnectionLossException
                        || cause instanceof KeeperException.SessionExpiredException
                        || session.lost().isDone())) {
                    throw new Unreachable("ZooKeeper at " + session.server() + " refused: " + cause.getMessage());
                }
                discard(session, "dropped the connection");
            } finally {
                attempt.cancel(true);
            }
        }
        throw new Unreachable(lastTrouble);
    }

    private static <T> void attempt(Session session, Work<T> work, CompletableFuture<T> result) {
        try {
            result.complete(work.run(session.curator()));
        } catch (Exception e) {
            result.completeExceptionally(e);
        }
    }

    private static <T> T await(CompletableFuture<T> result, Session session, long nanos)
            throws InterruptedException, ExecutionException, TimeoutException {
        CompletableFuture.anyOf(result, session.lost()).get(nanos, NANOSECONDS);
        result.completeExceptionally(new KeeperException.ConnectionLossException());
        return result.get();
    }

    private Session session(long deadline) throws Unreachable, InterruptedException {
        if (!dialling.tryLock(deadline - System.nanoTime(), NANOSECONDS)) {
            throw new Unreachable(lastTrouble);
        }
        try {
            Session session = current;
            if (session == null || session.lost().isDone()) {
                session = new Dialer(threads, servers).dial(deadline);
                current = session;
                var unused = session.lost().thenRunAsync(session::close, threads);
            }
            return session;
        } catch (Unreachable e) {
            lastTrouble = String.valueOf(e.getMessage());
            throw e;
        } finally {
            dialling.unlock();
        }
    }

    private void discard(Session session, String why) {
        lastTrouble = servers.explain(session.server() + " " + why);
        session.lost().complete(true);
    }

    /** Call this once no thread is in {@link #call}. It waits for no server. */
    @Override
    public void close() {
        Session session = current;
        if (session != null) {
            session.lost().complete(true);
        }
        threads.shutdown();
    }
}
