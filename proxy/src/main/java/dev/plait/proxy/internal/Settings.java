package dev.plait.proxy.internal;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.proxy.internal.tls.Offload;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What is fixed while a proxy runs. {@link dev.plait.proxy.TlsProxy.Builder} explains each. */
public record Settings(
        Endpoint listen,
        int threads,
        int maxConnections,
        Duration handshakeTimeout,
        Duration connectTimeout,
        Duration idleTimeout,
        Duration healthInterval,
        @Nullable Endpoint metrics,
        @Nullable Path accessLog,
        @Nullable Offload offload) {}
