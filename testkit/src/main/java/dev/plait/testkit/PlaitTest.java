package dev.plait.testkit;

import dev.plait.testkit.internal.PlaitExtension;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Gives each test a store of its own. Tests, their constructors and their lifecycle methods may take a {@link
 * dev.plait.runtime.Plait}, its {@link TestClock} and, if there are nodes, the {@link TestCluster}. All are closed after
 * the test.
 *
 * <p>If a {@code @BeforeAll} method takes one of them, the tests of that class share its store.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(PlaitExtension.class)
public @interface PlaitTest {
    /** How many servers to run in this process. With none, the store is {@code mem:}. */
    int nodes() default 0;
}
