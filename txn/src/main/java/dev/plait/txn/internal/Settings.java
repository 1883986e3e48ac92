package dev.plait.txn.internal;

import dev.plait.runtime.ClosedException;
import dev.plait.runtime.Plait;
import dev.plait.txn.Keyspace;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** What a builder has collected. */
public record Settings(
        Plait plait,
        String name,
        List<Keyspace<?, ?>> declared,
        Set<String> dropped,
        Duration timeout,
        long checkpointBytes) {
    /** The database, for a message. */
    public String label() {
        return "database '" + name + "'";
    }

    ClosedException closed() {
        return new ClosedException("The " + label() + " is closed. Open it again.");
    }

    public long deadline() {
        return System.nanoTime() + timeout.toNanos();
    }
}
