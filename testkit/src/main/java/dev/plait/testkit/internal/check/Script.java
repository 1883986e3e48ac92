package dev.plait.testkit.internal.check;

import dev.plait.runtime.internal.object.Op;
import java.util.ArrayList;
import java.util.List;

/** An object's creation, and calls on it whose times rise. */
record Script(Op.Creation start, List<Call> calls) {
    Script without(int from, int toExclusive) {
        List<Call> rest = new ArrayList<>(calls);
        rest.subList(from, toExclusive).clear();
        return new Script(start, rest);
    }
}
