package dev.plait.examples;

import dev.plait.runtime.Accessor;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import java.util.ArrayList;
import java.util.List;

/**
 * A log with one writer at a time, in the manner of BookKeeper (Balakrishnan et al., "Tango", SOSP 2013, section 6.3). An
 * append is one log entry and no transaction: it carries its writer's number, and every reader ignores it if another writer
 * has taken over before it.
 */
public class Ledger {
    private final List<String> entries = new ArrayList<>();
    private long writer;

    /** Shuts out all earlier writers, and returns the number with which to append. */
    @MutatorAccessor
    public long takeOver() {
        return ++writer;
    }

    /** Returns the entry's position. */
    @MutatorAccessor
    public int append(long asWriter, String entry) {
        if (writer == 0 || asWriter != writer) {
            throw new IllegalStateException("Writer " + asWriter + " does not have the ledger.");
        }
        entries.add(entry);
        return entries.size() - 1;
    }

    @Accessor
    public List<String> readFrom(int position) {
        return entries.subList(position, entries.size());
    }

    public static void main(String[] args) {
        try (Plait plait = Plait.connect(args.length > 0 ? args[0] : "mem:")) {
            Ledger ledger = plait.open("ledger", Ledger.class);
            long primary = ledger.takeOver();
            int first = ledger.append(primary, "mkdir /a");
            long standby = ledger.takeOver();
            try {
                ledger.append(primary, "rmdir /a");
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage());
            }
            ledger.append(standby, "touch /a/b");
            System.out.println(ledger.readFrom(first));
        }
    }
}
