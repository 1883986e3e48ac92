package dev.plait.runtime.internal.check;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.internal.check.Effect.Sort;
import dev.plait.runtime.internal.check.Thing.Role;
import dev.plait.runtime.internal.codec.Handles;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.analysis.AnalyzerException;

/**
 * Follows one method through the application's helpers and lambdas, and gathers its effects.
 *
 * <p>It is a points-to analysis: each value is the set of things that it may refer to, with whether they were reached
 * from the state. That is what tells {@code items.add(x)} from {@code copy.add(x)}. It is a guard against mistakes, not
 * a proof: where it cannot see, as through reflection or an open interface, it assumes the best.
 */
@Slf4j
final class Walk {

    private static final int MAX_DEPTH = 40;

    final Analysis analysis;
    final ClassFiles files;
    final Heap heap;
    final Code root;

    /** Whether the method runs on a view, whose fields are empty and whose methods are intercepted. */
    final boolean onView;

    final List<Effect> effects = new ArrayList<>();

    /** Counts changes of state, to tell whether a callback made one. */
    int writes;

    /** Whether a limit kept a call from being followed. */
    boolean cutShort;

    /** Instructions interpreted, weighted by how many things their operands may be. */
    long work;

    private final Map<List<Object>, Set<Ref>> results = new HashMap<>();
    private final List<Object> stack = new ArrayList<>();

    Walk(Analysis analysis, Code root, boolean onView) {
        this.analysis = analysis;
        this.files = analysis.files;
        this.heap = analysis.heap;
        this.root = root;
        this.onView = onView;
    }

    void run() {
        List<Set<Ref>> operands = new ArrayList<>();
        if (!root.isStatic()) {
            operands.add(analysis.self);
        }
        for (org.objectweb.asm.Type parameter : org.objectweb.asm.Type.getArgumentTypes(root.node.desc)) {
            Class<?> type = parameter.getSort() == org.objectweb.asm.Type.OBJECT
                    ? files.load(parameter.getInternalName())
                    : null;
            Thing argument = heap.thing(List.of(root, operands.size()), Role.UNKNOWN);
            argument.hashOrdered = type != null && JdkKnowledge.isHashOrdered(type);
            boolean sibling = onView && type != null && files.isOwn(type) && type.isAssignableFrom(analysis.shared);
            operands.add(sibling ? analysis.self : Set.of(Ref.local(argument)));
        }
        enter(root, root, operands);
    }

    /** Learns what the class's constants hold. */
    void initialize(Class<?> type) {
        Code initializer = analysis.initialized.add(type) ? files.declared(type, "<clinit>", "()V") : null;
        if (initializer != null) {
            new Walk(analysis, initializer, false).run();
        }
    }

    private Set<Ref> enter(Code code, Object caller, List<Set<Ref>> operands) {
        List<Object> key = List.of(code, caller, operands);
        Set<Ref> known = results.get(key);
        if (known != null
                || code.isUnchecked()
                || code.node.name.startsWith("$jacoco")
                || Collections.frequency(stack, code) > 1) {
            return known == null ? Set.of() : known;
        } else if (work >= analysis.workPerWalk() || stack.size() >= MAX_DEPTH) {
            cutShort = true;
            return Set.of();
        }
        results.put(key, Set.of());
        int breadth = 1;
        for (Set<Ref> operand : operands) {
            breadth = Math.max(breadth, operand.size());
        }
        work += (long) breadth * code.node.instructions.size();
        stack.add(code);
        try {
            Set<Ref> result = Flow.run(this, code, caller, operands);
            results.put(key, result);
            return result;
        } catch (AnalyzerException | LinkageError e) {
            log.warn("{} cannot be analysed, so it goes unchecked", code.place(null), e);
            return Set.of();
        } finally {
            stack.remove(stack.size() - 1);
        }
    }

    Set<Ref> call(Site site, Call call) {
        Class<?> owner = files.load(call.owner());
        if (owner == null || JdkKnowledge.isLogging(call.owner())) {
            return Set.of();
        }
        String hazard = hazard(call, owner);
        if (hazard != null) {
            site.note(Sort.HAZARD, hazard);
            return taint(site, call, hazard);
        } else if (owner.getName().equals("dev.plait.runtime.CallContext")) {
            site.note(Sort.USES_CALL_CONTEXT, call.name());
            return Set.of();
        } else if (reachesOtherObject(call, owner)) {
            site.note(Sort.USES_OTHER_OBJECT, owner.getSimpleName() + "." + call.name());
            return Set.of();
        }
        Code named = files.resolve(owner, call.name(), call.descriptor());
        if (call.isStatic()
                || call.opcode() == Opcodes.INVOKESPECIAL
                || (named != null && Modifier.isPrivate(named.node.access))) {
            return named == null ? library(site, call, owner) : enter(named, site.at(), call.operands());
        }
        return dispatch(site, call, owner);
    }

    private @Nullable String hazard(Call call, Class<?> owner) {
        if (call.name().equals("hashCode") && call.arguments().isEmpty()) {
            boolean identity = owner.isEnum()
                    || (call.receiver().equals(analysis.self)
                            && (call.opcode() == Opcodes.INVOKESPECIAL
                                    ? owner == Object.class
                                    : files.resolve(analysis.shared, "hashCode", "()I") == null));
            return identity ? JdkKnowledge.identityHash(owner) : null;
        }
        return JdkKnowledge.hazard(call.owner(), call.name(), call.descriptor());
    }

