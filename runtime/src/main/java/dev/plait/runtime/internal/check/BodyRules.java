package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.check.Effect.Sort;
import dev.plait.runtime.internal.check.SharedMethod.Kind;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says which effects each kind of method must not have, and what to do about them. */
final class BodyRules {
    private final Class<?> shared;
    private final ClassFiles files;
    private final Set<String> problems;
    private final Set<String> assignedByKeyed = new HashSet<>();
    private final Set<String> filledByKeyed = new HashSet<>();

    BodyRules(Class<?> shared, ClassFiles files, Set<String> problems) {
        this.shared = shared;
        this.files = files;
        this.problems = problems;
    }

    /** Returns whether the empty constructor, if there is one, is safe to run. */
    boolean check(List<SharedMethod> methods) {
        Map<Code, Kind> kinds = new LinkedHashMap<>();
        Map<Code, SharedMethod> checked = new LinkedHashMap<>();
        for (SharedMethod method : methods) {
            Code code = files.of(method.method());
            if (code != null) {
                kinds.put(code, method.kind());
                checked.put(code, method);
            }
        }
        Map<Code, List<Effect>> effects = new Analysis(shared, files, kinds).run();
        for (Map.Entry<Code, SharedMethod> method : checked.entrySet()) {
            if (method.getValue().keyParameters().length > 0) {
                for (Effect effect : effects.getOrDefault(method.getKey(), List.of())) {
                    if (effect.sort() == Sort.WRITES_WHOLE) {
                        assignedByKeyed.add(effect.subject());
                    } else if (effect.sort() == Sort.WRITES_ENTRY) {
                        filledByKeyed.add(effect.subject());
                    }
                }
            }
        }
        int before = problems.size();
        Code constructor = files.declared(shared, "<init>", "()V");
        if (constructor != null) {
            for (Effect effect : effects.getOrDefault(constructor, List.of())) {
                report(constructor, effect, inConstructor(effect));
            }
        }
        boolean constructorIsSafe = problems.size() == before;
        for (Map.Entry<Code, SharedMethod> method : checked.entrySet()) {
            List<Effect> own = effects.getOrDefault(method.getKey(), List.of());
            for (Effect effect : own) {
                report(method.getKey(), effect, inMethod(method.getValue(), effect));
                if (method.getValue().keyParameters().length > 0) {
                    report(method.getKey(), effect, inKeyedMethod(effect, own));
                }
            }
        }
        return constructorIsSafe;
    }

    private void report(Code root, Effect effect, @Nullable String complaint) {
        if (complaint != null) {
            boolean direct =
                    effect.code().owner == root.owner && effect.code().name().equals(root.name());
            String place = effect.code().place(effect.at());
            problems.add((direct ? place : root.place(null) + ", in " + place + ",") + " " + complaint);
        }
    }

    private static @Nullable String inConstructor(Effect effect) {
        String complaint = effect.sort() == Sort.USES_CALL_CONTEXT
                ? "uses CallContext, but no call is logged for it."
                : whenReplayed(effect);
        return complaint == null
                ? null
                : complaint + " Every reader runs the empty constructor for itself; to start from such a"
                        + " value, set it in a mutator or use create(name, initial).";
    }

    private static @Nullable String whenReplayed(Effect effect) {
        return switch (effect.sort()) {
            case HAZARD -> effect.subject();
            case USES_OTHER_OBJECT -> otherObject(effect);
            case ITERATES_HASH ->
                "iterates " + (effect.subject().isEmpty() ? "a collection" : effect.subject())
                        + " in hash order (HashMap, HashSet, Set.of, Map.of), which differs between processes. Use a LinkedHashMap,"
                        + " LinkedHashSet or sorted collection.";
            default -> null;
        };
    }

    private static String otherObject(Effect effect) {
        return "reaches another Plait object through " + effect.subject() + ". Do that in a @TransactionalMethod, or in"
                + " transact(...) around both calls.";
    }

    private @Nullable String inMethod(SharedMethod method, Effect effect) {
        Sort sort = effect.sort();
        if (method.kind() == Kind.TRANSACTIONAL) {
            if (sort == Sort.TOUCHES_VIEW_FIELD) {
                return "touches the field " + effect.subject()
                        + ", but a @TransactionalMethod runs on the view, whose fields are"
                        + " empty. Call an accessor or mutator instead.";
            }
            return sort == Sort.CALLS_WRITER && method.readOnly()
                    ? "is readOnly but calls the mutator " + effect.subject() + ". Remove readOnly."
                    : null;
        } else if (method.kind() == Kind.ACCESSOR) {
            if (sort == Sort.WRITES_WHOLE || sort == Sort.WRITES_ENTRY || sort == Sort.WRITES_WITHIN) {
                return "changes " + effect.subject() + " in an accessor, so the change would not be logged. Make it a"
                        + " @MutatorAccessor, or work on a copy.";
            }
            // Its arguments are the caller's own objects, of whatever class.
            return sort == Sort.USES_OTHER_OBJECT && !effect.subject().contains(".") ? otherObject(effect) : null;
        } else if (sort == Sort.THROWS
                && method.kind() == Kind.MUTATOR
                && effect.code().owner.isAssignableFrom(shared)) {
            return "throws in a @Mutator, which runs after the call has returned, so no caller could see it. Make it a"
                    + " @MutatorAccessor.";
        }
        return whenReplayed(effect);
    }

    private @Nullable String inKeyedMethod(Effect effect, List<Effect> all) {
        String field = effect.subject();
        if (effect.sort() == Sort.WRITES_WHOLE) {
            return "has a @ConflictKey but assigns " + field
                    + ", which all keys share. Keep that data per key in a map, or" + " remove the @ConflictKey.";
        }
        boolean seesOtherKeys = (effect.sort() == Sort.READS_WHOLE && filledByKeyed.contains(field))
                || (effect.sort() == Sort.READS_FIELD
                        && assignedByKeyed.contains(field)
                        && all.stream()
                                .noneMatch(own -> own.sort() == Sort.WRITES_WHOLE
                                        && own.subject().equals(field)));
        return seesOtherKeys
                ? "has a @ConflictKey but reads all of " + field
                        + ", which calls with other keys change, so conflicts would be"
                        + " missed. Remove the @ConflictKey."
                : null;
    }
}
