package dev.plait.runtime;

/**
 * The credentials are missing or not accepted, or their principal lacks a right. The message says which. A client that is
 * connected stays usable, and takes up new credentials by itself.
 */
public final class DeniedException extends PlaitException {
    public DeniedException(String message) {
        super(message);
    }
}
