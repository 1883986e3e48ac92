package dev.plait.cli.internal;

import static java.util.Objects.requireNonNull;

import dev.plait.cli.internal.ConfigFile.Setting;
import dev.plait.runtime.PlaitException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * Gives a command the options that its command line leaves out: from the environment, or else from a file. They join the
 * arguments, so that they are read and checked exactly as flags are.
 */
public final class Configuration implements CommandLine.IParameterPreprocessor {
    static final String OPTION = "--config";

    private static final String PREFIX = "PLAIT_";
    private static final List<String> YES = List.of("true", "yes", "on", "1");
    private static final List<String> NO = List.of("false", "no", "off", "0");

    /** A mistake in a setting, for which the list of flags would be no help. */
    private static final class Refusal extends ParameterException {
        Refusal(CommandLine command, String message) {
            super(command, Commands.printable(message));
        }
    }

    private final Map<String, String> environment = System.getenv();
    private final Map<OptionSpec, Setting> chosen = new LinkedHashMap<>();

    /** The message for a mistake that does not stand on the command line, or else null. */
    static @Nullable String explain(ParameterException mistake) {
        if (mistake instanceof Refusal) {
            return mistake.getMessage();
        }
        Setting setting = mistake.getCommandLine().getCommandSpec().preprocessor() instanceof Configuration own
                ? own.chosen.get(mistake.getArgSpec())
                : null;
        return setting == null
                ? null
                : Commands.printable(setting.source() + ": " + setting.key() + ": ")
                        + String.valueOf(mistake.getMessage())
                                .replaceFirst("^(Invalid value for option '\\S+'|--\\S+): ", "");
    }

    @Override
    @SuppressWarnings("JdkObsolete") // picocli chose the Stack.
    public boolean preprocess(
            Stack<String> args, CommandSpec spec, @Nullable ArgSpec unused, Map<String, Object> info) {
        if (args.contains("--help") || args.contains("-h")) {
            return false;
        }
        try {
            Map<String, OptionSpec> keys = keysOf(spec);
            String file = fileNamedBy(args);
            if (file != null && !file.isBlank()) {
                choose(ConfigFile.read(Path.of(file)), keys);
            }
            choose(fromEnvironment(keys.keySet()), keys);
            for (String argument : args) {
                chosen.remove(
                        argument.startsWith("--")
                                ? keys.get(argument.substring(2).replaceFirst("(?s)=.*", ""))
                                : null);
            }
            // At the bottom, they are read last and cannot come between a flag and its value.
            chosen.forEach((option, setting) -> args.addAll(0, argumentsFor(option, setting)));
            return false;
        } catch (PlaitException | InvalidPathException e) {
            throw new Refusal(spec.commandLine(), String.valueOf(e.getMessage()));
        }
    }

    /** A switch goes by its name both with and without "no-". */
    private static Map<String, OptionSpec> keysOf(CommandSpec spec) {
        Map<String, OptionSpec> keys = new TreeMap<>();
        for (OptionSpec option : spec.options()) {
            String key = option.longestName().substring(2);
            if (!option.hidden()
                    && !option.usageHelp()
                    && !option.versionHelp()
                    && !option.longestName().equals(OPTION)) {
                keys.put(key, option);
                if (option.negatable() || key.startsWith("no-")) {
                    keys.put(key.startsWith("no-") ? key.substring(3) : "no-" + key, option);
                }
            }
        }
        return keys;
    }

    /** The first argument is the last of the list. */
    private @Nullable String fileNamedBy(List<String> args) {
        for (int i = args.size() - 1; i >= 0; i--) {
            if (args.get(i).startsWith(OPTION + "=")) {
                return args.get(i).substring(OPTION.length() + 1);
            } else if (args.get(i).equals(OPTION) && i > 0) {
                return args.get(i - 1);
            }
        }
        return environment.get(PREFIX + "CONFIG");
    }

    /** Other variables that begin alike are not refused, since Kubernetes and the launcher have their own. */
    private List<Setting> fromEnvironment(Set<String> keys) {
        List<Setting> settings = new ArrayList<>();
        for (String key : keys) {
            String variable = PREFIX + key.toUpperCase(Locale.ROOT).replace('-', '_');
            String value = environment.getOrDefault(variable, "").strip();
            if (!value.isEmpty()) {
                settings.add(new Setting("The variable " + variable, key, value));
            }
        }
        return settings;
    }

    private void choose(List<Setting> settings, Map<String, OptionSpec> keys) {
        Map<OptionSpec, Setting> here = new LinkedHashMap<>();
        for (Setting given : settings) {
            String key = keys.keySet().stream()
                    .filter(known -> lettersOf(known).equals(lettersOf(given.key())))
                    .findAny()
                    .orElseThrow(() -> given.refused(
                            "'" + given.key() + "' is no setting. " + Spelling.didYouMean(given.key(), keys.keySet())));
            if (given.value().isEmpty()) {
                throw given.refused(key + " has no value. Give one, or delete the line.");
            }
            Setting earlier = here.put(requireNonNull(keys.get(key)), new Setting(given.source(), key, given.value()));
            if (earlier != null) {
                throw given.refused(key + " is set already (" + earlier.source() + "). Keep one of the two.");
            }
        }
        chosen.putAll(here);
    }

    private static String lettersOf(String key) {
        return key.toLowerCase(Locale.ROOT).replaceAll("[-_.\\h]", "");
    }

    private static List<String> argumentsFor(OptionSpec option, Setting setting) {
        String name = option.longestName();
        if (option.type() == Path.class && setting.value().startsWith("~")) {
            throw setting.refused("only a shell knows what '~' stands for. Write the whole path.");
        }
        if (!option.typeInfo().isBoolean()) {
            return List.of(name + "=" + setting.value());
        }
        String answer = setting.value().toLowerCase(Locale.ROOT);
        if (!YES.contains(answer) && !NO.contains(answer)) {
            throw setting.refused(setting.key() + " is true or false, not '" + setting.value() + "'. "
                    + Spelling.didYouMean(answer, List.of("true", "false", "yes", "no")));
        }
        if (YES.contains(answer) == name.equals("--" + setting.key())) {
            return List.of(name);
        }
        return option.negatable() ? List.of("--no-" + name.substring(2)) : List.of();
    }
}
