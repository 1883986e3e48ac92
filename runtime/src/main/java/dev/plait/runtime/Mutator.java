package dev.plait.runtime;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A void method that changes the object. The call is logged with its arguments and runs later, on every reader, so
 * it may depend only on the state, the arguments and {@code CallContext}. It never conflicts, and its caller never
 * sees what it throws.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Mutator {
    /** The name in the log, if not the method's own. It tells apart overloads that differ only in your own types. */
    String name() default "";

    /** Former names, whose entries this method replays. Add the parameters, as in {@code "add(int)"}, if they changed. */
    String[] aliases() default {};
}
