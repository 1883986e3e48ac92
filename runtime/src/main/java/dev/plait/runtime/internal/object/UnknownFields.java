package dev.plait.runtime.internal.object;

import dev.plait.runtime.CodecException;
import dev.plait.runtime.internal.codec.UnknownField;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keeps older code from erasing a newer version's fields in one object. Decoding drops such fields; once a value that
 * may have lost some has been handed out, no argument that could carry it back is accepted. Thread-safe.
 */
final class UnknownFields implements Consumer<UnknownField> {
    // One field for each class is enough for the message. Both maps are nearly always empty, and replaced on change.
    private volatile Map<Class<?>, UnknownField> dropped = Map.of();
    private volatile Map<Class<?>, UnknownField> handedOut = Map.of();

    @Override
    public void accept(UnknownField field) {
        if (!dropped.containsKey(field.owner())) {
            synchronized (this) {
                dropped = with(dropped, field);
            }
        }
    }

    void onResult(Operation operation) {
        if (dropped.size() == handedOut.size()) {
            return;
        }
        for (UnknownField field : dropped.values()) {
            if (operation.mayReturn(field.owner())) {
                synchronized (this) {
                    handedOut = with(handedOut, field);
                }
            }
        }
    }

    void requireSafe(Operation operation, String object) {
        if (handedOut.isEmpty()) {
            return;
        }
        for (UnknownField field : handedOut.values()) {
            if (operation.mayTake(field.owner())) {
                throw new CodecException("'" + object + "' holds the field " + field + ", which this version of the"
                        + " class lacks, so passing such a value back to " + operation + " could erase it. Upgrade this"
                        + " client or, if the field was removed for good, name it in @DroppedFields.");
            }
        }
    }

    private static Map<Class<?>, UnknownField> with(Map<Class<?>, UnknownField> fields, UnknownField field) {
        Map<Class<?>, UnknownField> more = new HashMap<>(fields);
        more.putIfAbsent(field.owner(), field);
        return more;
    }
}
