package dev.plait.runtime;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that one call or transaction did to the objects that are watched. Each object's steps are in their order. */
public record Change(long address, Instant commitTime, List<Step> steps) {
    /** What a step did. */
    public enum Kind {
        CALL,
        CREATION,
        DELETION,
        /** See {@link Children#renew}. */
        RENEWAL,
        ROLLBACK
    }

    /** Plait implements this interface; applications should not, since it gains methods. */
    public interface Step {
        /** The object's name and, for a child, the names down to it. */
        List<String> path();

        Kind kind();

        /** The logged name of the mutator, such as {@code add(String,int)}, or "" unless this is a call. */
        String method();

        int argumentCount();

        /** Decodes an argument, given the type of its parameter. */
        <T> @Nullable T argument(int index, TypeToken<T> type);

        default <T> @Nullable T argument(int index, Class<T> type) {
            return argument(index, TypeToken.of(type));
        }
    }
}
