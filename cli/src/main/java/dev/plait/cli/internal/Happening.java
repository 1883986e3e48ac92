package dev.plait.cli.internal;

import dev.plait.runtime.internal.codec.Documents;
import dev.plait.runtime.internal.object.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Something that an entry did, in a form that needs no class of the application's. */
record Happening(String kind, Map<String, @Nullable Object> details) {
    /** The collections' calls that take keys and values as bytes. */
    private static final Pattern PACKING = Pattern.compile("(leaf(Set|Put|Delete)|(list|queue)(Append|Splice))\\(");

    static Happening of(String kind, @Nullable Object... pairs) {
        return new Happening(kind, Output.facts(pairs));
    }

    /** Null for a step that only keeps Plait's own books. */
    static @Nullable Happening ofStep(Op step) {
        if (step instanceof Op.Invocation call) {
            List<@Nullable Object> arguments = new ArrayList<>();
            for (byte[] argument : call.arguments()) {
                boolean isKey = arguments.isEmpty() && call.name().startsWith("leaf");
                arguments.add(
                        PACKING.matcher(call.name()).lookingAt()
                                ? Documents.ofPacked(argument, isKey)
                                : Documents.ofStored(argument));
            }
            return of("call", "method", methodOf(call), "arguments", arguments);
        } else if (step instanceof Op.Creation creation) {
            return of(
                    "create",
                    "type",
                    creation.life().signature().shownName(),
                    "state",
                    Documents.ofStored(creation.state()));
        } else if (step instanceof Op.Reversion reversion) {
            return of("rollback", "to", reversion.target());
        }
        return step instanceof Op.Deletion ? of("delete") : step instanceof Op.Renewal ? of("renew") : null;
    }

    static String methodOf(Op.Invocation call) {
        int parameters = call.name().lastIndexOf('(');
        return parameters < 0 ? call.name() : call.name().substring(0, parameters);
    }

    /** As in {@code deposit(100)} or {@code put key="a" value=1}. */
    String describe(Function<@Nullable Object, String> quote) {
        if (details.get("arguments") instanceof List<?> arguments) {
            return arguments.stream().map(quote).collect(Collectors.joining(", ", details.get("method") + "(", ")"));
        }
        StringBuilder text = new StringBuilder(kind);
        details.forEach(
                (name, value) -> text.append(' ').append(name).append('=').append(quote.apply(value)));
        return text.toString();
    }
}
