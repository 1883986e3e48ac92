package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.ClosedException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import lombok.extern.slf4j.Slf4j;

/** What collections keep for one client, and for as long as it is open. */
@Slf4j
final class Attachments {
    private final Map<Class<?>, Object> byType = new LinkedHashMap<>();
    private boolean closed;

    synchronized <T> T get(Class<T> type, Supplier<T> make) {
        if (!byType.containsKey(type)) {
            if (closed) {
                throw new ClosedException("This Plait client is closing. Connect again, and open its objects anew.");
            }
            byType.put(type, make.get());
        }
        return type.cast(requireNonNull(byType.get(type)));
    }

    void close() {
        List<Object> all;
        synchronized (this) {
            all = closed ? List.of() : List.copyOf(byType.values());
            closed = true;
        }
        for (Object attachment : all) {
            try {
                if (attachment instanceof AutoCloseable closeable) {
                    closeable.close();
                }
            } catch (Exception e) {
                log.warn("Could not close {}", attachment, e);
            }
        }
    }
}
