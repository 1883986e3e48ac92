package dev.plait.testkit.internal.check;

import dev.plait.runtime.internal.check.SharedMethod;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A transaction that makes a keyed call commits even if writes to other keys have slipped in since its snapshot. So the
 * call must give the same answer without them.
 */
final class ConflictKeys {
    private static final Comparison APART = new Comparison(
            "does not keep to its @ConflictKey",
            "after all these",
            "without those on other keys",
            "A transaction would miss this conflict. Keep each key's state apart, mark every key that a method"
                    + " uses, or remove the @ConflictKey.");

    private ConflictKeys() {}

    static void check(Subject subject, Script script) {
        Replica all = new Replica(subject, script.start());
        List<Call> writes = new ArrayList<>();
        for (Call call : script.calls()) {
            List<Call> relevant =
                    call.operation().method().kind() == SharedMethod.Kind.MUTATOR ? writes : affecting(call, writes);
            if (relevant.size() == writes.size()) {
                all.run(call);
            } else {
                Replica apart = new Replica(subject, script.start());
                relevant.forEach(apart::run);
                APART.run(call, all, apart);
            }
            if (call.isLogged()) {
                writes.add(call);
            }
        }
    }

    /** A write on several keys may carry state from one to another, and a keyless one from anywhere. */
    private static List<Call> affecting(Call call, List<Call> writes) {
        Set<Long> keys = new HashSet<>(call.keys());
        boolean whole = keys.isEmpty();
        List<Call> affecting = new ArrayList<>();
        for (int i = writes.size() - 1; i >= 0; i--) {
            Set<Long> written = writes.get(i).keys();
            whole |= written.isEmpty();
            if (whole || !Collections.disjoint(keys, written)) {
                keys.addAll(written);
                affecting.add(writes.get(i));
            }
        }
        Collections.reverse(affecting);
        return affecting;
    }
}
