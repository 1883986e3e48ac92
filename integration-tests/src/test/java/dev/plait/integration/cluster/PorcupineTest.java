package dev.plait.integration.cluster;

import dev.plait.integration.cluster.History.Event;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The model, on histories small enough to judge by eye. */
class PorcupineTest {
    private static final Event ADD = new Event("c", "add", List.of(5L), List.of(), 10, 20);
    private static final Event UNKNOWN_ADD = ADD.withResult(null);

    private static Event get(long value, long begin) {
        return new Event("c", "get", List.of(0L), List.of(value), begin, begin + 1);
    }

    @Test
    void aReadMayMissAWriteOnlyWhileItIsUnderWay() throws Exception {
        Porcupine.assertAccepts(List.of(ADD, get(0, 12), get(5, 15), get(5, 30)));
        Porcupine.assertRejects(List.of(ADD, get(0, 30)));
        Porcupine.assertRejects(List.of(ADD, get(5, 12), get(0, 15)));
    }

    @Test
    void aWriteOfUnknownOutcomeHappensLateOrNeverButNotTwice() throws Exception {
        Porcupine.assertAccepts(List.of(UNKNOWN_ADD, get(0, 30)));
        Porcupine.assertAccepts(List.of(UNKNOWN_ADD, get(0, 30), get(5, 40)));
        Porcupine.assertRejects(List.of(UNKNOWN_ADD, get(10, 30)));
    }

    @Test
    void halfATransactionIsNeverSeen() throws Exception {
        Event set = new Event("m", "set", List.of(0L, 7L), List.of(), 1, 2);
        Event move = new Event("m", "move", List.of(0L, 1L, 8L), List.of(7L), 10, 20);
        Event all = new Event("m", "getAll", List.of(), List.of(8L, 7L, 0L, 0L), 11, 19);
        Porcupine.assertAccepts(List.of(set, move, all));
        Porcupine.assertRejects(List.of(set, move, all.withResult(List.of(7L, 7L, 0L, 0L))));
    }
}
