package dev.plait.integration.objects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.examples.Account;
import dev.plait.integration.objects.base.Elsewhere;
import dev.plait.runtime.Accessor;
import dev.plait.runtime.Mutator;
import dev.plait.runtime.MutatorAccessor;
import dev.plait.runtime.Plait;
import dev.plait.runtime.TransactionalMethod;
import dev.plait.runtime.Unchecked;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.tools.ToolProvider;
import lombok.Getter;
import lombok.Setter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProxyTest extends WithStore {
    @Getter
    @Setter
    @lombok.ToString
    @lombok.EqualsAndHashCode
    static class Bean {
        private String name = "none";
        private int age;
        private boolean active;
    }

    static class Primitives {
        private String seen;

        @MutatorAccessor
        double all(boolean z, byte b, char c, short s, int i, long j, float f, double d, int... rest) {
            seen = "" + z + b + c + s + i + j + f + d + Arrays.toString(rest);
            return d * 2;
        }

        @Accessor
        String seen() {
            return seen;
        }
    }

    static class Holder<T> {
        private T value;

        @Accessor
        public T get() {
            return value;
        }

        @Mutator
        public void hold(T value) {
            this.value = value;
        }

        @Mutator
        public void accept(String ignored) {
            value = null;
        }
    }

    /** Its bridge for {@code Consumer} calls the inherited method directly, not virtually. */
    public static class TextHolder extends Holder<String> implements Consumer<String>, Supplier<String> {}

    public static class Inheritor extends Elsewhere {}

    static class Constructed {
        static final AtomicInteger RUNS = new AtomicInteger();
        private int value;

        @Unchecked
        Constructed() {
            RUNS.incrementAndGet();
        }

        @Accessor
        int value() {
            return value;
        }
    }

    static class Payer {
        private final transient Account payee;
        private int payments;

        Payer(Account payee) {
            this.payee = payee;
        }

        @MutatorAccessor
        int count() {
            return ++payments;
        }

        @TransactionalMethod
        void pay() {
            payee.deposit(count());
        }
    }

    @Test
    void lombokBeanNeedsNoAnnotations() {
        Bean bean = plait.open("a", Bean.class);
        Bean twin = plait.open("b", Bean.class);
        bean.setName("Ada");
        bean.setActive(true);
        assertThat(bean.toString()).contains("name=Ada", "active=true");
        assertThat(bean.equals(twin)).isFalse();
        twin.setName("Ada");
        twin.setActive(true);
        assertThat(bean.equals(twin)).isTrue();
        assertThat(bean.equals(plait.open("a", Bean.class))).isTrue();
        assertThat(bean.hashCode()).isEqualTo(twin.hashCode());
    }

    @Test
    void everyPrimitivePassesThrough() {
        Primitives object = plait.open("p", Primitives.class);
        assertThat(object.all(true, (byte) 1, 'c', (short) 2, 3, 4L, 5f, 6d, 7, 8))
                .isEqualTo(12);
        assertThat(object.seen()).isEqualTo("true1c2345.06.0[7, 8]");
    }

    @Test
    void inheritedGenericAndBridgeMethodsAreIntercepted() {
        TextHolder holder = plait.open("h", TextHolder.class);
        holder.hold("text");
        assertThat(((Supplier<String>) holder).get()).isEqualTo("text");
        ((Consumer<String>) holder).accept("anything");
        assertThat(holder.get()).isNull();
    }

    @Test
    void protectedMethodOfAnotherPackageIsIntercepted() {
        Inheritor object = plait.open("i", Inheritor.class);
        Elsewhere.callProtected(object, 7);
        assertThat(object.total()).isEqualTo(7);
    }

    @Test
    void proxyClassIsGeneratedOnceAndRunsNoConstructor() {
        Constructed first = plait.open("c", Constructed.class);
        int runs = Constructed.RUNS.get();
        plait.open("c", Constructed.class);
        assertThat(Constructed.RUNS).hasValue(runs);
        try (Plait other = Plait.connect("mem:")) {
            assertThat(other.open("c", Constructed.class)).hasSameClassAs(first);
        }
    }

    @Test
    void transactionalMethodReachesOtherObjectsThroughTransientFields() {
        Account account = plait.open("a", Account.class);
        Payer payer = plait.create("p", new Payer(account));
        payer.pay();
        payer.pay();
        assertThat(account.balance()).isEqualTo(3);
    }

    @Test
    @SuppressWarnings("unchecked")
    void classOfAnotherLoaderInTheDefaultPackageWorks(@TempDir Path directory) throws Exception {
        Path source = Files.writeString(directory.resolve("Tally.java"), """
                import dev.plait.runtime.*;
                class Tally implements java.util.function.Supplier<Integer> {
                  private int count;
                  @MutatorAccessor public Integer get() { return ++count; }
                }
                """);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {directory.toUri().toURL()}, getClass().getClassLoader())) {
            Supplier<Integer> tally = (Supplier<Integer>) plait.open("t", loader.loadClass("Tally"));
            assertThat(List.of(tally.get(), tally.get())).containsExactly(1, 2);
        }
    }
}
