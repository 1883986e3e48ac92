package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.check.Effect.Sort;
import dev.plait.runtime.internal.codec.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.BaseStream;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.Type;

/**
 * One call into code that is not read, judged by its name and signature. A view, an iterator and a map's entry count as
 * the collection itself; a copy or a stream is a new thing with the same elements.
 */
final class LibraryCall {
    private static final Set<String> ORDERED_SCANS =
            Set.of("iterator", "spliterator", "forEach", "stream", "parallelStream", "toArray", "keys", "elements");
    private static final Set<String> UNORDERED_SCANS = Set.of(
            "size",
            "isEmpty",
            "containsValue",
            "removeIf",
            "replaceAll",
            "firstKey",
            "lastKey",
            "firstEntry",
            "lastEntry");

    /** These take a collection without depending on its order. */
    private static final Set<String> ORDER_BLIND =
            Set.of("containsAll", "removeAll", "retainAll", "disjoint", "frequency", "min", "max");

    private final Site site;
    private final Heap heap;
    private final Call call;
    private final Class<?> owner;
    private final String name;
    private final List<Class<?>> parameters = new ArrayList<>();

    /** What the call is given: its last plain argument, or the elements of the collections among its arguments. */
    private Set<Ref> given = Set.of();

    private Set<Ref> callbackResults = Set.of();

    LibraryCall(Site site, Call call, Class<?> owner) {
        this.site = site;
        this.heap = site.walk().heap;
        this.call = call;
        this.owner = owner;
        this.name = call.name();
        for (Type parameter : Type.getArgumentTypes(call.descriptor())) {
            parameters.add(load(parameter));
        }
    }

    private Class<?> load(Type type) {
        Class<?> loaded = type.getSort() >= Type.ARRAY ? site.walk().files.load(type.getInternalName()) : null;
        return loaded == null ? void.class : loaded;
    }

    Set<Ref> run() {
        if (isPassThrough()) {
            Set<Ref> first = call.arguments().get(0);
            return name.equals("requireNonNullElse")
                    ? Heap.union(first, call.arguments().get(1))
                    : first;
        }
        takeArguments();
        int writesBefore = site.walk().writes;
        runCallbacks();
        if (call.isStatic()) {
            int mutated = JdkKnowledge.mutatedArgument(owner, name);
            if (mutated >= 0) {
                site.mutate(call.arguments().get(mutated), false);
            }
        } else if (call.isConstructor()) {
            heap.store(call.receiver(), Thing.ELEMENTS, given);
        } else {
            actOnReceiver(site.walk().writes > writesBefore);
        }
        return result(load(Type.getReturnType(call.descriptor())));
    }

    private boolean isPassThrough() {
        return (owner == Objects.class && name.startsWith("requireNonNull"))
                || (owner == Arrays.class && name.equals("asList"))
                || (owner == Collections.class
                        && (name.startsWith("unmodifiable")
                                || name.startsWith("synchronized")
                                || name.equals("newSetFromMap")));
    }

    private void takeArguments() {
        for (int i = 0; i < parameters.size(); i++) {
            Class<?> parameter = parameters.get(i);
            Set<Ref> argument = call.arguments().get(i);
            if (JdkKnowledge.isContainer(parameter)) {
                boolean target = i == 0 && call.isStatic() && JdkKnowledge.mutatedArgument(owner, name) == 0;
                site.scan(
                        argument,
                        !target && Types.isJdk(owner) && !ORDER_BLIND.contains(name) && !targetIgnoresOrder());
            }
            if (JdkKnowledge.isContainer(parameter)
                    || Object[].class.isAssignableFrom(parameter)
                    || parameter == Stream.class) {
                given = Heap.union(given, heap.elements(argument));
            } else if (parameter == Object.class) {
                given = call.isStatic() ? Heap.union(given, argument) : argument;
            }
        }
    }

    private boolean targetIgnoresOrder() {
        if (call.isStatic()) {
            return owner == Set.class || owner == Map.class || owner == EnumSet.class;
        }
        boolean ignores = JdkKnowledge.isSorted(owner);
        for (Ref target : call.receiver()) {
            ignores |=
                    target.thing.hashOrdered || (target.thing.type != null && JdkKnowledge.isSorted(target.thing.type));
        }
        return ignores;
    }

    private void runCallbacks() {
        // An accumulator is no element, and taking it for one would make filling it look like a change of state.
        boolean accumulates = name.equals("reduce") || name.equals("collect");
        Set<Ref> elements = accumulates ? Set.of() : heap.elements(call.receiver());
        for (int i = 0; i < parameters.size(); i++) {
            if (parameters.get(i).isInterface() && !JdkKnowledge.isContainer(parameters.get(i))) {
                callbackResults = Heap.union(
                        callbackResults,
                        site.walk().callBack(site, call.arguments().get(i), parameters.get(i), elements));
            }
        }
    }

