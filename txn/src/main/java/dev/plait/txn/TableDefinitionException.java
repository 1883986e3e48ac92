package dev.plait.txn;

import dev.plait.runtime.PlaitException;

/** A table or index is defined wrongly, was not declared, or differs from the stored one. */
public final class TableDefinitionException extends PlaitException {
    public TableDefinitionException(String message) {
        super(message);
    }
}
