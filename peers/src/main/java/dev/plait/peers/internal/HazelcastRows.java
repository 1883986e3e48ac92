package dev.plait.peers.internal;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.transaction.TransactionalMap;
import dev.plait.benchmarks.internal.Rows;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Rows in one map, through a client that routes each call to the key's owner. */
public final class HazelcastRows implements Rows {
    private static final String MAP = "rows";

    private final HazelcastInstance client;
    private final IMap<String, byte[]> rows;

    public HazelcastRows(String addresses) {
        String[] members = addresses.split(",", -1);
        ClientConfig config = new ClientConfig();
        config.getNetworkConfig().addAddress(members).getAutoDetectionConfig().setEnabled(false);
        client = HazelcastClient.newHazelcastClient(config);
        if (client.getCluster().getMembers().size() < members.length) {
            client.shutdown();
            throw new IllegalStateException("Not all members have joined.");
        }
        rows = client.getMap(MAP);
    }

    @Override
    public byte @Nullable [] get(String key) {
        return rows.get(key);
    }

    @Override
    public void insert(String key, byte[] row) {
        rows.set(key, row);
    }

    @Override
    public void overwrite(String key, byte[] row) {
        rows.set(key, row);
    }

    @Override
    public boolean modify(String key, UnaryOperator<byte[]> change) {
        for (byte[] row; (row = rows.get(key)) != null; ) {
            if (rows.replace(key, row, change.apply(row))) {
                return true;
            }
        }
        return false;
    }

    @Override
    public void modify(String first, UnaryOperator<byte[]> ofFirst, String second, UnaryOperator<byte[]> ofSecond) {
        client.executeTransaction(context -> {
            TransactionalMap<String, byte[]> map = context.getMap(MAP);
            map.set(first, ofFirst.apply(map.getForUpdate(first)));
            map.set(second, ofSecond.apply(map.getForUpdate(second)));
            return true;
        });
    }

    @Override
    public boolean delete(String key) {
        return rows.remove(key) != null;
    }

    @Override
    public void close() {
        client.shutdown();
    }
}