    private void actOnReceiver(boolean callbackWrites) {
        if (JdkKnowledge.isContainer(owner) && (ORDERED_SCANS.contains(name) || UNORDERED_SCANS.contains(name))) {
            site.scan(call.receiver(), callbackWrites || ORDERED_SCANS.contains(name));
        }
        if (JdkKnowledge.mutatesReceiver(owner, name)) {
            boolean entry = (JdkKnowledge.hasEntries(owner) || owner == BitSet.class) && !name.equals("clear");
            site.mutate(call.receiver(), entry || (owner == BitSet.class && !parameters.isEmpty()));
            if (!name.startsWith("remove") && !name.startsWith("retain")) {
                boolean computes = name.startsWith("compute") || name.equals("merge");
                heap.store(
                        call.receiver(),
                        Thing.ELEMENTS,
                        Heap.union(
                                name.startsWith("compute") ? Set.of() : given, computes ? callbackResults : Set.of()));
            }
        }
        for (Ref ref : call.receiver()) {
            if (ref.thing.accessOrdered && (name.equals("get") || name.equals("getOrDefault"))) {
                site.mutate(Set.of(ref), true);
            }
            if (ref.owner == Ref.Owner.STATIC
                    && JdkKnowledge.isAtomic(owner)
                    && !JdkKnowledge.mutatesReceiver(owner, name)) {
                site.noteStatic("reads", ref.via);
            } else if (ref.owner == Ref.Owner.STATIC || ref.owner == Ref.Owner.TRANSIENT) {
                String hazard = JdkKnowledge.hazardOutsideState(owner, ref.via);
                if (hazard != null) {
                    site.note(Sort.HAZARD, hazard);
                }
            }
        }
    }

    private Set<Ref> result(Class<?> type) {
        if (type == void.class || type == String.class) {
            return Set.of();
        } else if (call.isStatic()) {
            return staticResult(type);
        }
        Set<Ref> elements = heap.elements(call.receiver());
        if (name.equals("entrySet")) {
            Thing view = made(call.receiver());
            heap.add(view, Thing.BACKING, call.receiver());
            return Set.of(Ref.local(view));
        } else if (name.equals("collect") && parameters.size() == 1) {
            Thing result = made(Set.of());
            for (Ref collector : call.arguments().get(0)) {
                result.hashOrdered |= collector.thing.hashOrdered;
                heap.add(result, Thing.ELEMENTS, collector.thing.keepsElements ? elements : Set.of());
            }
            return Set.of(Ref.local(result));
        } else if (name.equals("clone")) {
            Thing clone = made(elements);
            for (Ref original : call.receiver()) {
                clone.hashOrdered |= original.thing.hashOrdered;
            }
            return Set.of(Ref.local(clone));
        } else if (type == Object.class) {
            if (name.equals("reduce") || name.equals("collect") || name.equals("getKey") || name.endsWith("Key")) {
                return Set.of();
            }
            boolean fallsBack = name.equals("getOrDefault") || name.equals("orElse");
            return Heap.union(Heap.union(elements, callbackResults), fallsBack ? given : Set.of());
        } else if (BaseStream.class.isAssignableFrom(type)
                || type == Optional.class
                || type.isArray()
                || name.equals("toList")) {
            boolean maps = name.startsWith("map");
            return Set.of(Ref.local(made(
                    name.startsWith("flatMap") ? heap.elements(callbackResults) : maps ? callbackResults : elements)));
        }
        boolean view = JdkKnowledge.hasEntries(type) || (type == owner && JdkKnowledge.mutatesReceiver(owner, name));
        return view && Types.isJdk(owner) ? call.receiver() : Set.of();
    }

    private Set<Ref> staticResult(Class<?> type) {
        if (!Types.isJdk(owner)) {
            return Set.of();
        } else if (type == Object.class) {
            return given;
        }
        Thing result = made(given);
        if (owner == Collectors.class) {
            boolean supplied = parameters.contains(Supplier.class);
            result.keepsElements = name.endsWith("List") || name.endsWith("Set") || name.equals("toCollection");
            result.hashOrdered |=
                    !supplied && (name.endsWith("Set") || name.endsWith("Map") || name.startsWith("groupingBy"));
            for (Ref made : callbackResults) {
                result.hashOrdered |= supplied && made.thing.hashOrdered && made.owner == Ref.Owner.LOCAL;
            }
        } else if (owner == Set.class || owner == Map.class) {
            // With at most one entry there is only one order.
            boolean single = name.equals("entry")
                    || (name.equals("of")
                            && parameters.size() <= (owner == Set.class ? 1 : 2)
                            && !parameters.contains(Object[].class));
            result.hashOrdered = !single;
        } else {
            result.hashOrdered = JdkKnowledge.isHashOrdered(owner);
        }
        return Set.of(Ref.local(result));
    }

    private Thing made(Set<Ref> elements) {
        Thing thing = site.thing(name);
        heap.add(thing, Thing.ELEMENTS, elements);
        return thing;
    }
}
