package dev.plait.runtime.internal.object;

import dev.plait.runtime.CodecException;
import dev.plait.runtime.internal.codec.UnknownField;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one client's older code from erasing a newer version's fields. Decoding drops such fields; once a value that may
 * have lost some has been handed out, no argument that could carry it back is accepted. That holds for every object,
 * since the value can be moved to another, and outlives the view that it came from. Thread-safe.
 */
public final class UnknownFields {
    /** By the class that lacks a field, which field and where. One for each class is enough for the message. */
    private final Map<Class<?>, String> handedOut = new ConcurrentHashMap<>();

    void requireSafe(Operation operation) {
        if (handedOut.isEmpty()) {
            return;
        }
        handedOut.forEach((owner, where) -> {
            if (operation.mayTake(owner)) {
                throw new CodecException(
                        where + ", which this version of the class lacks, so passing such a value back to "
                                + operation
                                + " could erase it. Upgrade this client or, if the field was removed for good, name it"
                                + " in @DroppedFields.");
            }
        });
    }

    /** The fields that decoding has dropped from one object. */
    @RequiredArgsConstructor
    final class Dropped implements Consumer<UnknownField> {
        private final String object;
        /** Nearly always empty, and replaced on change. */
        private volatile Map<Class<?>, UnknownField> fields = Map.of();

        @Override
        public synchronized void accept(UnknownField field) {
            if (!fields.containsKey(field.owner())) {
                Map<Class<?>, UnknownField> more = new HashMap<>(fields);
                more.put(field.owner(), field);
                fields = more;
            }
        }

        @Nullable
        UnknownField any() {
            return fields.isEmpty() ? null : fields.values().iterator().next();
        }

        void onResult(Operation operation) {
            if (fields.isEmpty()) {
                return;
            }
            for (UnknownField field : fields.values()) {
                if (!handedOut.containsKey(field.owner()) && operation.mayReturn(field.owner())) {
                    handedOut.put(field.owner(), "'" + object + "' holds the field " + field);
                }
            }
        }
    }
}
