package dev.plait.protocol.internal.seam;

/** Makes connections. */
@FunctionalInterface
public interface Network {
    /** Returns at once. Messages wait for the connection, and failing to make it is reported as a close. */
    Link connect(Endpoint endpoint, Link.Listener listener);
}
