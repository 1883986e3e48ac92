package dev.plait.txn;

import dev.plait.runtime.PlaitException;

/** A write would have given two rows the same key in a table or a unique index. It changed nothing. */
public final class DuplicateKeyException extends PlaitException {
    private final String keyspace;

    public DuplicateKeyException(String keyspace, String key) {
        super("'" + keyspace + "' already has a row with " + key.replaceAll("\\p{Cc}", "?")
                + ". Choose another key, or change or delete that row.");
        this.keyspace = keyspace;
    }

    /** The {@link Keyspace#name} of the table or index that has the key. */
    public String keyspace() {
        return keyspace;
    }
}
