package dev.plait.simulator;

import dev.plait.protocol.internal.seam.Loop;
import java.util.ArrayDeque;

/** One process: a loop with a clock of its own, which can be paused and killed. */
final class Host implements Loop {
    final int place;
    private final World world;
    private final long originNanos;
    private final ArrayDeque<Runnable> backlog = new ArrayDeque<>();
    private final double rate;
    long wallOffsetMillis = 1_800_000_000_000L;
    /** Null where its tasks take no time. */
    Core core;

    private boolean paused;
    private boolean alive = true;

    /** The place is its machine's, and says which partitions affect it. */
    Host(World world, int place, double rate) {
        this.world = world;
        this.place = place;
        this.rate = rate;
        this.originNanos = world.random.nextLong(-1L << 50, 1L << 50);
    }

    @Override
    public void execute(Runnable task) {
        after(0, task);
    }

    @Override
    public void schedule(long delayNanos, Runnable task) {
        after(delayNanos <= 0 ? 0 : (long) (delayNanos / rate) + 2, task);
    }

    /** Runs the task after this much true time. */
    void after(long delay, Runnable task) {
        world.time.after(delay, () -> run(core == null ? task : () -> core.execute(task)));
    }

    /** The same on another of its threads, which has a core of its own. */
    void aside(long delay, Runnable task) {
        world.time.after(delay, () -> run(task));
    }

    private void run(Runnable task) {
        if (paused) {
            backlog.add(task);
        } else if (alive) {
            world.enter(place);
            task.run();
        }
    }

    @Override
    public long nanos() {
        return originNanos + (long) (world.time.now() * rate);
    }

    @Override
    public long wallMillis() {
        return wallOffsetMillis + world.time.now() / Timeline.MILLISECOND;
    }

    boolean isAlive() {
        return alive;
    }

    void pause() {
        paused = alive;
    }

    void resume() {
        paused = false;
        while (!paused && !backlog.isEmpty()) {
            run(backlog.remove());
        }
    }

    void kill() {
        alive = false;
        paused = false;
        backlog.clear();
    }
}
