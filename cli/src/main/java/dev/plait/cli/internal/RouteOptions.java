package dev.plait.cli.internal;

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
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/**
 * The proxy's routes. Each {@code --host} starts one, and takes the options after it. Those before the first are the
 * default route's, and stand in for what another route leaves out. The fields only declare the options, since their
 * order matters.
 */
@SuppressWarnings({"NullAway.Init", "UnusedVariable"})
final class RouteOptions {
    private static final String PASSWORD_VARIABLE = "PLAIT_KEY_PASSWORD";

    @Option(
            names = "--cert",
            paramLabel = "FILE",
            description =
                    "A certificate or chain: PEM, DER, PKCS#7, PKCS#12 or JKS. Repeat it for a separate chain, or for RSA and ECDSA together.")
    private String[] certificates;

    @Option(names = "--key", paramLabel = "FILE", description = "A private key, unless --cert holds it.")
    private String[] keys;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "Its first line opens encrypted keys (default: $$" + PASSWORD_VARIABLE + ").")
    private String[] passwordFiles;

    @Option(
            names = "--backend",
            paramLabel = "HOST:PORT",
            description = "A service to pass connections to. Of several, each goes to the one with the fewest.")
    private String[] backends;

    @Option(
            names = "--alpn",
            paramLabel = "PROTOCOL,...",
            description = "What the backends speak, the preferred first, like h2,http/1.1.")
    private String[] protocols;

    @Option(
            names = "--client-ca",
            paramLabel = "FILE",
            description = "Require a client certificate from one of these issuers.")
    private String[] clientIssuers;

    @Option(
            names = "--client-auth",
            paramLabel = "MODE",
            description = "required (the default with --client-ca), optional or none.")
    private String[] clientAuth;

    @Option(names = "--proxy-protocol", description = "Tell backends about the client in a PROXY v2 header.")
    private boolean[] proxyProtocol;

    @Option(
            names = "--host",
            paramLabel = "NAME,...",
            description =
                    "Start a route for these names (*.example.com too). It takes the options above that follow it, and otherwise those before the first --host.")
    private String[] hosts;

    List<RouteSource> sources(CommandSpec spec) {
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
                sources.add(source(spec, options));
            } else if (given.containsKey("--host") || groups.size() == 1) {
                throw usage(
                        spec,
                        "Give " + missing
                                + (given.containsKey("--host")
                                        ? " for --host " + given.get("--host").get(0)
                                        : "") + ".");
            }
        }
        return sources;
    }

    private static List<Map<String, List<String>>> groups(CommandSpec spec) {
        List<Map<String, List<String>>> groups = new ArrayList<>(List.of(new HashMap<>()));
        Map<String, Iterator<String>> values = new HashMap<>();
        String previous = "";
        for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
            String name = option.longestName();
            if (name.equals("--host") && previous.equals(name)) {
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

    private static RouteSource source(CommandSpec spec, Map<String, List<String>> options) {
        List<Path> keyFiles = paths(options, "--cert", "--key");
        List<Path> passwordFile = paths(options, "--password-file");
        String mode = String.join(",", options.getOrDefault("--client-auth", List.of()))
                .toLowerCase(Locale.ROOT);
        List<Path> issuerFiles = mode.equals("none") ? List.of() : paths(options, "--client-ca");
        if (!mode.matches("|required|optional|none")) {
            throw usage(spec, "--client-auth is required, optional or none, not '" + mode + "'.");
        } else if (mode.matches("required|optional") && issuerFiles.isEmpty()) {
            throw usage(spec, "--client-auth " + mode + " needs --client-ca.");
        } else if (passwordFile.size() > 1) {
            throw usage(spec, "A route takes one --password-file.");
        }
        List<String> hosts = words(options, "--host");
        if (hosts.isEmpty() && options.containsKey("--host")) {
            throw usage(spec, "--host needs a name.");
        }
        Supplier<Route> read = () -> {
            String variable = System.getenv(PASSWORD_VARIABLE);
            char[] password = !passwordFile.isEmpty()
                    ? KeyFile.password(passwordFile.get(0))
                    : variable == null ? null : variable.toCharArray();
            Route.RouteBuilder route = Route.builder()
                    .hosts(hosts)
                    .identities(Identity.read(keyFiles, password))
                    .backends(words(options, "--backend"))
                    .protocols(words(options, "--alpn"))
                    .clientCertificateOptional(mode.equals("optional"))
                    .proxyProtocol(options.containsKey("--proxy-protocol"));
            issuerFiles.forEach(file -> route.clientIssuers(issuers(file, password)));
            return route.build();
        };
        return new RouteSource(
                Stream.of(keyFiles, passwordFile, issuerFiles)
                        .flatMap(List::stream)
                        .toList(),
                read);
    }

    /** A file with no issuer must not turn the check off. */
    private static List<X509Certificate> issuers(Path file, char @Nullable [] password) {
        List<X509Certificate> issuers = KeyFile.read(file, password).certificates();
        if (issuers.isEmpty()) {
            throw new PlaitException(file + " holds only a key. Give --client-ca the issuer's certificate.");
        }
        return issuers;
    }

    private static List<Path> paths(Map<String, List<String>> options, String... names) {
        return Arrays.stream(names)
                .flatMap(name -> options.getOrDefault(name, List.of()).stream())
                .map(Path::of)
                .toList();
    }

    private static List<String> words(Map<String, List<String>> options, String name) {
        return Pattern.compile("[,\\s]+")
                .splitAsStream(String.join(",", options.getOrDefault(name, List.of())))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    private static ParameterException usage(CommandSpec spec, String message) {
        return new ParameterException(spec.commandLine(), Commands.printable(message));
    }
}
