package dev.plait.cli.internal;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.StoreUrl;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.Addresses;
import dev.plait.server.internal.Backstage;
import java.io.IOException;
import java.nio.file.Path;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** How a node's ports are guarded, and where its HTTP port is. */
@Slf4j
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class PortOptions {
    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(
            names = "--tls",
            paramLabel = "DIR",
            description =
                    "Use mutual TLS on every port and check clients' rights, with a directory from plait certs issue --node.")
    private @Nullable Path tls;

    @Option(
            names = "--insecure",
            description = "Listen beyond loopback without TLS. Anybody who reaches the node has all rights.")
    private boolean insecure;

    @Option(
            names = "--max-request-rate",
            paramLabel = "N",
            description = "Requests a second from one principal or, without TLS, one connection (default: 1000000).")
    private @Nullable Long maxRequestRate;

    @Option(
            names = "--admin",
            paramLabel = "HOST:PORT",
            description =
                    "Where to serve /health, /ready, /metrics and the console, or 'off' (default: four ports above --listen).")
    private @Nullable String admin;

    private @Nullable Endpoint adminAddress;

    boolean isAnyGiven() {
        return tls != null || insecure || maxRequestRate != null || admin != null;
    }

    void applyTo(PlaitServer.Builder builder) {
        builder.insecure(insecure);
        Commands.set(spec, "--tls", tls, builder::tls);
        Commands.set(spec, "--max-request-rate", maxRequestRate, builder::maxRequestRate);
        Commands.set(spec, "--admin", isAdminOff() ? null : admin, text -> {
            Endpoint address = Addresses.parse(text);
            Addresses.requireProtection(address, tls != null, insecure);
            adminAddress = address;
        });
    }

    /** The URL by which the node's own process reaches it. */
    String ownUrl(PlaitServer server) {
        return tls == null ? server.url() : StoreUrl.with(server.url(), StoreUrl.TLS, tls);
    }

    private boolean isAdminOff() {
        return admin != null && admin.strip().equalsIgnoreCase("off");
    }

    /** Returns null if it stays closed. A port that nobody asked for is not worth stopping the node for. */
    @Nullable
    AdminPort openAdminPort(PlaitServer server, String listen) {
        if (isAdminOff()) {
            return null;
        }
        Endpoint own = Backstage.of(server).listen();
        boolean anyPort = Addresses.parse(listen).port() == 0 || own.port() + AdminPort.OFFSET > 65535;
        Endpoint address = adminAddress != null
                ? adminAddress
                : new Endpoint(own.host(), anyPort ? 0 : own.port() + AdminPort.OFFSET);
        try {
            AdminPort port = new AdminPort(server, address);
            log.info("The console, /health, /ready and /metrics are at {}", port.url());
            return port;
        } catch (IOException e) {
            String problem = "Cannot serve the console and metrics on " + address + ": " + e.getMessage()
                    + ". Choose another port with --admin.";
            if (adminAddress != null) {
                throw new PlaitException(problem, e);
            }
            log.warn("{}", problem);
            return null;
        }
    }
}
