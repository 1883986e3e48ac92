package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.check.Ref.Owner;
import dev.plait.runtime.internal.check.Thing.Role;
import dev.plait.runtime.internal.codec.Types;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What may refer to what, over all methods of one shared class and regardless of their order. It only grows. */
final class Heap {
    private static final int MAX_UNKNOWN_DEPTH = 3;

    private final Map<Object, Thing> things = new HashMap<>();

    /** Holds, for each field, all that was ever assigned to it in any instance. */
    private final Thing anyInstance = new Thing(Role.UNKNOWN);

    /** Counts additions, so that a walk can tell whether it must be repeated. */
    int version;

    Thing thing(Object key, Role role) {
        Thing thing = things.get(key);
        if (thing == null) {
            thing = new Thing(role);
            things.put(key, thing);
        }
        return thing;
    }

    void add(Thing holder, Object slot, Set<Ref> refs) {
        if (!holder.slot(slot).containsAll(refs)) {
            holder.slots.put(slot, union(holder.slot(slot), refs));
            version++;
        }
    }

    void store(Set<Ref> holders, Object slot, Set<Ref> refs) {
        for (Ref holder : holders) {
            add(holder.thing, slot, refs);
        }
        if (slot instanceof Field) {
            add(anyInstance, slot, refs);
        }
    }

    Set<Ref> field(Set<Ref> holders, Field field) {
        Set<Ref> found = new LinkedHashSet<>();
        for (Ref holder : holders) {
            boolean isTransient = Modifier.isTransient(field.getModifiers());
            if (holder.isRoot()) {
                found.addAll(anyValue(field, isTransient ? Owner.TRANSIENT : Owner.STATE, field.getName(), false));
            } else if (holder.owner != Owner.LOCAL) {
                found.addAll(
                        anyValue(field, isTransient ? Owner.TRANSIENT : holder.owner, holder.via, holder.withinEntry));
            } else {
                found.addAll(holder.thing.slot(field));
                if (holder.thing.role == Role.UNKNOWN) {
                    found.add(Ref.local(thing(List.of(field), Role.UNKNOWN)));
                }
            }
        }
        return found;
    }

    /** All that a field of a long-lived object may hold. */
    Set<Ref> anyValue(Field field, Owner owner, String via, boolean withinEntry) {
        Set<Ref> found = new LinkedHashSet<>();
        Thing unknown = thing(field, Role.UNKNOWN);
        unknown.hashOrdered = JdkKnowledge.isHashOrdered(field.getType());
        for (Ref assigned : anyInstance.slot(field)) {
            unknown.hashOrdered &= assigned.thing.type == null;
            found.add(assigned.isRoot() ? assigned : new Ref(lasting(assigned.thing), owner, via, withinEntry));
        }
        found.add(new Ref(unknown, owner, via, withinEntry));
        return found;
    }

    /** The fields of long-lived objects are looked up by class, so one thing can stand for all instances of a class. */
    private Thing lasting(Thing thing) {
        if (thing.type == null
                || Types.isJdk(thing.type)
                || JdkKnowledge.isContainer(thing.type)
                || thing.role != Role.MADE) {
            return thing;
        }
        Thing any = thing(thing.type, Role.MADE);
        any.type = thing.type;
        return any;
    }

    Set<Ref> elements(Set<Ref> holders) {
        Set<Ref> found = new LinkedHashSet<>();
        for (Ref holder : holders) {
            Thing thing = holder.thing;
            for (Ref element : thing.slot(Thing.ELEMENTS)) {
                boolean asItIs = holder.owner == Owner.LOCAL || element.isRoot();
                found.add(asItIs ? element : new Ref(lasting(element.thing), holder.owner, holder.via, true));
            }
            if (thing.role == Role.UNKNOWN) {
                Thing unknown = thing.depth == MAX_UNKNOWN_DEPTH ? thing : thing(thing, Role.UNKNOWN);
                unknown.depth = Math.min(thing.depth + 1, MAX_UNKNOWN_DEPTH);
                found.add(new Ref(unknown, holder.owner, holder.via, holder.owner != Owner.LOCAL));
            }
        }
        return found;
    }

    /** The collections that the references are, or are entry sets of. */
    static Set<Ref> behindViews(Set<Ref> refs) {
        Set<Ref> found = refs;
        for (Ref ref : refs) {
            found = union(found, ref.thing.slot(Thing.BACKING));
        }
        return found;
    }

    static Set<Ref> tainted(Set<Ref> refs) {
        Set<Ref> found = Set.of();
        for (Ref ref : refs) {
            if (ref.thing.role == Role.TAINTED) {
                found = union(found, Set.of(ref));
            }
        }
        return found;
    }

    /** Sets of references are never changed, so they can be shared. */
    static Set<Ref> union(Set<Ref> a, Set<Ref> b) {
        if (a.containsAll(b)) {
            return a;
        }
        Set<Ref> both = new LinkedHashSet<>(a);
        both.addAll(b);
        return both;
    }
}
