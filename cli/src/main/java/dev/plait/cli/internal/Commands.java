package dev.plait.cli.internal;

import dev.plait.runtime.PlaitException;
import java.util.Objects;
import java.util.function.IntPredicate;
import picocli.CommandLine;

/** What every Plait command line has in common. */
public final class Commands {
    private Commands() {}

    /** A failure that Plait foresaw is told in one line; any other is a bug, and keeps its stack trace. */
    public static CommandLine of(Object root) {
        return new CommandLine(root)
                .setExpandAtFiles(false)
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

    /** Shows control characters as escapes, so that a name or a server's words cannot steer the terminal. */
    static String printable(String text) {
        return escape(text, c -> Character.isISOControl(c) && c != '\n');
    }

    static String jsonString(String text) {
        return '"' + escape(text, c -> c < ' ' || c > '~' || c == '"' || c == '\\') + '"';
    }

    private static String escape(String text, IntPredicate unsafe) {
        StringBuilder out = new StringBuilder();
        text.chars().forEach(c -> out.append(unsafe.test(c) ? String.format("\\u%04x", c) : String.valueOf((char) c)));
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
