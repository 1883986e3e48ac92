package embedded;

import dev.plait.server.PlaitServer;
import dev.plait.server.internal.PortBlock;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import shop.Shop;

/** Makes a sale in a cluster of three nodes, ZooKeeper included, that runs in this process. */
public final class Cluster {
    public static void main(String[] args) throws InterruptedException {
        List<PortBlock> ports = Stream.generate(PortBlock::take).limit(3).toList();
        String[] seeds = ports.stream().map(block -> "127.0.0.1:" + block.first()).toArray(String[]::new);
        List<PlaitServer> nodes = Stream.of(0, 1, 2)
                .map(node -> PlaitServer.builder()
                        .data(Path.of(args[0], "node" + node))
                        .listen(seeds[node])
                        .seeds(seeds)
                        .launch())
                .toList();
        for (PlaitServer node : nodes) {
            node.awaitReady();
        }
        Shop.main("plait://" + String.join(",", seeds));
        nodes.parallelStream().forEach(PlaitServer::close);
        ports.forEach(PortBlock::close);
    }
}
