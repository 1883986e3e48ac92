package dev.plait.objects.internal.map;

import static java.util.Objects.requireNonNull;

import dev.plait.objects.internal.state.Range;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.Change;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a logged step did to a map's entries. Splits, merges and indexes change no entry, and are no edit. */
public sealed interface Edit {
    /** A null value is a removal. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Write(byte[] key, @Nullable Bytes value) implements Edit {}

    /** The new value is not in the log, but in the map at that address. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Computed(byte[] key) implements Edit {}

    record Clear(Range range) implements Edit {}

    /** The map was created, deleted or rolled back. */
    record Replacement() implements Edit {}

    /** The writes to each key are in their order. */
    static List<Edit> allOf(Change change) {
        List<Edit> edits = new ArrayList<>();
        for (Change.Step step : change.steps()) {
            Edit edit = of(step);
            if (edit != null) {
                edits.add(edit);
            }
        }
        return edits;
    }

    private static @Nullable Edit of(Change.Step step) {
        if (step.kind() == Change.Kind.ROLLBACK
                || (step.kind() != Change.Kind.CALL && step.path().size() == 1)) {
            return new Replacement();
        }
        return switch (step.method().split("\\(", 2)[0]) {
            case "leafSet", "leafPut" -> new Write(keyOf(step), step.argument(1, Bytes.class));
            case "leafUpdate", "leafUpdateAndGet" -> new Computed(keyOf(step));
            case "leafDelete" -> new Write(keyOf(step), null);
            case "leafDeleteRange" -> new Clear(requireNonNull(step.argument(0, Range.class)));
            case "noteCleared" -> new Clear(Range.ALL);
            default -> null;
        };
    }

    private static byte[] keyOf(Change.Step step) {
        return requireNonNull(step.argument(0, byte[].class));
    }
}
