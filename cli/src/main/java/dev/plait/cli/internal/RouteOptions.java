package dev.plait.cli.internal;

import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of one route. The fields only declare them; their order matters, so {@link RouteArguments} reads them. */
@SuppressWarnings({"NullAway.Init", "UnusedVariable"})
final class RouteOptions {
    @Mixin
    private KeyOptions keys;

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
}
