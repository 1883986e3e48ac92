package dev.plait.runtime;

/**
 * Stands for an exception that a method threw on a remote view, where this client could not make one of its class from
 * its message. It is the method's own exception and no failure of Plait's: a {@link MutatorAccessor} has been applied.
 */
public final class RemoteMethodException extends RuntimeException {
    public RemoteMethodException(String description) {
        super(description);
    }
}
