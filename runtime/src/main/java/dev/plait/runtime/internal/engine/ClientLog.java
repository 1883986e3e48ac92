package dev.plait.runtime.internal.engine;

import dev.plait.runtime.Append;
import dev.plait.runtime.Log;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.PublicLog;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lombok.experimental.Delegate;

/** The public log of a client that also has objects: it shares their callback threads, and knows their tokens. */
final class ClientLog implements Log {
    private static final Pattern LANDED = Pattern.compile("landed-at-(\\d{1,18})\\.1");

    @Delegate(types = Log.class, excludes = Own.class)
    private final Log log;

    private final Callbacks callbacks;

    @SuppressWarnings("UnusedMethod") // Lombok reads them.
    private interface Own {
        CompletableFuture<Long> appendAsync(Append entry);

        OptionalLong outcome(String token);
    }

    ClientLog(LogAccess access, Callbacks callbacks) {
        this.log = new PublicLog(access, Runnable::run);
        this.callbacks = callbacks;
    }

    /** The token of a write that is known to have landed, though its caller could not be given the result. */
    static String tokenOf(long address) {
        return "landed-at-" + address + ".1";
    }

    @Override
    public CompletableFuture<Long> appendAsync(Append entry) {
        return callbacks.submit(() -> log.appendAsync(entry), address -> address);
    }

    @Override
    public OptionalLong outcome(String token) {
        Matcher landed = LANDED.matcher(token.strip());
        return landed.matches() ? OptionalLong.of(Long.parseLong(landed.group(1))) : log.outcome(token);
    }
}
