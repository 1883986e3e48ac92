package dev.plait.runtime;

import org.jspecify.annotations.Nullable;

/**
 * Every failure of Plait's own. A call that throws one wrote nothing, unless it is an
 * {@link OutcomeUnknownException}.
 */
public class PlaitException extends RuntimeException {
    public PlaitException(String message) {
        super(message);
    }

    public PlaitException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
