package dev.plait.integration.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.integration.process.Programs;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.NodeStatus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;

class ElasticityTest extends WithCluster {
    private final Ledger ledger = new Ledger();

    @Test
    void oneStoreGrowsIntoAClusterThatOutlivesAllItsFounders() throws Exception {
        Cluster cluster = cluster();
        ledger.write("file:" + cluster.data(1), 1000, 100);
        cluster.found(0, 1, 2);
        Load load = load(cluster, 0, 1, 2);

        cluster.start(3);
        assertThat(cluster.memberAt(cluster.awaitServing(0, 1, 2, 3), 3).shards())
                .isNotZero();
        remove(cluster, 3, cluster.addresses(1));
        assertThat(cluster.node(1).awaitExit()).isZero();
        load.awaitProgress();

        String deadId =
                cluster.memberAt(cluster.awaitServing(0, 2, 3), 0).member().id().toString();
        cluster.kill(0);
        cluster.start(4);
        remove(cluster, 4, deadId);
        assertThat(cluster.awaitServing(2, 3, 4).copies()).isEqualTo(3);
        cluster.awaitVotes(2, 3, 4);

        cluster.kill(2);
        load.finish(cluster.url(4));
        ledger.assertAllIn(cluster.url(3));

        Programs.Result tooFew = plait("node", "remove", "--url", cluster.url(3), cluster.addresses(4));
        assertThat(tooFew.status()).isOne();
        assertThat(tooFew.err()).contains("Add a node first").hasLineCount(1);
        assertThat(cluster.launch(1).awaitExit()).isZero();
        assertThat(cluster.node(1).log()).contains("has been removed");
    }

    private void remove(Cluster cluster, int via, String node) throws Exception {
        Programs.Result removal = plait("node", "remove", "--url", cluster.url(via), node);
        assertThat(removal.status()).as(removal.err()).isZero();
        assertThat(removal.out()).startsWith("removed ").contains(node);
    }

    @Test
    void aWipedNodeCopiesEverythingSlowlyThroughARestartAndTheLossOfTheSequencer() throws Exception {
        Cluster cluster = cluster();
        cluster.found(0, 1, 2);
        ledger.write(cluster.url(0), 3000, 4000);
        int sequencer = cluster.sequencer(0, 1, 2);
        int wiped = (sequencer + 1) % 3;
        int other = (sequencer + 2) % 3;

        cluster.wipe(wiped);
        cluster.launch(wiped, "--catch-up-rate", "1K").awaitReady();
        long left = awaitCopying(cluster, wiped, other, 3000);
        assertThat(plait("status", "--url", cluster.url(other)).out())
                .containsPattern(cluster.addresses(wiped) + " +catching-up .* " + left + " ");

        cluster.kill(wiped);
        cluster.launch(wiped, "--catch-up-rate", "1K").awaitReady();
        awaitCopying(cluster, wiped, other, left);
        cluster.awaitVotes(0, 1, 2);

        cluster.kill(sequencer);
        ledger.write(cluster.url(wiped), 100, 100);
        ledger.assertAllIn(cluster.url(wiped));

        cluster.kill(wiped);
        cluster.start(wiped);
        cluster.awaitServing(wiped, other);
        cluster.kill(wiped);
        String alone = directory.resolve("alone").toString();
        assertThat(plait(
                                "recover",
                                "--force",
                                "--data",
                                alone,
                                cluster.data(wiped).toString())
                        .status())
                .isZero();
        ledger.assertAllIn("file:" + alone);
    }

    /** Waits until the node has less than so much left to copy, and says how much. */
    private static long awaitCopying(Cluster cluster, int node, int via, long below) throws InterruptedException {
        ToLongFunction<NodeStatus> left = status -> status.nodes().stream()
                .filter(member -> member.member().address().equals(cluster.address(node)))
                .filter(member -> member.state() == NodeStatus.State.CATCHING_UP)
                .mapToLong(NodeStatus.MemberStatus::missingAddresses)
                .sum();
        return left.applyAsLong(cluster.awaitStatus(
                "copying", status -> left.applyAsLong(status) > 0 && left.applyAsLong(status) < below, via));
    }

    @Test
    void nodesMoveToOtherAddresses() throws Exception {
        Path hosts = Path.of(System.getProperty("jdk.net.hosts.file"));
        String original = Files.readString(hosts);
        closeLater(() -> Files.writeString(hosts, original));
        Cluster cluster = cluster();
        Files.writeString(hosts, "127.0.0.2 mover\n" + original);
        cluster.move(0, "mover");
        cluster.found(0, 1, 2);
        Load load = load(cluster, 0, 1, 2);
        NodeStatus before = cluster.awaitServing(0, 1, 2);
        NodeId named = cluster.memberAt(before, 0).member().id();
        NodeId numbered = cluster.memberAt(before, 1).member().id();

        // The name stays, and leads elsewhere.
        cluster.kill(0);
        Files.writeString(hosts, "127.0.0.3 mover\n" + original);
        cluster.start(0);
        cluster.awaitServing(0, 1, 2);
        cluster.awaitVotes(0, 1, 2);

        cluster.kill(1);
        cluster.move(1, "127.0.0.4");
        cluster.start(1);
        NodeStatus after = cluster.awaitServing(0, 1, 2);
        assertThat(cluster.memberAt(after, 0).member().id()).isEqualTo(named);
        assertThat(cluster.memberAt(after, 1).member().id()).isEqualTo(numbered);
        cluster.awaitVotes(0, 1, 2);

        cluster.kill(2);
        load.finish("plait://no-such-host:" + cluster.port(0) + "," + cluster.addresses(0));
    }
}
