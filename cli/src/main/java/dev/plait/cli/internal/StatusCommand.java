package dev.plait.cli.internal;

import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.protocol.internal.message.NodeStatus;
import dev.plait.protocol.internal.message.NodeStatus.MemberStatus;
import dev.plait.runtime.internal.client.ThreadedLogClient;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Reports on a store, and fails if it cannot be reached. */
@Command(name = "status", description = "Show the state of a store and its nodes.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class StatusCommand implements Runnable {
    @Spec
    private CommandSpec spec;

    @Mixin
    private StoreOption store = new StoreOption(3);

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    @Override
    public void run() {
        NodeStatus status;
        try (ThreadedLogClient client = store.connect()) {
            status = client.status(client.deadline()).await();
        }
        Map<String, Object> facts = factsOf(status);
        List<Map<String, Object>> nodes = status.nodes().stream()
                .filter(node -> node.member().standing() != Member.Standing.REMOVED)
                .map(StatusCommand::factsOf)
                .toList();
        PrintWriter out = spec.commandLine().getOut();
        if (json) {
            facts.put("nodes", nodes);
            out.println(Commands.json(facts));
        } else {
            facts.forEach((name, value) -> out.printf("%-12s %s%n", name, text(value)));
            printTable(out, nodes);
        }
    }

    static Map<String, Object> factsOf(NodeStatus status) {
        Map<String, Object> facts = new LinkedHashMap<>();
        // A store's first epoch is 1, so only a mirror serves in the one before.
        facts.put("state", status.fullReason() != null ? "full" : status.epoch() == 0 ? "mirror" : "serving");
        if (status.fullReason() != null) {
            facts.put("reason", status.fullReason());
        }
        facts.put("cluster", status.cluster().toString());
        facts.put("epoch", status.epoch());
        facts.put("mark", status.mark());
        facts.put("copies", status.copies());
        facts.put("diskBytes", status.diskBytes());
        facts.put("connections", status.connections());
        return facts;
    }

    static Map<String, Object> factsOf(MemberStatus node) {
        Member member = node.member();
        List<String> roles = new ArrayList<>();
        if (member.sequencer()) {
            roles.add("sequencer");
        }
        if (member.logUnit()) {
            roles.add("log-unit");
        }
        Map<String, Object> facts = new LinkedHashMap<>();
        facts.put("id", member.id().toString());
        facts.put("address", member.address().toString());
        facts.put("state", node.state().name().toLowerCase(Locale.ROOT).replace('_', '-'));
        facts.put("leaving", member.standing() == Member.Standing.LEAVING);
        facts.put("roles", roles);
        facts.put("sequencing", node.sequencer());
        facts.put("stripes", Long.bitCount(node.shards() & Shards.ALL_STRIPES));
        facts.put("partitions", Long.bitCount(node.shards() & Shards.ALL_PARTITIONS));
        facts.put("toCopy", node.missingAddresses());
        facts.put("diskBytes", node.diskBytes());
        return facts;
    }

    private static void printTable(PrintWriter out, List<Map<String, Object>> rows) {
        if (rows.isEmpty()) {
            return;
        }
        List<List<String>> cells = new ArrayList<>();
        cells.add(List.copyOf(rows.get(0).keySet()));
        rows.forEach(
                row -> cells.add(row.values().stream().map(StatusCommand::text).toList()));
        String format = IntStream.range(0, cells.get(0).size())
                .map(column -> cells.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "%-" + width + "s")
                .collect(Collectors.joining("  "));
        out.println();
        cells.forEach(row -> out.println(String.format(format, row.toArray()).stripTrailing()));
    }

    private static String text(Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(StatusCommand::text).collect(Collectors.joining(","));
        }
        return value instanceof Boolean flag ? (flag ? "yes" : "no") : Commands.printable(value.toString());
    }
}
