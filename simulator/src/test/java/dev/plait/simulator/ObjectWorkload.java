package dev.plait.simulator;

import dev.plait.runtime.ClosedException;
import dev.plait.runtime.OutcomeUnknownException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Statistics;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.TrimmedException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Applications that call objects and a sorted map, with local and remote views, in transactions and in the past. */
final class ObjectWorkload {

    private static final int MAP_KEYS = 96;

    /** Keys that are a multiple of this are read and rewritten. Each of the others is written once, blindly. */
    private static final int LIST_SPACING = 16;

    private final World world;
    private final SplittableRandom random;
    private final List<Step> steps = new ArrayList<>();
    private final List<Scratch> scratches = new ArrayList<>();
    private final List<Integer> unwritten = new ArrayList<>();
    private final List<Past> pasts = new ArrayList<>();
    private long ticks;
    private int running;
    private boolean stopped;

    /** An address that was the mark between two ticks. */
    private record Past(long address, long began, long ended) {}

    ObjectWorkload(World world) {
        this.world = world;
        this.random = world.random.split();
        IntStream.range(0, MAP_KEYS).filter(key -> key % LIST_SPACING != 0).forEach(unwritten::add);
    }

    void start() {
        for (int count = random.nextInt(2, 4); running < count; running++) {
            Application application = new Application(world, random.nextBoolean());
            Scratch scratch = new Scratch(world, application, running);
            scratches.add(scratch);
            application.actor.execute(() -> work(application, scratch));
        }
    }

    private void work(Application application, Scratch scratch) {
        while (!stopped) {
            try {
                application.open();
                step(application, scratch);
            } catch (ClosedException e) {
                throw e;
            } catch (PlaitException e) {
                requireExcusable(e);
            }
            application.actor.sleep(random.nextLong(120 * Timeline.MILLISECOND));
        }
        running--;
    }

    private void step(Application application, Scratch scratch) {
        int dice = random.nextInt(100);
        if (dice < 20) {
            record(step -> application.appendToBook(step, book(), bookKey(), random.nextBoolean()));
        } else if (dice < 35) {
            record(step -> readOne(application, step));
        } else if (dice < 55) {
            record(step -> insert(application, step));
        } else if (dice < 85) {
            transact(application);
        } else if (dice < 94) {
            readPast(application);
        } else {
            scratch.step(random);
        }
    }

    private void record(Consumer<Step> body) {
        Step step = begin(ticks++);
        finish(() -> step, () -> body.accept(step));
    }

    private Step begin(long began) {
        Step step = new Step(steps.size() + 1, began);
        steps.add(step);
        return step;
    }

    private void finish(Supplier<Step> last, Runnable call) {
        try {
            call.run();
        } catch (OutcomeUnknownException e) {
            last.get().fate = Operation.Fate.UNKNOWN;
            throw e;
        }
        Step step = last.get();
        step.fate = Operation.Fate.DONE;
        step.ended = ticks++;
        if (!step.appends.isEmpty()) {
            world.count(Feat.COMMIT);
        }
        if (world.tracing) {
            world.note(step.toString());
        }
    }

    private void transact(Application application) {
        long began = ticks++;
        Step[] attempt = new Step[1];
        finish(
                () -> attempt[0],
                () -> application.plait.transact(() -> {
                    Step step = begin(began);
                    attempt[0] = step;
                    for (int i = random.nextInt(1, 5); i > 0; i--) {
                        switch (random.nextInt(7)) {
                            case 0, 1 -> application.appendToBook(step, book(), bookKey(), random.nextBoolean());
                            case 2 -> application.appendToMap(step, listKey());
                            case 3 -> insert(application, step);
                            case 4 -> scan(application, step);
                            default -> readOne(application, step);
                        }
                    }
                }));
    }

    private void readPast(Application application) {
        long began = ticks++;
        pasts.add(new Past(application.plait.address(), began, ticks++));
        Past past = pasts.get(random.nextInt(pasts.size()));
        Step step = begin(past.began);
        step.ended = past.ended;
        try {
            application.plait.snapshotAt(past.address, () -> {
                readOne(application, step);
                scan(application, step);
                return true;
            });
        } catch (TrimmedException e) {
            world.count(Feat.TOO_OLD);
        }
    }

    private void readOne(Application application, Step step) {
        if (random.nextBoolean()) {
            application.readBook(step, book(), bookKey());
        } else {
            application.readMap(step, random.nextBoolean() ? listKey() : random.nextInt(MAP_KEYS));
        }
    }

    private void insert(Application application, Step step) {
        if (!unwritten.isEmpty()) {
            application.write(step, unwritten.remove(random.nextInt(unwritten.size())), List.of(step.number));
        }
    }

    private void scan(Application application, Step step) {
        int from = random.nextInt(MAP_KEYS);
        application.scan(step, from, Math.min(MAP_KEYS, from + random.nextInt(1, 30)));
    }

    private int book() {
        return random.nextInt(Application.BOOKS);
    }

    private int bookKey() {
        return random.nextInt(Application.KEYS_PER_BOOK);
    }

    private int listKey() {
        return random.nextInt(MAP_KEYS / LIST_SPACING) * LIST_SPACING;
    }

    /** Failover is hidden from callers. A history window of a moment can cost a write its result, but no more. */
    private void requireExcusable(PlaitException failure) {
        String message = failure.getMessage();
        boolean excusable = (failure instanceof OutcomeUnknownException
                        && (message.contains("trimmed") || message.contains("too old")))
                || (failure instanceof StoreFullException && world.faults.containsKey(Fault.FULL_DISK))
                || message.contains("the machine has crashed");
        if (!excusable) {
            throw new Violation("A caller saw an error: " + failure, failure);
        }
    }

    /** New clients, one with local views and one with remote ones, must find a state that explains the history. */
    void finish() {
        stopped = true;
        world.require(() -> running == 0, 130 * Timeline.SECOND, "the applications' calls");
        readEverything(false);
        Step remote = readEverything(true);
        CycleChecker.check(steps, remote.reads);
        for (Statistics statistics : world.statistics) {
            if (!statistics.alarms().isEmpty()) {
                throw new Violation("An alarm was raised: " + statistics.alarms());
            } else if (statistics.evictions() > 0) {
                world.count(Feat.EVICTION);
            }
        }
    }

    private Step readEverything(boolean remote) {
        Application auditor = new Application(world, remote);
        CompletableFuture<Step> done = new CompletableFuture<>();
        auditor.actor.execute(() -> {
            auditor.open();
            Step[] last = new Step[1];
            long began = ticks++;
            // A transaction, since that runs again if a trim overtakes it.
            finish(
                    () -> last[0],
                    () -> auditor.plait.transact(() -> {
                        last[0] = begin(began);
                        for (int i = 0; i < Application.BOOKS * Application.KEYS_PER_BOOK; i++) {
                            auditor.readBook(last[0], i / Application.KEYS_PER_BOOK, i % Application.KEYS_PER_BOOK);
                        }
                        auditor.scan(last[0], 0, MAP_KEYS);
                        scratches.forEach(scratch -> scratch.audit(auditor));
                    }));
            if (!remote && auditor.plait.log().streams("object:map", "", 3).size() > 2) {
                world.count(Feat.SPLIT);
            }
            done.complete(last[0]);
        });
        return world.await(done);
    }
}
