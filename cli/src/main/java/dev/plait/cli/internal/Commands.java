package dev.plait.cli.internal;

import dev.plait.runtime.PlaitException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;

/** What every Plait command line has in common. */
public final class Commands {
    private Commands() {}

    /** A failure that Plait foresaw is told in one line; any other is a bug, and keeps its stack trace. */
    public static CommandLine of(Object root) {
        CommandLine line = new CommandLine(root);
        CommandLine.IParameterExceptionHandler usual = line.getParameterExceptionHandler();
        return line.setExpandAtFiles(false)
                .setParameterExceptionHandler((mistake, args) -> {
                    String inSettings = Configuration.explain(mistake);
                    if (inSettings == null) {
                        return usual.handleParseException(mistake, args);
                    }
                    CommandLine command = mistake.getCommandLine();
                    command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + inSettings);
                    return CommandLine.ExitCode.USAGE;
                })
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (!(failure instanceof PlaitException)) {
                        throw failure;
                    }
                    String name = command.getCommandSpec().qualifiedName();
                    command.getErr().println(name + ": " + printable(String.valueOf(failure.getMessage())));
                    return CommandLine.ExitCode.SOFTWARE;
                });
    }

    /** Passes on an option that was given. If it is refused, that is wrong usage. */
    static <T> void set(CommandSpec spec, String option, @Nullable T value, Consumer<T> setter) {
        try {
            if (value != null) {
                setter.accept(value);
            }
        } catch (PlaitException e) {
            throw new ParameterException(
                    spec.commandLine(), option + ": " + printable("" + e.getMessage()), spec.findOption(option), null);
        }
    }

    /** The messages of some of these are a bare path. */
    static String explain(IOException failure) {
        if (failure instanceof FileAlreadyExistsException e) {
            return e.getFile() + " exists. Add --force to replace it.";
        }
        if (failure instanceof NoSuchFileException) {
            return "There is no such file. Check the path.";
        }
        if (failure instanceof AccessDeniedException e) {
            return "Access to " + e.getFile() + " is denied. Check its permissions.";
        }
        return String.valueOf(failure.getMessage());
    }

    /** Shows control characters as escapes, so that a name or a server's words cannot steer the terminal. */
    static String printable(String text) {
        return escape(text, c -> Character.isISOControl(c) && c != '\n');
    }

    /** Writes nulls, booleans, numbers, text, lists and maps, on one line of ASCII. */
    static String json(@Nullable Object value) {
        return json(value, c -> c > '~');
    }

    /** The same, but of the characters beyond ASCII it escapes only the chosen ones. */
    static String json(@Nullable Object value, IntPredicate unsafe) {
        if (value instanceof Map<?, ?> fields) {
            StringJoiner text = new StringJoiner(", ", "{", "}");
            fields.forEach((name, field) -> text.add(json(name, unsafe) + ": " + json(field, unsafe)));
            return text.toString();
        } else if (value instanceof List<?> items) {
            StringJoiner text = new StringJoiner(", ", "[", "]");
            items.forEach(item -> text.add(json(item, unsafe)));
            return text.toString();
        } else if (value instanceof String text) {
            return '"' + escape(text.replace("\\", "\\\\").replace("\"", "\\\""), unsafe.or(c -> c < ' ')) + '"';
        }
        return String.valueOf(value);
    }

    static String escape(String text, IntPredicate unsafe) {
        int safe = 0;
        while (safe < text.length() && text.charAt(safe) <= '~' && !unsafe.test(text.charAt(safe))) {
            safe++;
        }
        StringBuilder out = new StringBuilder(text.length()).append(text, 0, safe);
        text.substring(safe).codePoints().forEach(c -> {
            if (!unsafe.test(c)) {
                out.appendCodePoint(c);
            } else if (c == '\n' || c == '\t') {
                out.append(c == '\n' ? "\\n" : "\\t");
            } else {
                for (char unit : Character.toChars(c)) {
                    out.append("\\u").append(HexFormat.of().toHexDigits(unit));
                }
            }
        });
        return out.toString();
    }

    /** Reads the version from the jar's manifest. */
    public static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Commands.class.getPackage().getImplementationVersion();
            return new String[] {"plait " + Objects.requireNonNullElse(version, "(unpackaged build)")};
        }
    }
}
