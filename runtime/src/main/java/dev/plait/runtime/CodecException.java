package dev.plait.runtime;

import org.jspecify.annotations.Nullable;

/** A type or value cannot be stored faithfully, or stored bytes do not fit the type that reads them. */
public final class CodecException extends PlaitException {
    public CodecException(String message) {
        super(message);
    }

    public CodecException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
