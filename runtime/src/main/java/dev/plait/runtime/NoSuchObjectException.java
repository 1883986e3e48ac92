package dev.plait.runtime;

/** The object has been deleted, or the {@link Ref} that led to it is dead. The call changed nothing. */
public final class NoSuchObjectException extends PlaitException {
    public NoSuchObjectException(String message) {
        super(message);
    }
}
