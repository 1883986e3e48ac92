package dev.plait.cli.internal;

import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.client.LogClients;
import dev.plait.runtime.internal.client.StoreUrl;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Reports on a store, and fails if it cannot be reached. */
@Command(name = "status", description = "Show the state of a store.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class StatusCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Option(names = "--url", required = true, paramLabel = "URL", description = "For example plait://127.0.0.1:7400.")
    private String url;

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            defaultValue = "3",
            description = "How long to wait for the store (default: ${DEFAULT-VALUE}).")
    private int timeoutSeconds;

    @Override
    public void run() {
        checkUsage();
        NodeStatus status;
        try (ThreadedLogClient client = LogClients.connect(url, Duration.ofSeconds(timeoutSeconds), true)) {
            status = client.status(client.deadline()).await();
        }
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("state", status.fullReason() == null ? "serving" : "full");
        if (status.fullReason() != null) {
            facts.put("reason", status.fullReason());
        }
        facts.put("cluster", status.cluster().toString());
        facts.put("epoch", status.epoch());
        facts.put("mark", status.mark());
        facts.put("diskBytes", status.diskBytes());
        facts.put("connections", status.connections());
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            out.println(facts.entrySet().stream()
                    .map(fact -> Commands.jsonString(fact.getKey()) + ": "
                            + (fact.getValue() instanceof String text ? Commands.jsonString(text) : fact.getValue()))
                    .collect(Collectors.joining(", ", "{", "}")));
        } else {
            facts.forEach((name, value) -> out.printf("%-12s %s%n", name, Commands.printable(value.toString())));
        }
    }

    private void checkUsage() {
        if (timeoutSeconds < 1) {
            throw new ParameterException(spec.commandLine(), "--timeout must be at least 1 second.");
        }
        StoreUrl store;
        try {
            store = StoreUrl.parse(url);
        } catch (PlaitException e) {
            throw new ParameterException(spec.commandLine(), "--url: " + Commands.printable("" + e.getMessage()));
        }
        // Connecting would create the store, and then report that a mistyped directory is in good health.
        if (store instanceof StoreUrl.Embedded local && local.directory() != null && !Files.exists(local.directory())) {
            throw new PlaitException("There is no store at " + local.directory() + ". Check the path.");
        }
    }
}
