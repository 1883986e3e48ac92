package dev.plait.runtime;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A method that changes the object and reports back. It is logged and replayed like a {@link Mutator}, and the caller
 * gets the result or exception of that very entry. In a transaction it is a read and a write.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface MutatorAccessor {
    /** The name in the log, if not the method's own. It tells apart overloads that differ only in your own types. */
    String name() default "";

    /** Former names, whose entries this method replays. Add the parameters, as in {@code "add(int)"}, if they changed. */
    String[] aliases() default {};
}
