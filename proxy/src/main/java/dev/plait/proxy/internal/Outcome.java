package dev.plait.proxy.internal;

import java.util.Locale;

/** How a connection ended, as the access log and the metrics say it. */
enum Outcome {
    COMPLETE,
    TOO_MANY_CONNECTIONS,
    NO_ROUTE,
    HANDSHAKE_ABANDONED,
    HANDSHAKE_FAILED,
    HANDSHAKE_TIMEOUT,
    NO_BACKEND,
    TLS_ERROR,
    CLIENT_RESET,
    BACKEND_RESET,
    IDLE_TIMEOUT,
    STOPPED,
    INTERNAL_ERROR;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
