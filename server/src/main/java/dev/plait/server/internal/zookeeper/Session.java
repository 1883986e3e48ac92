package dev.plait.server.internal.zookeeper;

import dev.plait.protocol.internal.seam.Endpoint;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;

/** A Curator client for one connection to one server. Once {@code lost} completes it is of no more use. */
record Session(Endpoint server, CuratorFramework curator, CompletableFuture<Boolean> lost) {
    private static final int TIMEOUT_MILLIS = 10_000;

    static Session open(Endpoint server, Transport transport) {
        CuratorFramework curator = CuratorFrameworkFactory.builder()
                .connectString(server.toString())
                .zkClientConfig(transport.clientConfig())
                .sessionTimeoutMs(TIMEOUT_MILLIS)
                .connectionTimeoutMs(100)
                .retryPolicy(new RetryNTimes(0, 0))
                .ensembleTracker(false)
                .defaultData(new byte[0])
                .build();
        CompletableFuture<Boolean> lost = new CompletableFuture<>();
        curator.getConnectionStateListenable().addListener((client, state) -> {
            if (!state.isConnected()) {
                lost.complete(true);
            }
        });
        curator.start();
        return new Session(server, curator, lost);
    }

    /** May block for as long as the session's timeout, if the server is frozen. */
    void close() {
        lost.complete(true);
        curator.close();
    }
}
