package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.integration.cluster.History.Event;
import dev.plait.runtime.Plait;
import dev.plait.runtime.UnavailableException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Three nodes under load. No caller may see an error, and Porcupine has to accept what they all saw. */
class FaultsTest extends WithCluster {
    private static final int[] ALL = {0, 1, 2};

    @Test
    void killedStoppedAndFrozenNodes() throws Exception {
        Cluster cluster = cluster();
        cluster.found(ALL);
        Load load = load(cluster, 0, 1, 2, 0);

        killAndRestart(cluster, load, cluster.sequencer(ALL));
        killAndRestart(cluster, load, cluster.zooKeeperLeader(ALL));

        int frozen = cluster.sequencer(ALL);
        cluster.node(frozen).signal("STOP");
        load.awaitProgress();
        cluster.node(frozen).signal("CONT");

        int stopped = cluster.sequencer(ALL);
        assertThat(cluster.node(stopped).terminate()).isZero();
        load.awaitProgress();
        cluster.start(stopped);
        cluster.awaitServing(ALL);

        cluster.kill(ALL);
        cluster.start(ALL);
        List<Event> history = load.finish(cluster.url(1));

        Porcupine.assertRejects(withAStaleRead(history));
        Porcupine.assertRejects(withADoubledWrite(history));
    }

    private static void killAndRestart(Cluster cluster, Load load, int node) throws Exception {
        cluster.kill(node);
        load.awaitProgress();
        cluster.start(node);
        cluster.awaitServing(ALL);
    }

    /** The last read of the counter gets the answer of the first. */
    private static List<Event> withAStaleRead(List<Event> history) {
        List<Event> reads = calls(history, "get");
        Event last = reads.get(reads.size() - 1);
        return history.stream()
                .map(event -> event.equals(last) ? last.withResult(reads.get(0).result()) : event)
                .toList();
    }

    /** One caller asked for nothing more than before, but the counter moved as it did. */
    private static List<Event> withADoubledWrite(List<Event> history) {
        Event add = calls(history, "add").stream()
                .filter(event -> event.args().get(0) % 2 == 0)
                .findFirst()
                .orElseThrow();
        Event half = new Event("counter", "add", List.of(add.args().get(0) / 2), List.of(), add.begin(), add.end());
        return history.stream().map(event -> event.equals(add) ? half : event).toList();
    }

    private static List<Event> calls(List<Event> history, String method) {
        return history.stream()
                .filter(event ->
                        event.object().equals("counter") && event.method().equals(method))
                .toList();
    }

    @Test
    void partitions() throws Exception {
        Cluster cluster = relayedCluster();
        cluster.found(ALL);
        Load load = load(cluster, 0, 1, 2, 0, 1, 2);

        isolate(cluster, load, cluster.sequencer(ALL));
        isolate(cluster, load, cluster.zooKeeperLeader(ALL));

        int mute = cluster.sequencer(ALL);
        cluster.relay.cut(Cluster.name(mute), Cluster.name((mute + 1) % 3));
        cluster.relay.cut(Cluster.name(mute), Cluster.name((mute + 2) % 3));
        healAfterProgress(cluster, load, others(mute));

        int sequencer = cluster.sequencer(ALL);
        cluster.relay.cut(Cluster.name((sequencer + 1) % 3), Cluster.name(sequencer));
        healAfterProgress(cluster, load, (sequencer + 2) % 3);

        load.finish(cluster.url(ALL));
    }

    private static void isolate(Cluster cluster, Load load, int node) throws Exception {
        cluster.isolate(node);
        cluster.awaitServing(others(node));
        assertThatThrownBy(() -> Plait.builder(cluster.url(node))
                        .timeout(Duration.ofMillis(500))
                        .connect()
                        .close())
                .as("the side without a quorum refuses")
                .isInstanceOf(UnavailableException.class);
        healAfterProgress(cluster, load, others(node));
    }

    private static void healAfterProgress(Cluster cluster, Load load, int... via) throws Exception {
        cluster.awaitStatus(
                "without one node", status -> Cluster.serving(status).size() == 2, via);
        load.awaitProgress();
        cluster.relay.heal();
        cluster.awaitServing(ALL);
    }

    private static int[] others(int node) {
        return new int[] {(node + 1) % 3, (node + 2) % 3};
    }
}
