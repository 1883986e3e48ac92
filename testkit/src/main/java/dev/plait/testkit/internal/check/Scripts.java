package dev.plait.testkit.internal.check;

import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Operation;
import dev.plait.runtime.internal.object.Result;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/**
 * Makes random scripts, and notes which mutators had an effect in them. Every other script leaves out some methods, since
 * many faults show only while one such as {@code clear} stays away (Groce et al., "Swarm Testing", 2012).
 */
public final class Scripts {
    static final Instant FIRST_TIME = Instant.parse("2030-01-01T00:00:00Z");
    private static final long[] PAUSE_MILLIS = {0, 1, 1_000, 60_000, 3_600_000, 86_400_000};

    private final Subject subject;
    private final Op.Creation start;
    private final Map<Class<?>, Function<Random, ?>> generators;
    private final long seed;
    private final Random random;
    private final int runs;
    private final int length;
    private final Map<Operation, Integer> effects = new HashMap<>();
    private int made;

    public Scripts(
            Subject subject,
            Op.Creation start,
            Map<Class<?>, Function<Random, ?>> generators,
            long seed,
            int runs,
            int length) {
        this.subject = subject;
        this.start = start;
        this.generators = generators;
        this.seed = seed;
        this.random = new Random(seed);
        this.runs = runs;
        this.length = length;
    }

    boolean hasNext() {
        return made < runs;
    }

    /** The calls are run as they are made, so that later ones can pass the ids that earlier ones returned. */
    Script next() {
        List<Operation> operations = chooseOperations(made++ % 2 == 1);
        Values values = new Values(random, generators, subject.codecs);
        List<Call> calls = new ArrayList<>();
        try {
            Replica replica = new Replica(subject, start);
            long digest = replica.digest();
            Instant time = FIRST_TIME;
            while (calls.size() < length) {
                Operation operation = operations.get(random.nextInt(operations.size()));
                time = time.plusMillis(PAUSE_MILLIS[random.nextInt(PAUSE_MILLIS.length)]);
                Call call = replica.prepare(operation, values.argumentsOf(operation), time, random.nextLong());
                calls.add(call);
                if (call.isLogged()) {
                    Result result = replica.run(call);
                    values.offer(result.value());
                    long before = digest;
                    digest = replica.digest();
                    effects.merge(operation, digest == before ? 0 : 1, Integer::sum);
                }
            }
        } catch (Violation endsEarly) {
            // Whoever runs the script meets it again, and reports it.
        }
        return new Script(start, calls);
    }

    /** How many of its calls have changed the state so far. */
    int effects(Operation mutator) {
        return effects.getOrDefault(mutator, 0);
    }

    void requireEffects(List<Operation> mutators) {
        for (Operation mutator : mutators) {
            if (effects(mutator) == 0) {
                throw new AssertionError(mutator + " never changed the state (" + source() + "), so it went unchecked."
                        + " Give it values(...) that it accepts, try more runs(...) or calls(...), or skip(\""
                        + Subject.nameOf(mutator) + "\").");
            }
        }
    }

    String source() {
        return "seed " + seed;
    }

    private List<Operation> chooseOperations(boolean some) {
        List<Operation> chosen = subject.called.stream()
                .filter(one -> !some || random.nextInt(3) > 0)
                .toList();
        return chosen.stream().anyMatch(Operation::isLogged) ? chosen : subject.called;
    }
}
