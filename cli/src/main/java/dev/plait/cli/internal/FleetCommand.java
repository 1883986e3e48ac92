package dev.plait.cli.internal;

import dev.plait.proxy.Fleet;
import dev.plait.proxy.FleetRoute;
import dev.plait.proxy.FleetSecret;
import dev.plait.proxy.Identity;
import dev.plait.runtime.Plait;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.engine.Engine;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands under {@code plait proxy route} and {@code plait proxy cert}. Each is one transaction. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
abstract class FleetCommand extends DataCommand {
    @Option(
            names = "--fleet",
            paramLabel = "NAME",
            defaultValue = Fleet.DEFAULT_NAME,
            description = "Which of the store's fleets (default: ${DEFAULT-VALUE}).")
    String fleet;

    /** Reads files, before any connection. */
    void prepare() {}

    @Override
    final void checkUsage() {
        // picocli would give these to the proxy itself, which does not run.
        var early = spec.parent().parent().commandLine().getParseResult().matchedOptions();
        if (!early.isEmpty()) {
            throw wrongUsage("Put " + early.get(0).longestName() + " after '" + spec.name() + "'.");
        }
        prepare();
    }

    final Fleet existing(Plait plait) {
        return Fleet.find(plait, fleet)
                .orElseThrow(() -> new PlaitException("There is no fleet " + fleet
                        + ". Check --fleet, or start it by putting a certificate (--cert)."));
    }

    final void show(FleetRoute route) {
        String clients =
                route.clientIssuers().isEmpty() ? "none" : route.clientCertificateOptional() ? "optional" : "required";
        if (out.isJson()) {
            out.row(Output.facts(
                    "name", route.name(),
                    "hosts", route.hosts(),
                    "certificate", route.certificate(),
                    "backends", route.backends(),
                    "alpn", route.protocols(),
                    "clientAuth", clients,
                    "clientIssuers",
                            route.clientIssuers().stream()
                                    .map(FleetCommand::subject)
                                    .toList(),
                    "proxyProtocol", route.proxyProtocol()));
            return;
        }
        StringJoiner options = new StringJoiner(" ").setEmptyValue("-");
        if (!route.protocols().isEmpty()) {
            options.add("alpn=" + String.join(",", route.protocols()));
        }
        if (!route.clientIssuers().isEmpty()) {
            options.add("client-auth=" + clients);
        }
        if (route.proxyProtocol()) {
            options.add("proxy-protocol");
        }
        out.row(Output.facts(
                "hosts", route.hosts().isEmpty() ? route.name() : String.join(",", route.hosts()),
                "certificate", route.certificate(),
                "backends", String.join(",", route.backends()),
                "options", options.toString()));
    }

    final void show(String name, List<X509Certificate> chain) {
        X509Certificate leaf = chain.get(0);
        out.row(Output.facts(
                "name",
                name,
                "key",
                leaf.getPublicKey().getAlgorithm().equals("RSA") ? "rsa" : "ecdsa",
                "expires",
                leaf.getNotAfter().toInstant().toString(),
                "subject",
                subject(leaf)));
    }

    private static String subject(X509Certificate certificate) {
        return certificate.getSubjectX500Principal().getName();
    }

    @Command(
            name = "route",
            description = "Change or list a fleet's routes.",
            subcommands = {PutRoute.class, ListRoutes.class, DeleteRoute.class})
    static final class Routes {}

    @Command(
            name = "cert",
            description = "Change or list a fleet's certificates.",
            subcommands = {PutCertificate.class, ListCertificates.class, DeleteCertificate.class})
    static final class Certificates {}

    @Command(
            name = "put",
            sortOptions = false,
            abbreviateSynopsis = true,
            description =
                    "Add a route, or replace the one with the same first host. With --cert it also stores a certificate under that host's name.")
    static final class PutRoute extends FleetCommand {
        @Parameters(
                paramLabel = "HOST,...",
                description = "The names that it serves (*.example.com too), or 'default' for all others.")
        private String hosts;

        @Mixin
        @SuppressWarnings("UnusedVariable")
        private RouteOptions options;

        @Option(
                names = "--stored-cert",
                paramLabel = "NAME",
                description =
                        "One of the fleet's certificates, instead of --cert (default: the one that the route has).")
        private @Nullable String stored;

        @Mixin
        private SecretOption secretOption;

        private RouteArguments arguments;
        private FleetRoute given;
        private List<Identity> identities = List.of();
        private @Nullable FleetSecret secret;

