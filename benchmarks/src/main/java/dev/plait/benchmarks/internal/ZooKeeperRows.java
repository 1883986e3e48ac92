package dev.plait.benchmarks.internal;

import java.util.List;
import java.util.function.UnaryOperator;
import lombok.SneakyThrows;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** Rows as znodes, the yardstick for Plait's figures. */
public final class ZooKeeperRows implements Rows {
    public static final String SCHEME = "zookeeper://";

    private final ZooKeeper zooKeeper;

    @SneakyThrows
    public ZooKeeperRows(String url) {
        zooKeeper = new ZooKeeper(url.substring(SCHEME.length()), 30_000, event -> {});
    }

    @Override
    public byte @Nullable [] get(String key) {
        // A sync makes the read linearizable. A session's requests run in order, so the two share a round trip.
        zooKeeper.sync(path(key), (code, path, context) -> {}, null);
        return read(key, new Stat());
    }

    @SneakyThrows
    private byte @Nullable [] read(String key, Stat stat) {
        try {
            return zooKeeper.getData(path(key), false, stat);
        } catch (KeeperException.NoNodeException e) {
            return null;
        }
    }

    @Override
    @SneakyThrows
    public void insert(String key, byte[] row) {
        zooKeeper.create(path(key), row, ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
    }

    @Override
    @SneakyThrows
    public void overwrite(String key, byte[] row) {
        zooKeeper.setData(path(key), row, -1);
    }

    @Override
    @SneakyThrows
    public boolean modify(String key, UnaryOperator<byte[]> change) {
        Stat stat = new Stat();
        for (byte[] row; (row = read(key, stat)) != null; ) {
            try {
                zooKeeper.setData(path(key), change.apply(row), stat.getVersion());
                return true;
            } catch (KeeperException.BadVersionException lostTheRace) {
                // Read it again.
            }
        }
        return false;
    }

    @Override
    @SneakyThrows
    public void modify(String first, UnaryOperator<byte[]> ofFirst, String second, UnaryOperator<byte[]> ofSecond) {
        while (true) {
            List<OpResult> read = zooKeeper.multi(List.of(Op.getData(path(first)), Op.getData(path(second))));
            try {
                zooKeeper.multi(List.of(replace(first, read.get(0), ofFirst), replace(second, read.get(1), ofSecond)));
                return;
            } catch (KeeperException.BadVersionException lostTheRace) {
                // Read them again.
            }
        }
    }

    private static Op replace(String key, OpResult read, UnaryOperator<byte[]> change) {
        OpResult.GetDataResult row = (OpResult.GetDataResult) read;
        return Op.setData(path(key), change.apply(row.getData()), row.getStat().getVersion());
    }

    @Override
    @SneakyThrows
    public boolean delete(String key) {
        try {
            zooKeeper.delete(path(key), -1);
            return true;
        } catch (KeeperException.NoNodeException e) {
            return false;
        }
    }

    @Override
    @SneakyThrows
    public void close() {
        zooKeeper.close();
    }

    private static String path(String key) {
        return "/" + key.replace('/', '.');
    }
}
