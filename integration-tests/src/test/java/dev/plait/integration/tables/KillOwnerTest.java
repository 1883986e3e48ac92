package dev.plait.integration.tables;

import dev.plait.benchmarks.internal.ServerProcess;
import dev.plait.benchmarks.internal.tpcc.OwnerProcess;
import dev.plait.benchmarks.internal.tpcc.PlaitStore;
import dev.plait.benchmarks.internal.tpcc.Scale;
import dev.plait.txn.Database;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kills a process in the middle of TPC-C, with checkpoints coming as often as they may. */
class KillOwnerTest {
    static final Scale SCALE = new Scale(2, 500, 30);
    static final List<String> JVM = List.of("-Xmx1g", "-XX:TieredStopAtLevel=1");

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(ints = {1, 3000, 15_000})
    void recoveryHasEveryReleasedResult(int orders) throws Exception {
        String url = "file:" + directory;
        OwnerProcess owner = new OwnerProcess(url, SCALE, 1, JVM);
        try (owner) {
            owner.awaitOrders(orders);
        }
        try (PlaitStore recovered = PlaitStore.owning(url)) {
            owner.checkSurvivedIn(recovered);
        }
    }

    @Test
    void ownerAndStandbyOutliveTheServerAndTheStandbyOutlivesTheOwner() throws Exception {
        try (ServerProcess server = ServerProcess.start(directory, JVM);
                OwnerProcess owner = new OwnerProcess(server.url(), SCALE, 1, JVM)) {
            owner.awaitOrders(1);
            try (PlaitStore standby = PlaitStore.open(server.url(), Database.Builder::openStandby)) {
                owner.awaitOrders(1000);
                server.killAndRestart();
                owner.awaitOrders(5000);
                standby.database().catchUp();
                owner.close();

                standby.database().takeOver();

                owner.checkSurvivedIn(standby);
            }
        }
    }
}
