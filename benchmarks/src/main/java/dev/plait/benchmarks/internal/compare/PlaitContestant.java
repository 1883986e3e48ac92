package dev.plait.benchmarks.internal.compare;

import dev.plait.benchmarks.internal.PlaitRows;
import java.io.IOException;
import java.util.List;

/** Plait with its default settings. */
public final class PlaitContestant implements Contestant {
    static final String LABEL = "plait";

    @Override
    public String label() {
        return LABEL;
    }

    @Override
    public Client start(Site site) throws IOException {
        String all = site.each(node -> site.address(node, 0));
        for (int node = 0; node < site.nodes(); node++) {
            ProcessBuilder server = site.java(
                    System.getProperty("java.class.path"),
                    List.of(),
                    "dev.plait.cli.Main",
                    "server",
                    "--data",
                    site.directory(node).toString(),
                    "--listen",
                    site.address(node, 0));
            server.command().addAll(site.nodes() > 1 ? List.of("--seeds", all) : List.of());
            site.startNode(server);
        }
        return new Client(PlaitRows.class.getName(), "plait://" + all);
    }
}
