package dev.plait.runtime;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A method that runs as one transaction, or joins the caller's. It may run again after a conflict. It runs on the view,
 * so it reaches the state through the object's other methods, never through fields, and it may use other objects.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface TransactionalMethod {
    /** Whether the method only reads. It then runs on a snapshot and never conflicts. */
    boolean readOnly() default false;
}
