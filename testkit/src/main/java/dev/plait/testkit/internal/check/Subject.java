package dev.plait.testkit.internal.check;

import dev.plait.runtime.Codec;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.check.SharedMethod;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.object.Counters;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Operation;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The class under test, as a client sees it. */
public final class Subject {
    /** Their results may depend on identity or on the order of a hash table, and their arguments are of any class. */
    private static final Set<String> INCIDENTAL = Set.of("toString", "equals", "hashCode", "canEqual");

    final Codecs codecs;
    final ObjectClass type;

    /** All accessors and mutators, in an order that is the same in every JVM. */
    final List<Operation> operations = new ArrayList<>();

    /** Those that are to be called. */
    final List<Operation> called;

    public Subject(Type type, Map<Class<?>, Codec<?>> codecs, Set<String> skipped) {
        this.codecs = new Codecs(codecs);
        this.type = new ObjectClass(type, this.codecs, null, new Counters(), () -> 0);
        for (Operation operation : this.type.operations()) {
            if (operation.method().kind() != SharedMethod.Kind.TRANSACTIONAL) {
                operations.add(operation);
            }
        }
        operations.sort(Comparator.comparing(one -> nameOf(one) + one.method().parameterTypes()));
        for (String name : skipped) {
            if (this.type.operations().stream().noneMatch(one -> nameOf(one).equals(name))) {
                throw new PlaitException(this + " has no method " + name + " to skip.");
            }
        }
        called = operations.stream()
                .filter(one -> !skipped.contains(nameOf(one)))
                .filter(one -> one.isLogged() || !INCIDENTAL.contains(nameOf(one)))
                .toList();
        if (mutators().isEmpty()) {
            throw new PlaitException(this + " has no mutator to call, so there is nothing to check.");
        }
    }

    public Op.Creation creation(@Nullable Object initial) {
        if (initial == null && !type.hasEmptyConstructor()) {
            throw new PlaitException(this + " has no empty constructor. Give its first state to startingFrom(...).");
        }
        return type.creation(initial, 1);
    }

    List<Operation> mutators() {
        return called.stream().filter(Operation::isLogged).toList();
    }

    static String nameOf(Operation operation) {
        return operation.method().method().getName();
    }

    @Override
    public String toString() {
        return type.rawClass().getSimpleName();
    }
}
