package dev.plait.peers.internal;

import java.util.List;
import org.apache.ignite.Ignite;
import org.apache.ignite.Ignition;
import org.apache.ignite.cache.CacheAtomicityMode;
import org.apache.ignite.cache.CacheMode;
import org.apache.ignite.cache.CacheWriteSynchronizationMode;
import org.apache.ignite.cache.QueryEntity;
import org.apache.ignite.cluster.ClusterState;
import org.apache.ignite.configuration.CacheConfiguration;
import org.apache.ignite.configuration.ClientConnectorConfiguration;
import org.apache.ignite.configuration.DataStorageConfiguration;
import org.apache.ignite.configuration.IgniteConfiguration;
import org.apache.ignite.configuration.WALMode;
import org.apache.ignite.spi.communication.tcp.TcpCommunicationSpi;
import org.apache.ignite.spi.discovery.tcp.TcpDiscoverySpi;
import org.apache.ignite.spi.discovery.tcp.ipfinder.vm.TcpDiscoveryVmIpFinder;

/** A server that holds a copy of every row. It looks for no other servers, and asks nobody for updates. */
public final class IgniteNode {
    private IgniteNode() {}

    /** Takes its directory, the first of its three ports, the discovery addresses of all servers, and whether rows have an order. */
    public static void main(String[] args) throws InterruptedException {
        System.setProperty("IGNITE_UPDATE_NOTIFIER", "false");
        System.setProperty("java.net.preferIPv4Stack", "true");
        int port = Integer.parseInt(args[1]);
        List<String> servers = List.of(args[2].split(",", -1));
        DataStorageConfiguration storage = new DataStorageConfiguration().setWalMode(WALMode.FSYNC);
        storage.getDefaultDataRegionConfiguration().setPersistenceEnabled(true).setMaxSize(1L << 30);
        CacheConfiguration<String, byte[]> rows = cache(IgniteRows.ROWS, CacheAtomicityMode.ATOMIC, servers.size());
        if (Boolean.parseBoolean(args[3])) {
            // A query of a replicated cache asks one node, where that of a partitioned one asks all.
            rows.setCacheMode(CacheMode.REPLICATED)
                    .setQueryEntities(List.of(
                            new QueryEntity(String.class.getName(), byte[].class.getName()).setTableName("sorted")));
        }
        Ignite ignite = Ignition.start(new IgniteConfiguration()
                .setWorkDirectory(args[0])
                .setConsistentId("node" + port)
                .setLocalHost("127.0.0.1")
                .setMetricsLogFrequency(0)
                .setDataStorageConfiguration(storage)
                .setConnectorConfiguration(null)
                .setClientConnectorConfiguration(new ClientConnectorConfiguration()
                        .setHost("127.0.0.1")
                        .setPort(port)
                        .setPortRange(0))
                .setDiscoverySpi(new TcpDiscoverySpi()
                        .setLocalPort(port + 1)
                        .setLocalPortRange(0)
                        .setIpFinder(new TcpDiscoveryVmIpFinder().setAddresses(servers)))
                .setCommunicationSpi(
                        new TcpCommunicationSpi().setLocalPort(port + 2).setLocalPortRange(0))
                .setCacheConfiguration(
                        rows, cache(IgniteRows.ACCOUNTS, CacheAtomicityMode.TRANSACTIONAL, servers.size())));
        while (ignite.cluster().forServers().nodes().size() < servers.size()) {
            Thread.sleep(100);
        }
        ignite.cluster().state(ClusterState.ACTIVE);
    }

    private static CacheConfiguration<String, byte[]> cache(String name, CacheAtomicityMode mode, int copies) {
        return new CacheConfiguration<String, byte[]>(name)
                .setAtomicityMode(mode)
                .setBackups(copies - 1)
                .setReadFromBackup(false)
                .setWriteSynchronizationMode(CacheWriteSynchronizationMode.FULL_SYNC);
    }
}
