package dev.plait.cli.internal;

import dev.plait.proxy.FleetRoute;
import dev.plait.proxy.Identity;
import dev.plait.proxy.Route;
import dev.plait.proxy.RouteSource;
import dev.plait.proxy.internal.keys.KeyFile;
import dev.plait.runtime.PlaitException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** What a command line says of one route: the values of its {@link RouteOptions}. */
final class RouteArguments {
    static final List<String> OPTIONS = List.of(
            "--cert",
            "--key",
            "--password-file",
            "--backend",
            "--alpn",
            "--client-ca",
            "--client-auth",
            "--proxy-protocol",
            "--host");

    private final Map<String, List<String>> options;
    private final String clientAuth;
    private final List<Path> issuerFiles;

    private RouteArguments(CommandSpec spec, Map<String, List<String>> options) {
        this.options = options;
        this.clientAuth = String.join(",", options.getOrDefault("--client-auth", List.of()))
                .toLowerCase(Locale.ROOT);
        this.issuerFiles = waivesClientCertificates() ? List.of() : paths("--client-ca");
        if (!clientAuth.matches("|required|optional|none")) {
            throw usage(spec, "--client-auth is required, optional or none, not '" + clientAuth + "'.");
        } else if (clientAuth.matches("required|optional") && issuerFiles.isEmpty()) {
            throw usage(spec, "--client-auth " + clientAuth + " needs --client-ca.");
        } else if (paths("--password-file").size() > 1) {
            throw usage(spec, "A route takes one --password-file.");
        } else if (has("--host") && words("--host").isEmpty()) {
            throw usage(spec, "--host needs a name.");
        }
    }

    /** For a command that has no {@code --host}. */
    static RouteArguments of(CommandSpec spec) {
        return new RouteArguments(spec, groups(spec).get(0));
    }

    /**
     * Each {@code --host} starts a route, and takes the options after it. Those before the first are the default route's,
     * and stand in for what another route leaves out.
     */
    static List<RouteSource> sources(CommandSpec spec) {
        List<Map<String, List<String>>> groups = groups(spec);
        Map<String, List<String>> defaults = groups.get(0);
        List<RouteSource> sources = new ArrayList<>();
        for (Map<String, List<String>> given : groups) {
            Map<String, List<String>> options = new HashMap<>(defaults);
            if (given.containsKey("--cert") || given.containsKey("--key")) {
                options.keySet().removeAll(List.of("--cert", "--key"));
            }
            if (given.containsKey("--client-ca")) {
                options.remove("--client-auth");
            }
            options.putAll(given);
            String missing =
                    !options.containsKey("--cert") ? "--cert" : !options.containsKey("--backend") ? "--backend" : null;
            if (missing == null) {
                sources.add(new RouteArguments(spec, options).source());
            } else if (given.containsKey("--host")) {
                throw usage(
                        spec,
                        "Give " + missing + " for --host " + given.get("--host").get(0) + ".");
            } else if (groups.size() == 1) {
                throw usage(spec, "Give " + missing + ", or --url to serve a fleet's routes.");
            }
        }
        return sources;
    }

    static List<String> words(List<String> values) {
        return Pattern.compile("[,\\s]+")
                .splitAsStream(String.join(",", values))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    boolean has(String option) {
        return options.containsKey(option);
    }

    boolean waivesClientCertificates() {
        return clientAuth.equals("none");
    }

    List<Identity> identities() {
        return Identity.read(paths("--cert", "--key"), password());
    }

    FleetRoute inFleet(List<String> hosts, String certificate) {
        return new FleetRoute(
                hosts,
                certificate,
                words("--backend"),
                words("--alpn"),
                issuers(),
                clientAuth.equals("optional"),
                has("--proxy-protocol"));
    }

    private RouteSource source() {
        List<Path> files = new ArrayList<>(paths("--cert", "--key", "--password-file"));
        files.addAll(issuerFiles);
        return new RouteSource(
                files,
                () -> new Route(
                        words("--host"),
                        identities(),
                        words("--backend"),
                        words("--alpn"),
                        issuers(),
                        clientAuth.equals("optional"),
                        has("--proxy-protocol")));
    }

    private char @Nullable [] password() {
        if (has("--password-file")) {
            return KeyFile.password(paths("--password-file").get(0));
        }
        String variable = System.getenv(KeyOptions.PASSWORD_VARIABLE);
        return variable == null ? null : variable.toCharArray();
    }

    /** A file with no issuer must not turn the check off. */
    private List<X509Certificate> issuers() {
        List<X509Certificate> issuers = new ArrayList<>();
        for (Path file : issuerFiles) {
            if (!issuers.addAll(KeyFile.read(file, password()).certificates())) {
                throw new PlaitException(file + " holds only a key. Give --client-ca the issuer's certificate.");
            }
        }
        return issuers;
    }

    private List<Path> paths(String... names) {
        return Arrays.stream(names)
                .flatMap(name -> options.getOrDefault(name, List.of()).stream())
                .map(Path::of)
                .toList();
    }

    private List<String> words(String name) {
        return words(options.getOrDefault(name, List.of()));
    }

    private static List<Map<String, List<String>>> groups(CommandSpec spec) {
        List<Map<String, List<String>>> groups = new ArrayList<>(List.of(new HashMap<>()));
        Map<String, Iterator<String>> values = new HashMap<>();
        String previous = "";
        for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
            String name = option.longestName();
            if (!OPTIONS.contains(name)) {
                continue;
            } else if (name.equals("--host") && previous.equals(name)) {
                throw usage(spec, "Two --host options follow each other. Join the names of one route with commas.");
            } else if (name.equals("--host")) {
                groups.add(new HashMap<>());
            }
            String value = values.computeIfAbsent(
                            name, unused -> option.stringValues().iterator())
                    .next();
            groups.get(groups.size() - 1)
                    .computeIfAbsent(name, unused -> new ArrayList<>())
                    .add(value);
            previous = name;
        }
        return groups;
    }

    private static ParameterException usage(CommandSpec spec, String message) {
        return new ParameterException(spec.commandLine(), Commands.printable(message));
    }
}
