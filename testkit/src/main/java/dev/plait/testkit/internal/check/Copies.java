package dev.plait.testkit.internal.check;

import dev.plait.runtime.internal.codec.StateCodec;

/** A state that comes from a checkpoint or a copy must behave as the one that it was made of. */
final class Copies {
    private static final Comparison CHECKPOINT = new Comparison(
            "does not survive a checkpoint",
            "without one",
            "after one",
            "Look for a transient field that is more than a cache, a cache that goes stale, a codec that drops"
                    + " something, or a result in the order of a hash table.");

    private static final Comparison FORK = new Comparison(
            "is not the same after fork()", "without one", "after one", "fork() must carry over every field.");

    private static final Comparison SHARING = new Comparison(
            "shares state with its fork()",
            "before the last call",
            "after that call on the other copy",
            "fork() must copy whatever a mutator changes in place.");

    private Copies() {}

    static void checkCheckpoints(Subject subject, Script script) {
        Replica plain = new Replica(subject, script.start());
        Replica restored = new Replica(subject, script.start());
        for (Call call : script.calls()) {
            CHECKPOINT.run(call, plain, restored);
            restored.load(restored.image().bytes());
            CHECKPOINT.requireSameState(plain, restored);
        }
    }

    static void checkForks(Subject subject, Script script) {
        checkForks(subject, script, true);
        checkForks(subject, script, false);
    }

    /** Before each call the state is forked, and one of the two is left behind. */
    private static void checkForks(Subject subject, Script script, boolean goOnWithFork) {
        Replica plain = new Replica(subject, script.start());
        Replica current = new Replica(subject, script.start());
        for (Call call : script.calls()) {
            Replica fork = current.fork();
            FORK.requireSameState(plain, fork);
            Replica left = goOnWithFork ? current : fork;
            current = goOnWithFork ? fork : current;
            StateCodec.Image before = left.image();
            FORK.run(call, plain, current);
            FORK.requireSameState(plain, current);
            if (left.digest() != before.digest()) {
                plain.load(before.bytes());
                throw SHARING.ofStates(plain, left);
            }
        }
    }
}
