package dev.plait.runtime.internal.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.plait.runtime.TypeToken;
import dev.plait.runtime.UnsuitableClassException;
import dev.plait.runtime.internal.check.Mistakes.Refused;
import dev.plait.runtime.internal.check.SharedMethod.Kind;
import dev.plait.runtime.internal.codec.Codecs;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClassInspectorTest {
    private static SharedClass inspect(Type type) {
        return ClassInspector.inspect(type, new Codecs(Map.of()));
    }

    private static Map<String, SharedMethod> methods(Type type) {
        return inspect(type).methods().stream().collect(Collectors.toMap(SharedMethod::logName, method -> method));
    }

    static Stream<Class<?>> mistakes() {
        return Stream.of(Mistakes.class, StructuralMistakes.class)
                .flatMap(group -> Arrays.stream(group.getDeclaredClasses()))
                .filter(type -> type.isAnnotationPresent(Refused.class));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void everyMistakeIsNamedAndNothingElse(Class<?> type) {
        List<String> problems = catchThrowableOfType(UnsuitableClassException.class, () -> inspect(type))
                .problems();
        List<Pattern> expected = Arrays.stream(type.getAnnotation(Refused.class).value())
                .map(Pattern::compile)
                .toList();
        assertThat(expected.stream().filter(pattern -> problems.stream().noneMatch(pattern.asPredicate())))
                .as("missed, among %s", problems)
                .isEmpty();
        assertThat(problems.stream()
                        .filter(problem -> expected.stream()
                                .noneMatch(pattern -> pattern.matcher(problem).find())))
                .as("false alarms")
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Naturals.Account.class,
                Naturals.User.class,
                Naturals.Settings.class,
                Naturals.Shop.class,
                Naturals.Keyed.class,
                NaturalStructures.Bank.class,
                NaturalStructures.Balanced.class,
                NaturalStructures.Ledger.class,
                NaturalStructures.Tree.class,
                NaturalStructures.Cache.class,
                NaturalStructures.Names.class
            })
    void naturalCodePasses(Class<?> type) {
        assertThat(inspect(type).methods()).isNotEmpty();
    }

    @Test
    void lombokPropertiesNeedNoAnnotation() {
        Map<String, SharedMethod> methods = methods(Naturals.User.class);
        assertThat(Stream.of("getName()", "isActive()", "getTags()", "toString()", "hashCode()", "equals(Object)"))
                .allMatch(name -> methods.get(name).kind() == Kind.ACCESSOR);
        assertThat(Stream.of("setName(String)", "setScore(double)", "setTags(List)"))
                .allMatch(name -> methods.get(name).kind() == Kind.MUTATOR);
    }

    @Test
    void overridesInheritAnnotationsAndResolveGenerics() {
        Map<String, SharedMethod> methods = methods(NaturalStructures.Names.class);
        assertThat(methods)
                .containsOnlyKeys(
                        "accept(String)", "accept(int)", "acceptLine(_)", "all()", "addAll(String[])", "describe()");
        SharedMethod accept = methods.get("accept(String)");
        assertThat(accept.method().getDeclaringClass()).isEqualTo(NaturalStructures.Names.class);
        assertThat(accept.method().isBridge()).isFalse();
        assertThat(accept.kind()).isEqualTo(Kind.MUTATOR);
        assertThat(accept.keyParameters()).containsExactly(0);
        assertThat(accept.aliases()).containsExactly("push(String)", "put(int)");
        assertThat(methods.get("all()").returnType()).isEqualTo(new TypeToken<List<String>>() {}.type());
        assertThat(inspect(NaturalStructures.Names.class).fork().getName()).isEqualTo("fork");
    }

    static class Box<T> {
        private T value;

        public T get() {
            return value;
        }

        public void set(T value) {
            this.value = value;
        }
    }

    @Test
    void typeTokenGivesTheParameterTypes() {
        assertThat(methods(new TypeToken<Box<List<UUID>>>() {}.type())
                        .get("set(List)")
                        .parameterTypes())
                .containsExactly(new TypeToken<List<UUID>>() {}.type());
    }
}
