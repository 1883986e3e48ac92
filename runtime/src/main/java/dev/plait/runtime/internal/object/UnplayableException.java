package dev.plait.runtime.internal.object;

import dev.plait.runtime.PlaitException;
import org.jspecify.annotations.Nullable;

/** An entry cannot be applied to the version before it. A view gets past it only by loading something later. */
public final class UnplayableException extends PlaitException {
    UnplayableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