    /** Only what a static initializer computes outlives the place where the hazard is reported. */
    private Set<Ref> taint(Site site, Call call, String hazard) {
        if (!root.node.name.equals("<clinit>")) {
            return Set.of();
        }
        Thing result = call.isConstructor() && !call.receiver().isEmpty()
                ? call.receiver().iterator().next().thing
                : site.thing("taint");
        result.role = Role.TAINTED;
        result.label = hazard;
        return Set.of(Ref.local(result));
    }

    /** An annotated class also serves as plain data: where the code makes the instance, or keeps it in a collection. */
    private boolean reachesOtherObject(Call call, Class<?> owner) {
        boolean api = Handles.isPlaitApi(owner) && !owner.isAssignableFrom(analysis.shared);
        if (call.isStatic() || call.isConstructor()) {
            return api && (call.name().equals("open") || call.name().equals("connect"));
        }
        for (Ref ref : call.receiver()) {
            if (ref.thing.type != null || (ref.owner == Ref.Owner.STATE && ref.withinEntry)) {
                return false;
            }
        }
        return api || (!call.receiver().isEmpty() && Handles.isAnnotated(owner) && !root.node.name.equals("equals"));
    }

    private Set<Ref> dispatch(Site site, Call call, Class<?> owner) {
        Map<Code, Set<Ref>> targets = new LinkedHashMap<>();
        Set<Ref> rest = new LinkedHashSet<>();
        Set<Ref> result = Set.of();
        for (Ref ref : call.receiver()) {
            Code target = ref.thing.type == null ? null : files.resolve(ref.thing.type, call.name(), call.descriptor());
            SharedMethod.Kind intercepted = onView && ref.isRoot() ? analysis.kinds.get(target) : null;
            if (intercepted != null) {
                if (intercepted.logged()) {
                    site.note(Sort.CALLS_WRITER, call.name());
                }
            } else if (ref.thing.lambda != null && ref.thing.label.equals(call.name())) {
                result = Heap.union(result, callLambda(site, ref.thing, call.arguments()));
            } else if (target != null) {
                targets.put(target, Heap.union(targets.getOrDefault(target, Set.of()), Set.of(ref)));
            } else {
                rest.add(ref);
            }
        }
        if (!rest.isEmpty() || call.receiver().isEmpty()) {
            Set<Code> candidates = files.candidates(owner, call.name(), call.descriptor());
            for (Code candidate : candidates) {
                targets.put(candidate, Heap.union(targets.getOrDefault(candidate, Set.of()), rest));
            }
            if (candidates.isEmpty()) {
                result = Heap.union(result, library(site, call.on(rest), owner));
            }
        }
        for (Map.Entry<Code, Set<Ref>> target : targets.entrySet()) {
            result = Heap.union(
                    result,
                    enter(target.getKey(), site.at(), call.on(target.getValue()).operands()));
        }
        return result;
    }

    private Set<Ref> library(Site site, Call call, Class<?> owner) {
        Set<Ref> result = new LibraryCall(site, call, owner).run();
        for (Set<Ref> operand : call.operands()) {
            result = Heap.union(result, Heap.tainted(operand));
        }
        return result;
    }

    /** Runs the lambdas, and the application's own implementations of an interface, that a library is given. */
    Set<Ref> callBack(Site site, Set<Ref> callbacks, Class<?> type, Set<Ref> argument) {
        Set<Ref> result = Set.of();
        List<Set<Ref>> arguments = List.of(argument, argument);
        for (Ref ref : callbacks) {
            if (ref.thing.lambda != null) {
                result = Heap.union(result, callLambda(site, ref.thing, arguments));
            } else if (ref.thing.type != null && files.isOwn(ref.thing.type) && !ref.isRoot()) {
                for (Method method : type.getMethods()) {
                    String descriptor = org.objectweb.asm.Type.getMethodDescriptor(method);
                    Code target = files.resolve(ref.thing.type, method.getName(), descriptor);
                    if (target != null) {
                        result = Heap.union(result, enter(target, site.at(), List.of(Set.of(ref), argument, argument)));
                    }
                }
            }
        }
        return result;
    }

    private Set<Ref> callLambda(Site site, Thing lambda, List<Set<Ref>> arguments) {
        Handle target = requireNonNull(lambda.lambda);
        if (stack.contains(lambda)) {
            return Set.of();
        }
        List<Set<Ref>> operands = new ArrayList<>();
        Set<Ref> made =
                target.getTag() == Opcodes.H_NEWINVOKESPECIAL ? site.allocate(files.load(target.getOwner())) : null;
        if (made != null) {
            operands.add(made);
        }
        for (int i = 0; i < lambda.captures; i++) {
            operands.add(lambda.slot(i));
        }
        operands.addAll(arguments);
        int opcode = switch (target.getTag()) {
            case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
            case Opcodes.H_INVOKESPECIAL, Opcodes.H_NEWINVOKESPECIAL -> Opcodes.INVOKESPECIAL;
            default -> Opcodes.INVOKEVIRTUAL;
        };
        stack.add(lambda);
        Set<Ref> result = call(site, Call.of(opcode, target.getOwner(), target.getName(), target.getDesc(), operands));
        stack.remove(stack.size() - 1);
        return made == null ? result : made;
    }
}
