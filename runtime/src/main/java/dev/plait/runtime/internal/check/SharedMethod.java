package dev.plait.runtime.internal.check;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.List;

/**
 * A method that a view intercepts.
 *
 * @param method the most specific declaration, never a bridge
 * @param readOnly true for an accessor and for a read-only transactional method
 * @param logName the name and parameters, as in {@code put(String,_)}; the application's own types are {@code _}
 * @param aliases former log names, in the same form
 * @param parameterTypes resolved against the type that was opened, like {@code returnType}
 * @param keyParameters the indexes of the conflict keys
 * @param fingerprint of the code that a logged method reaches; 0 for others, and where the bytecode cannot be had
 */
public record SharedMethod(
        Method method,
        Kind kind,
        boolean readOnly,
        String logName,
        List<String> aliases,
        List<Type> parameterTypes,
        Type returnType,
        int[] keyParameters,
        long fingerprint) {

    /** Which annotation the method has, or is taken to have. */
    public enum Kind {
        ACCESSOR,
        MUTATOR,
        MUTATOR_ACCESSOR,
        TRANSACTIONAL;

        /** Whether calls are written to the log and replayed. */
        public boolean logged() {
            return this == MUTATOR || this == MUTATOR_ACCESSOR;
        }
    }
}
