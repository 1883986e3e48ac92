package dev.plait.runtime.internal.object;

import dev.plait.runtime.PlaitException;
import java.time.Clock;
import java.time.Instant;
import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The method of a shared object that the current thread is running, as {@code CallContext} shows it. */
public final class Frame {
    private static final ThreadLocal<AtomicReference<@Nullable Frame>> CURRENT =
            ThreadLocal.withInitial(AtomicReference::new);

    private final Operation operation;
    private final boolean replay;
    private final long seed;
    /** Only for an accessor, which reads it on first use: most never do. */
    private @Nullable Clock clock;

    private Instant time;
    private boolean timeRead;
    private @Nullable Random random;

    private Frame(Operation operation, @Nullable Clock clock, Instant time, long seed, boolean replay) {
        this.operation = operation;
        this.clock = clock;
        this.time = time;
        this.seed = seed;
        this.replay = replay;
    }

    static Frame ofAccessor(Operation operation, Clock clock, Instant earliest) {
        return new Frame(operation, clock, earliest, 0, false);
    }

    static Frame ofMutator(Operation operation, Instant time, long seed, boolean replay) {
        return new Frame(operation, null, time, seed, replay);
    }

    public static @Nullable Frame current() {
        return CURRENT.get().getPlain();
    }

    /** Lets another thread see which call this one is in. */
    public static Supplier<@Nullable Frame> watchThisThread() {
        return CURRENT.get()::getOpaque;
    }

    public Operation operation() {
        return operation;
    }

    /** A method that runs on the state holds that state's lock, and may be a replay, so it must stay out of Plait. */
    public static void requireOutside() {
        Frame frame = current();
        if (frame != null) {
            throw new PlaitException(frame.operation + " uses Plait or a shared object while it runs on its own state."
                    + " Move that into a @TransactionalMethod.");
        }
    }

    static Instant later(Instant a, Instant b) {
        return a.isAfter(b) ? a : b;
    }

    @Nullable
    Object run(Object state, @Nullable Object[] arguments) throws Throwable {
        AtomicReference<@Nullable Frame> current = CURRENT.get();
        current.setOpaque(this);
        try {
            Object result = operation.invoke(state, arguments);
            Runaways.check();
            return result;
        } catch (Throwable thrown) {
            Runaways.check();
            throw thrown;
        } finally {
            current.setOpaque(null);
        }
    }

    public Instant now() {
        if (clock != null) {
            time = later(clock.instant(), time);
            clock = null;
        }
        timeRead = true;
        return time;
    }

    public Random random() {
        if (random == null) {
            random = operation.isLogged() ? new SeededRandom(seed) : ThreadLocalRandom.current();
        }
        return random;
    }

    public boolean isReplay() {
        return replay;
    }

    boolean wasTimeRead() {
        return timeRead;
    }
}
