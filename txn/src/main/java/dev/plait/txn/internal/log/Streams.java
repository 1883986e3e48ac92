package dev.plait.txn.internal.log;

import dev.plait.runtime.Append;
import dev.plait.runtime.Log;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.StreamItem;
import dev.plait.txn.NotOwnerException;
import dev.plait.txn.internal.codec.Input;
import dev.plait.txn.internal.codec.Output;
import java.util.function.Function;

/**
 * The streams of one database.
 *
 * <pre>
 * owner       an empty entry for each claim; its address names that ownership
 * redo        claims, and the parts of epochs
 * checkpoint  a manifest for each complete checkpoint
 * rows-0, -1  the parts of checkpoints, in turn, so that a failed one can be trimmed while the last good one stays
 * </pre>
 *
 * Every append of an owner is conditional on the owner stream, so a later claim fences it. Every entry with data begins
 * with the format's version.
 */
public record Streams(Log log, String database) {
    /** Entries are kept about this small, since the JVM's default collector handles larger arrays badly. */
    static final int PART_BYTES = 400 << 10;

    private static final int VERSION = 1;

    String owner() {
        return named("owner");
    }

    String redo() {
        return named("redo");
    }

    String manifests() {
        return named("checkpoint");
    }

    String rows(int side) {
        return named("rows-" + side);
    }

    boolean isOwnedBy(long claim) {
        return log.tail(owner()) == claim;
    }

    /** An entry that lands only if nobody has claimed the database after that address. */
    Append fenced(String stream, byte[] data, long since) {
        return Append.to(stream, data).ifUnchanged(owner(), since);
    }

    NotOwnerException takenOver() {
        return new NotOwnerException("Another process has taken over database '" + database
                + "'. Send the work there, or close this database and open it again.");
    }

    public NotOwnerException lostRace() {
        return new NotOwnerException("Another process claimed database '" + database
                + "' at the same moment, and is its owner. Follow it as a standby, or try again.");
    }

    static Output newEntry(int capacity) {
        Output out = new Output(capacity);
        out.putByte(VERSION);
        return out;
    }

    /** Runs the parser on what follows the version. */
    <T> T parse(StreamItem item, Function<Input, T> parser) {
        try {
            Input in = new Input(item.data());
            int version = in.getByte();
            if (version != VERSION) {
                throw new StorageException("The entry at address " + item.address() + " of database '" + database
                        + "' has format " + version + ", and this Plait reads format " + VERSION
                        + ". Upgrade Plait, and let nothing else append to the database's streams.");
            }
            return parser.apply(in);
        } catch (IndexOutOfBoundsException e) {
            throw damaged("the entry at address " + item.address() + " is malformed");
        }
    }

    StorageException damaged(String what) {
        return new StorageException("Cannot recover database '" + database + "': " + what + ". Something else has"
                + " appended to or trimmed the streams " + named("*") + ". Restore the store from a copy.");
    }

    private String named(String role) {
        return "tables:" + database + ":" + role;
    }
}