        @Override
        void prepare() {
            arguments = RouteArguments.of(spec);
            boolean files = arguments.has("--cert") || arguments.has("--key");
            List<String> names = RouteArguments.words(List.of(hosts));
            if (names.isEmpty()) {
                throw wrongUsage("Name the route's hosts, or 'default'.");
            } else if (!arguments.has("--backend")) {
                throw wrongUsage("Give --backend.");
            } else if (files && stored != null) {
                throw wrongUsage("Give --cert or --stored-cert, and not both.");
            }
            given = arguments.inFleet(hosts.equalsIgnoreCase("default") ? List.of() : names, "");
            if (files) {
                secret = secretOption.read(spec);
                identities = arguments.identities();
            }
        }

        @Override
        void run(Engine plait) {
            Fleet opened = secret == null ? existing(plait) : Fleet.open(plait, fleet);
            show(plait.transact(() -> put(opened)));
        }

        private FleetRoute put(Fleet opened) {
            String name = given.name();
            FleetRoute old = opened.route(name).orElse(null);
            if (old != null
                    && !old.clientIssuers().isEmpty()
                    && given.clientIssuers().isEmpty()
                    && !arguments.waivesClientCertificates()) {
                throw new PlaitException(
                        "The route " + name
                                + " checks client certificates. Give --client-ca again, or --client-auth none to let everybody in.");
            }
            String certificate;
            if (secret != null) {
                opened.putCertificate(name, identities, secret);
                certificate = name;
            } else if (stored != null) {
                certificate = stored;
            } else if (old != null) {
                certificate = old.certificate();
            } else {
                throw new PlaitException("The route " + name + " is new. Give it --cert or --stored-cert.");
            }
            FleetRoute route = given.toBuilder().certificate(certificate).build();
            opened.putRoute(route);
            return route;
        }
    }

    @Command(name = "list", description = "List the routes: hosts, certificate, backends and options.")
    static final class ListRoutes extends FleetCommand {
        @Override
        void run(Engine plait) {
            existing(plait).routes().forEach(this::show);
        }
    }

    @Command(name = "delete", description = "Delete a route. Its open connections go on, and its certificate stays.")
    static final class DeleteRoute extends FleetCommand {
        @Parameters(paramLabel = "HOST", description = "Its first host, or 'default'.")
        private String name;

        @Override
        void run(Engine plait) {
            if (!existing(plait).deleteRoute(name)) {
                throw new PlaitException("No route has " + name + " as its first host. See plait proxy route list.");
            }
        }
    }

    @Command(
            name = "put",
            sortOptions = false,
            description = "Add a certificate, or replace it in every route that uses it.")
    static final class PutCertificate extends FleetCommand {
        @Parameters(paramLabel = "NAME")
        private String name;

        @Mixin
        @SuppressWarnings("UnusedVariable")
        private KeyOptions options;

        @Mixin
        private SecretOption secretOption;

        private FleetSecret secret;
        private List<Identity> identities;

        @Override
        void prepare() {
            RouteArguments arguments = RouteArguments.of(spec);
            if (!arguments.has("--cert")) {
                throw wrongUsage("Give --cert.");
            }
            secret = secretOption.read(spec);
            identities = arguments.identities();
        }

        @Override
        void run(Engine plait) {
            Fleet opened = Fleet.open(plait, fleet);
            opened.putCertificate(name, identities, secret);
            identities.forEach(identity -> show(name, identity.chain()));
            // A renewal under a mistyped name would otherwise pass for done.
            if (opened.routes().stream().noneMatch(route -> route.certificate().equals(name))) {
                out.note("No route uses the certificate " + name + " yet.");
            }
        }
    }

    @Command(name = "list", description = "List the certificates: name, kind of key, expiry and subject.")
    static final class ListCertificates extends FleetCommand {
        @Override
        void run(Engine plait) {
            existing(plait).certificates().forEach((name, chains) -> chains.forEach(chain -> show(name, chain)));
        }
    }

    @Command(name = "delete", description = "Delete a certificate that no route uses.")
    static final class DeleteCertificate extends FleetCommand {
        @Parameters(paramLabel = "NAME")
        private String name;

        @Override
        void run(Engine plait) {
            if (!existing(plait).deleteCertificate(name)) {
                throw new PlaitException("There is no certificate " + name + ". See plait proxy cert list.");
            }
        }
    }
}
