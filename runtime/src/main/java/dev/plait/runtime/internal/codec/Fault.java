package dev.plait.runtime.internal.codec;

import dev.plait.runtime.CodecException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** A failure that gathers its path while it unwinds, and leaves this package as a {@link CodecException}. */
final class Fault extends RuntimeException {
    private static final int PATH_CHARS = 200;

    private String path = "";

    Fault(String reason) {
        this(reason, null);
    }

    Fault(String reason, @Nullable Throwable cause) {
        super(reason, cause, false, false);
    }

    Fault within(String step) {
        if (path.length() < PATH_CHARS) {
            path = step + path;
        } else if (!path.startsWith("...")) {
            path = "..." + path;
        }
        return this;
    }

    /** Words any failure of an action on a type, including those of the application's constructors and codecs. */
    static CodecException report(String action, Type type, Throwable failure) {
        String subject = "Cannot " + action + " " + Types.name(type);
        if (failure instanceof Fault fault) {
            return new CodecException(subject + fault.path + ": " + fault.getMessage(), fault.getCause());
        } else if (failure instanceof StackOverflowError) {
            return new CodecException(subject + ": it is nested too deeply. Keep long chains in a List.");
        }
        return new CodecException(subject + ": " + failure, failure);
    }
}
