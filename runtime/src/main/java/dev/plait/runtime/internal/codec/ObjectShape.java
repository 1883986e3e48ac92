package dev.plait.runtime.internal.codec;

import dev.plait.runtime.DroppedFields;
import dev.plait.runtime.internal.codec.SimpleShapes.OfOptional;
import dev.plait.runtime.internal.codec.Tree.Shared;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A record or plain class, as a map from field names. Nulls are stored too: only an absent field takes its default. */
final class ObjectShape extends Shape {
    private record Slot(String name, Field field, Shape shape, int index) {}

    private final Anatomy anatomy;
    private final boolean isRecord;
    private final Map<String, Slot> slots = new LinkedHashMap<>();
    private final Set<String> dropped = new HashSet<>();

    ObjectShape(Type type) {
        super(type);
        anatomy = Anatomy.of(boxed);
        isRecord = boxed.isRecord();
        for (Class<?> level = boxed; level != null; level = level.getSuperclass()) {
            DroppedFields former = level.getDeclaredAnnotation(DroppedFields.class);
            if (former != null) {
                dropped.addAll(Arrays.asList(former.value()));
            }
        }
    }

    void add(Field field, Shape shape) {
        String name = Types.storedName(field, field.getName());
        if (slots.put(name, new Slot(name, field, shape, slots.size())) != null) {
            throw new Fault("another field is also stored as " + name + ". Rename one, or give it a @StoredAs.");
        }
        if (dropped.contains(name)) {
            throw new Fault("its name is among the @DroppedFields, so old data would fill it. Give it another name.");
        }
    }

    @Override
    Object write(Object value, Writing writing) {
        if (value.getClass() != boxed) {
            throw subclass(value);
        }
        Map<String, @Nullable Object> node = new LinkedHashMap<>();
        for (Slot slot : slots.values()) {
            try {
                if (slot.shape() instanceof ContainerShape && !isRecord && anatomy.hasEmptyConstructor()) {
                    writing.initial = () -> Anatomy.get(slot.field(), anatomy.construct());
                }
                node.put(slot.name(), writing.write(slot.shape(), Anatomy.get(slot.field(), value)));
                writing.initial = null;
            } catch (Fault fault) {
                throw fault.within("." + slot.field().getName());
            }
        }
        if (isRecord) {
            anatomy.remake(anatomy.components(value));
        }
        return node;
    }

    @Override
    Object read(Object node, Reading reading, @Nullable Shared self) {
        Map<?, ?> stored = Tree.fields(node);
        Object instance = null;
        if (!isRecord) {
            instance = anatomy.hasEmptyConstructor() ? anatomy.construct() : anatomy.make();
            if (self != null) {
                self.decoded = instance;
            }
        }
        @Nullable Object[] components = new Object[isRecord ? slots.size() : 0];
        int found = 0;
        for (Map.Entry<?, ?> field : stored.entrySet()) {
            Slot slot = slots.get(field.getKey());
            if (slot == null) {
                if (!dropped.contains(field.getKey())) {
                    reading.onUnknown.accept(new UnknownField(boxed, (String) field.getKey()));
                }
                continue;
            }
            found++;
            try {
                if (instance == null) {
                    components[slot.index()] = reading.read(slot.shape(), field.getValue());
                } else {
                    reading.initial =
                            slot.shape() instanceof ContainerShape ? Anatomy.get(slot.field(), instance) : null;
                    Anatomy.set(slot.field(), instance, reading.read(slot.shape(), field.getValue()));
                    reading.initial = null;
                }
            } catch (Fault fault) {
                throw fault.within("." + slot.field().getName());
            }
        }
        if (found < slots.size()) {
            addDefaults(stored, instance, components);
        }
        return instance == null ? anatomy.make(components) : instance;
    }

    private void addDefaults(Map<?, ?> stored, @Nullable Object instance, @Nullable Object[] components) {
        Object defaults = isRecord && anatomy.hasEmptyConstructor() ? anatomy.construct() : instance;
        for (Slot slot : slots.values()) {
            if (stored.containsKey(slot.name())) {
                continue;
            }
            Object value = defaults == null
                    ? Array.get(Array.newInstance(slot.field().getType(), 1), 0)
                    : Anatomy.get(slot.field(), defaults);
            if (value == null && slot.shape() instanceof OfOptional optional) {
                value = optional.of(null);
            }
            if (instance == null) {
                components[slot.index()] = value;
            } else {
                Anatomy.set(slot.field(), instance, value);
            }
        }
    }

    @Override
    boolean madeFirst(Object value) {
        return !isRecord;
    }

    @Override
    Set<String> fieldNames() {
        return slots.keySet();
    }

    @Override
    List<Shape> parts() {
        return slots.values().stream().map(Slot::shape).toList();
    }

    @Override
    Object carry(Object stored, Object rewritten) {
        Map<Object, @Nullable Object> merged = new LinkedHashMap<>(Tree.fields(rewritten));
        for (Map.Entry<?, ?> field : Tree.fields(stored).entrySet()) {
            Slot slot = slots.get(field.getKey());
            if (slot != null && merged.containsKey(slot.name())) {
                try {
                    merged.put(slot.name(), CarryOver.carry(slot.shape(), field.getValue(), merged.get(slot.name())));
                } catch (Fault fault) {
                    throw fault.within("." + slot.field().getName());
                }
            } else if (slot == null && !dropped.contains(field.getKey()) && !merged.containsKey(field.getKey())) {
                merged.put(field.getKey(), field.getValue());
            }
        }
        return merged;
    }
}
