package dev.plait.integration.cluster;

import dev.plait.benchmarks.internal.tpcc.OwnerProcess;
import dev.plait.benchmarks.internal.tpcc.PlaitStore;
import dev.plait.benchmarks.internal.tpcc.Scale;
import dev.plait.txn.Database;
import java.util.List;
import org.junit.jupiter.api.Test;

class TablesOnClusterTest extends WithCluster {
    @Test
    void tpccOutlivesTheSequencersNodeAndThenItsOwner() throws Exception {
        Cluster cluster = cluster();
        cluster.found(0, 1, 2);
        String url = cluster.url(0, 1, 2);
        OwnerProcess owner =
                new OwnerProcess(url, new Scale(2, 500, 30), 1, List.of("-Xmx1g", "-XX:TieredStopAtLevel=1"));
        try (owner) {
            owner.awaitOrders(1);
            try (PlaitStore standby = PlaitStore.open(url, Database.Builder::openStandby)) {
                owner.awaitOrders(1000);
                cluster.kill(cluster.sequencer(0, 1, 2));
                owner.awaitOrders(3000);
                owner.close();

                standby.database().takeOver();

                owner.checkSurvivedIn(standby);
                standby.database().checkpoint();
            }
        }
        try (PlaitStore recovered = PlaitStore.owning(url)) {
            owner.checkSurvivedIn(recovered);
        }
    }
}
