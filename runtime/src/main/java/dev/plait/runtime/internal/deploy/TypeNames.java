package dev.plait.runtime.internal.deploy;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.codec.Types;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads what {@link Type#getTypeName} writes, as in {@code a.Box<java.util.List<int[]>>}. It initializes no class. */
public final class TypeNames {
    private static final int MAX_DEPTH = 32;
    private static final Pattern NAME = Pattern.compile("(?:\\? extends )?([^<>,\\[\\] ]+)");
    private static final List<Class<?>> PRIMITIVES = List.of(
            boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class);

    private final String text;
    private final ClassLoader loader;
    private int position;

    private TypeNames(String text, ClassLoader loader) {
        this.text = text;
        this.loader = loader;
    }

    public static String rawNameOf(String typeName) {
        int bracket = typeName.indexOf('<');
        return bracket < 0 ? typeName : typeName.substring(0, bracket);
    }

    /** A wildcard becomes its upper bound, as it does when values are stored. */
    public static Type parse(String typeName, ClassLoader loader) {
        TypeNames parser = new TypeNames(typeName, loader);
        Type type = parser.type(0);
        if (parser.position != typeName.length()) {
            throw parser.unreadable();
        }
        return type;
    }

    private Type type(int depth) {
        Matcher name = NAME.matcher(text).region(position, text.length());
        if (depth > MAX_DEPTH || !name.lookingAt() || name.group(1).startsWith("?")) {
            throw unreadable();
        }
        position = name.end();
        Class<?> raw = load(name.group(1));
        Type type = raw;
        if (take("<")) {
            List<Type> arguments = new ArrayList<>();
            do {
                arguments.add(type(depth + 1));
            } while (take(", "));
            if (!take(">") || arguments.size() != raw.getTypeParameters().length) {
                throw unreadable();
            }
            type = Types.applied(raw, arguments);
        }
        for (int dimensions = depth; take("[]"); dimensions++) {
            if (dimensions > MAX_DEPTH) {
                throw unreadable();
            }
            type = Types.arrayOf(type);
        }
        return type;
    }

    private boolean take(String expected) {
        boolean found = text.startsWith(expected, position);
        position += found ? expected.length() : 0;
        return found;
    }

    private Class<?> load(String name) {
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        try {
            return Class.forName(name, false, loader);
        } catch (ClassNotFoundException e) {
            throw new PlaitException(
                    "The deployment '" + loader.getName() + "' lacks " + name + ", which " + text
                            + " needs. Deploy it again together with that class.",
                    e);
        }
    }

    private PlaitException unreadable() {
        return new PlaitException("The deployed class does not fit the type " + text + ". Spell out its type arguments,"
                + " and deploy the version that this client has.");
    }
}
