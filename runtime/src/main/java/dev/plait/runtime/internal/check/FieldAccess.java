package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.check.Effect.Sort;
import dev.plait.runtime.internal.check.Ref.Owner;
import dev.plait.runtime.internal.codec.Handles;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Set;
import org.objectweb.asm.tree.FieldInsnNode;

/** Interprets the four instructions that read and write fields. */
final class FieldAccess {
    private FieldAccess() {}

    /** Whether the field is one through which a transactional method reaches other objects. */
    static boolean isHandle(Field field) {
        boolean outsideState = Modifier.isTransient(field.getModifiers()) || Modifier.isStatic(field.getModifiers());
        return Handles.isPlaitApi(field.getType()) || (outsideState && Handles.isAnnotated(field.getType()));
    }

    static Set<Ref> read(Site site, FieldInsnNode access, Set<Ref> holders) {
        Field field = site.walk().files.field(access);
        if (field == null || (Handles.isLogger(field.getType()) && !site.walk().onView)) {
            return Set.of();
        }
        touch(site, field, holders, Sort.READS_FIELD);
        return isHandle(field) ? Set.of() : site.walk().heap.field(holders, field);
    }

    static void write(Site site, FieldInsnNode access, Set<Ref> holders, Set<Ref> value) {
        Field field = site.walk().files.field(access);
        if (field == null || !Modifier.isTransient(field.getModifiers())) {
            site.mutate(holders, false);
        }
        if (field != null) {
            touch(site, field, holders, Sort.WRITES_WHOLE);
            site.walk().heap.store(holders, field, value);
        }
    }

    private static void touch(Site site, Field field, Set<Ref> holders, Sort sort) {
        for (Ref holder : holders) {
            if (!holder.isRoot()) {
                continue;
            }
            if (isHandle(field)) {
                // A constructor may be handed one; making or fetching it there is noted where that happens.
                if (sort == Sort.READS_FIELD || !site.code().node.name.equals("<init>")) {
                    site.note(Sort.USES_OTHER_OBJECT, field.getName());
                }
            } else if (site.walk().onView) {
                site.note(Sort.TOUCHES_VIEW_FIELD, field.getName());
            } else if (!Modifier.isTransient(field.getModifiers())) {
                site.walk().writes += sort == Sort.WRITES_WHOLE ? 1 : 0;
                site.note(sort, field.getName());
            }
        }
    }

    static Set<Ref> readStatic(Site site, FieldInsnNode access) {
        if (access.owner.equals("java/lang/System")) {
            site.note(Sort.HAZARD, JdkKnowledge.console(access.name));
        }
        Field field = site.walk().files.field(access);
        if (field == null || isExempt(field)) {
            return Set.of();
        }
        String name = name(field);
        if (isHandle(field)) {
            site.note(Sort.USES_OTHER_OBJECT, name);
            return Set.of();
        } else if (!Modifier.isFinal(field.getModifiers())) {
            site.noteStatic("reads", name);
            return Set.of();
        } else if (!field.isEnumConstant()) {
            site.walk().initialize(field.getDeclaringClass());
        }
        Set<Ref> values = site.walk().heap.anyValue(field, Owner.STATIC, name, false);
        for (Ref tainted : Heap.tainted(values)) {
            site.note(Sort.HAZARD, "reads " + name + ", whose initializer " + tainted.thing.label);
        }
        return values;
    }

    static void writeStatic(Site site, FieldInsnNode access, Set<Ref> value) {
        Field field = site.walk().files.field(access);
        if (field != null && !isExempt(field)) {
            site.noteStatic("changes", name(field));
            site.walk().heap.store(Set.of(), field, value);
        }
    }

    private static boolean isExempt(Field field) {
        return field.isSynthetic()
                || JdkKnowledge.isLogging(field.getType().getName().replace('.', '/'));
    }

    private static String name(Field field) {
        return field.getDeclaringClass().getSimpleName() + "." + field.getName();
    }
}
