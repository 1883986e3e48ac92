package dev.plait.logunit.internal.store;

import dev.plait.logunit.internal.disk.DiskFullException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Objects;

/** A fault of the data directory or its disk. The message is for the operator: it names cause and remedy. */
public final class StoreException extends RuntimeException {
    private final long damagedAddress;

    public StoreException(String message) {
        super(message);
        damagedAddress = 0;
    }

    public StoreException(String message, Throwable cause) {
        super(message, cause);
        damagedAddress = 0;
    }

    private StoreException(String message, long damagedAddress) {
        super(message);
        this.damagedAddress = damagedAddress;
    }

    /** The one entry that is damaged, or 0 if the fault is another. */
    public long damagedAddress() {
        return damagedAddress;
    }

    /** Explains an I/O error that was met while trying to {@code verb} the data directory. */
    public static StoreException of(String verb, String location, IOException cause) {
        String what = "Cannot " + verb + " the data directory " + location;
        if (cause instanceof DiskFullException) {
            return new StoreException(what + ". " + cause.getMessage(), cause);
        }
        String remedy = cause instanceof InterruptedIOException
                ? "Nothing is lost; open it again."
                : "Check the disk, and that this user may read and write there, then start again.";
        return new StoreException(
                what + ": " + Objects.requireNonNullElse(cause.getMessage(), cause) + ". " + remedy, cause);
    }

    /** Reports the write or sync that stopped the store. */
    public static StoreException stopped(String location, Throwable cause) {
        Throwable root = cause instanceof StoreException && cause.getCause() != null ? cause.getCause() : cause;
        return new StoreException(
                "The store in " + location + " has stopped, because it could not write or sync ("
                        + (root instanceof IOException ? root.getMessage() : root)
                        + "). What it acknowledged before is safe. Check the disk, then start it again.",
                cause);
    }

    /** Reports synced data that is no longer what was written. */
    public static StoreException damaged(String location, String what) {
        return damaged(location, what, 0);
    }

    static StoreException damaged(String location, String what, long address) {
        return new StoreException(
                "The data directory " + location + " is damaged: " + what
                        + ". Nothing was cut away. Check the disk and restore the directory from a backup.",
                address);
    }
}
