package dev.plait.simulator;

import dev.plait.runtime.ClosedException;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/**
 * A thread for code that blocks. It runs only while the world's own thread waits for it, and only until it blocks again,
 * so the seed still decides everything.
 */
final class Actor implements Executor {
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "actor");
        thread.setDaemon(true);
        return thread;
    });
    private static final ThreadLocal<Actor> CURRENT = new ThreadLocal<>();

    private final Host host;

    private final ArrayDeque<Runnable> jobs = new ArrayDeque<>();
    private volatile boolean hasTurn;
    private volatile Thread thread;
    private volatile Thread worldThread;
    private boolean started;
    private boolean idle = true;
    private boolean ended;
    private Throwable failure;

    Actor(World world, Host host) {
        this.host = host;
        world.actors.add(this);
    }

    static Actor current() {
        return CURRENT.get();
    }

    @Override
    public void execute(Runnable job) {
        jobs.add(job);
        if (idle) {
            idle = false;
            host.execute(this::resume);
        }
    }

    /** Lets the world go on until the future is done. Once the actor has been ended, it throws instead. */
    void await(CompletableFuture<?> future) {
        if (!ended) {
            var unused = future.whenComplete((result, thrown) -> host.execute(this::resume));
            yieldTurn();
        }
        if (ended) {
            throw new ClosedException("The simulation is over.");
        }
    }

    void sleep(long nanos) {
        CompletableFuture<Boolean> woken = new CompletableFuture<>();
        host.schedule(nanos, () -> woken.complete(true));
        await(woken);
    }

    /** Unwinds what it is doing, and frees its thread. */
    void end() {
        if (!ended) {
            ended = true;
            if (started) {
                giveTurn();
            }
        }
    }

    private void resume() {
        if (!ended) {
            giveTurn();
            if (failure != null) {
                throw failure instanceof Violation violation
                        ? violation
                        : new Violation("Blocking code failed", failure);
            }
        }
    }

    private void giveTurn() {
        worldThread = Thread.currentThread();
        hasTurn = true;
        if (started) {
            LockSupport.unpark(thread);
        } else {
            started = true;
            THREADS.execute(this::live);
        }
        while (hasTurn) {
            LockSupport.park();
        }
    }

    private void yieldTurn() {
        hasTurn = false;
        LockSupport.unpark(worldThread);
        while (!hasTurn) {
            LockSupport.park();
        }
    }

    private void live() {
        thread = Thread.currentThread();
        CURRENT.set(this);
        while (!ended) {
            Runnable job = failure == null ? jobs.poll() : null;
            if (job == null) {
                idle = true;
                yieldTurn();
                continue;
            }
            try {
                job.run();
            } catch (RuntimeException | Error e) {
                failure = e;
            }
        }
        CURRENT.remove();
        hasTurn = false;
        LockSupport.unpark(worldThread);
    }
}
