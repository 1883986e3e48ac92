package dev.plait.testkit;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Codec;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.internal.codec.Types;
import dev.plait.testkit.internal.check.Histories;
import dev.plait.testkit.internal.check.Scripts;
import dev.plait.testkit.internal.check.Search;
import dev.plait.testkit.internal.check.Subject;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a shared class through random calls, to find what the checks at {@code open} cannot see. It needs no store and no
 * test framework. A failure is an {@link AssertionError} with the few calls that cause it.
 *
 * <pre>{@code
 * ObjectChecker.of(Account.class).check();
 * ObjectChecker.of(Account.class).checkHistory(Path.of("src/test/resources/account.history"));
 * }</pre>
 *
 * <p>It calls every accessor and mutator, but no {@code @TransactionalMethod}, which has no state of its own. It is not
 * thread-safe.
 *
 * @param <T> the shared class
 */
public final class ObjectChecker<T> {
    private static final int MAX_RUNS = 1_000_000;
    private static final int MAX_CALLS = 1_000;

    private final Type type;
    private final Map<Class<?>, Codec<?>> codecs = new HashMap<>();
    private final Map<Class<?>, Function<Random, ?>> values = new HashMap<>();
    private final Set<String> skipped = new TreeSet<>();
    private @Nullable T initial;
    private long seed = 1;
    private int runs = 100;
    private int calls = 30;
    private boolean varyLocale;

    private ObjectChecker(Type type) {
        this.type = type;
    }

    public static <T> ObjectChecker<T> of(Class<T> type) {
        return of(TypeToken.of(type));
    }

    public static <T> ObjectChecker<T> of(TypeToken<T> type) {
        return new ObjectChecker<>(type.type());
    }

    /** Each run starts from a copy of this, and not from the empty constructor. */
    public ObjectChecker<T> startingFrom(T initial) {
        this.initial = requireNonNull(initial, "initial");
        return this;
    }

    /** The same seed and class give the same calls. The default is 1. */
    public ObjectChecker<T> seed(long seed) {
        this.seed = seed;
        return this;
    }

    /** How many sequences of calls to try; 100 by default. */
    public ObjectChecker<T> runs(int runs) {
        this.runs = within(runs, MAX_RUNS, "runs");
        return this;
    }

    /** How many calls a sequence has; 30 by default. */
    public ObjectChecker<T> calls(int calls) {
        this.calls = within(calls, MAX_CALLS, "calls in a run");
        return this;
    }

    /** Makes the values of a type, as arguments and inside them. A primitive and its box count as one type. */
    public <V> ObjectChecker<T> values(Class<V> type, Function<Random, ? extends V> generator) {
        values.put(Types.boxed(type), requireNonNull(generator, "generator"));
        return this;
    }

    public <V> ObjectChecker<T> values(Class<V> type, List<? extends V> choices) {
        List<V> copy = List.copyOf(choices);
        if (copy.isEmpty()) {
            throw new PlaitException("Give at least one value of " + type.getName() + ".");
        }
        return values(type, random -> copy.get(random.nextInt(copy.size())));
    }

    /** The same as {@link dev.plait.runtime.Plait.Builder#codec}. */
    public <V> ObjectChecker<T> codec(Class<V> type, Codec<V> codec) {
        codecs.put(type, requireNonNull(codec, "codec"));
        return this;
    }

    /** Never calls the methods with these names. */
    public ObjectChecker<T> skip(String... methods) {
        skipped.addAll(List.of(methods));
        return this;
    }

    /**
     * Also replays under another default locale and time zone. Those belong to the whole JVM, so leave this out where
     * tests run in parallel.
     */
    public ObjectChecker<T> varyLocale() {
        varyLocale = true;
        return this;
    }

    /**
     * Checks that the class is deterministic, that checkpoints and {@code fork()} keep its behaviour, and that methods
     * with a {@code @ConflictKey} keep to it. It also fails if a mutator never changed the state, since that proves nothing.
     *
     * @throws dev.plait.runtime.UnsuitableClassException if {@code open} would refuse the class
     */
    public void check() {
        Subject subject = subject();
        Search.run(subject, scripts(subject), varyLocale);
    }

    /**
     * Checks that the calls which earlier versions of the class saved in a file still lead to the states saved with
     * them. If the file is missing, or lacks one of the mutators, this adds to it and fails, so that you commit it.
     */
    public void checkHistory(Path file) {
        Subject subject = subject();
        new Histories(subject, file).check(scripts(subject));
    }

    private Subject subject() {
        return new Subject(type, codecs, skipped);
    }

    private Scripts scripts(Subject subject) {
        return new Scripts(subject, subject.creation(initial), values, seed, runs, calls);
    }

    private static int within(int count, int max, String what) {
        if (count < 1 || count > max) {
            throw new PlaitException("There can be from 1 to " + max + " " + what + ", not " + count + ".");
        }
        return count;
    }
}
