package dev.plait.testkit.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Plait;
import dev.plait.testkit.PlaitTest;
import dev.plait.testkit.TestClock;
import dev.plait.testkit.TestCluster;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/** Implements {@link PlaitTest}. A store is made when a parameter first asks for it, and lasts as long as that context. */
public final class PlaitExtension implements ParameterResolver, AfterEachCallback, AfterAllCallback {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(PlaitExtension.class);

    private record Fixture(
            Plait plait, TestClock clock, @Nullable TestCluster cluster) implements AutoCloseable {
        static Fixture of(int nodes) {
            TestClock clock = new TestClock(Instant.now());
            if (nodes == 0) {
                return new Fixture(Plait.builder("mem:").clock(clock).connect(), clock, null);
            }
            TestCluster cluster = TestCluster.of(nodes);
            try {
                return new Fixture(cluster.connect(builder -> builder.clock(clock)), clock, cluster);
            } catch (RuntimeException | Error e) {
                cluster.close();
                throw e;
            }
        }

        @Override
        public void close() {
            if (cluster == null) {
                plait.close();
            } else {
                cluster.close();
            }
        }
    }

    /** Otherwise a constructor would get a store for the whole class. */
    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Plait.class || type == TestClock.class || type == TestCluster.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        int nodes = nodes(context);
        if (type == TestCluster.class && nodes == 0) {
            throw new ParameterResolutionException(
                    "A TestCluster needs nodes. Say how many, as in @PlaitTest(nodes = 3).");
        }
        Fixture fixture =
                requireNonNull(context.getStore(NAMESPACE).getOrComputeIfAbsent(nodes, Fixture::of, Fixture.class));
        return type == Plait.class
                ? fixture.plait
                : type == TestClock.class ? fixture.clock : requireNonNull(fixture.cluster);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        close(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        close(context);
    }

    /** JUnit closes what is left in a store only since 5.13. Removing never reaches into an enclosing context. */
    private static void close(ExtensionContext context) {
        Fixture fixture = context.getStore(NAMESPACE).remove(nodes(context), Fixture.class);
        if (fixture != null) {
            fixture.close();
        }
    }

    /** The nearest annotation counts: the method's, its class's, an enclosing class's. */
    private static int nodes(ExtensionContext context) {
        return AnnotationSupport.findAnnotation(context.getElement(), PlaitTest.class)
                .map(PlaitTest::nodes)
                .or(() -> context.getParent().map(PlaitExtension::nodes))
                .orElse(0);
    }
}
