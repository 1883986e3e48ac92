package dev.plait.testkit.internal.check;

import dev.plait.runtime.Bytes;
import dev.plait.runtime.internal.codec.Anatomy;
import dev.plait.runtime.internal.codec.Types;
import dev.plait.runtime.internal.object.Result;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.stream.BaseStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Spells values out, both to show them and to compare those whose classes have no {@code equals}. */
final class Texts {
    private static final int MAX_SHOWN = 400;

    private static final ClassValue<List<Field>> STORED_FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> level = type; !Types.isJdk(level); level = level.getSuperclass()) {
                for (Field field : level.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())
                            && !Anatomy.isTransient(field)
                            && !field.isSynthetic()
                            && field.trySetAccessible()) {
                        fields.add(field);
                    }
                }
            }
            return fields;
        }
    };

    private final boolean ignoreOrder;
    private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>());
    private boolean metHashTable;

    private Texts(boolean ignoreOrder) {
        this.ignoreOrder = ignoreOrder;
    }

    static String shown(@Nullable Object value) {
        return shortened(new Texts(false).of(value));
    }

    static String shortened(String text) {
        return text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
    }

    /**
     * What a call on this state did. The order of a hash table differs between readers, so where the state has one, the
     * order of a result does not count. It uses up a result that is a stream.
     */
    static String outcome(Result result, Object state) {
        Throwable thrown = result.thrown();
        if (thrown != null) {
            return "threw " + thrown.getClass().getSimpleName();
        }
        Object value = result.value();
        if (value == Result.SELF) {
            return "returned this";
        }
        Texts survey = new Texts(false);
        if (value != null && !Leaves.GENERATORS.containsKey(value.getClass())) {
            survey.of(state);
        }
        return "returned " + new Texts(survey.metHashTable).of(value);
    }

    static List<Field> storedFields(Class<?> type) {
        return STORED_FIELDS.get(type);
    }

    /** Makes text safe for one line of a terminal or a file, whatever its encoding. */
    static String escaped(String text) {
        StringBuilder escaped = new StringBuilder();
        text.chars()
                .forEach(c -> escaped.append(
                        c < ' ' || c > '~' ? "\\u" + HexFormat.of().toHexDigits((char) c) : String.valueOf((char) c)));
        return escaped.toString();
    }

    private String of(@Nullable Object value) {
        if (value == null) {
            return "null";
        } else if (!open.add(value)) {
            return "(cycle)";
        }
        String text = spell(value);
        open.remove(value);
        return text;
    }

    private String spell(Object value) {
        if (value instanceof CharSequence || value instanceof Character) {
            return '"' + escaped(value.toString().replace("\\", "\\\\").replace("\"", "\\\"")) + '"';
        } else if (value instanceof Enum<?> constant) {
            return constant.name();
        } else if (value instanceof Date date) {
            // Its own text depends on the default time zone, and drops the milliseconds.
            return date.toInstant().toString();
        } else if (value instanceof Bytes bytes) {
            return of(bytes.toArray());
        } else if (value instanceof Optional<?> optional) {
            return optional.map(item -> "Optional[" + of(item) + "]").orElse("Optional.empty");
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return of(entry.getKey()) + "=" + of(entry.getValue());
        } else if (value instanceof Map<?, ?> map) {
            return "{" + items(map.entrySet().iterator(), isHashTable(map)) + "}";
        } else if (value instanceof Collection<?> items) {
            return "[" + items(items.iterator(), isHashTable(items)) + "]";
        } else if (value instanceof Iterator<?> items) {
            return "[" + items(items, false) + "]";
        } else if (value instanceof BaseStream<?, ?> items) {
            return of(items.iterator());
        } else if (value.getClass().isArray()) {
            return of(IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)));
        } else if (Types.isJdk(value.getClass())) {
            return escaped(value.toString());
        }
        StringJoiner fields = new StringJoiner(", ", value.getClass().getSimpleName() + "(", ")");
        for (Field field : storedFields(value.getClass())) {
            try {
                fields.add(field.getName() + "=" + of(field.get(value)));
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(e);
            }
        }
        return fields.toString();
    }

    private String items(Iterator<?> items, boolean hashed) {
        metHashTable |= hashed;
        List<String> texts = new ArrayList<>();
        items.forEachRemaining(item -> texts.add(of(item)));
        if (hashed || ignoreOrder) {
            Collections.sort(texts);
        }
        return String.join(", ", texts);
    }

    /** A wrapper does not tell what it wraps, so every set and map counts that does not show its order. */
    private static boolean isHashTable(Object container) {
        return (container instanceof Set<?> || container instanceof Map<?, ?>)
                && !(container instanceof LinkedHashSet<?>
                        || container instanceof LinkedHashMap<?, ?>
                        || container instanceof SortedSet<?>
                        || container instanceof SortedMap<?, ?>);
    }
}
