package dev.plait.block.internal.gateway;

import dev.plait.block.Gateway;
import dev.plait.block.internal.net.Tls;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What {@link dev.plait.block.Gateway.Builder} has collected. */
public final class Settings {
    public @Nullable Path data;
    public @Nullable Path device;
    public long capacityBytes;
    public Gateway.Io io = Gateway.Io.AUTO;
    public boolean force;
    public String listen = "127.0.0.1:10809";
    public int nativePort;
    public @Nullable String advertise;
    public int threads = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    public int ceiling;
    public boolean fair = true;
    public Duration leaseTime = Duration.ofSeconds(5);
    public @Nullable Tls tls;
}
