package dev.plait.server.internal.zookeeper;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** One linearizable value in ZooKeeper. Its calls block, each until a deadline. */
final class Register {
    /** A server drops the connection of a client that sends more than 1 MiB. */
    static final int MAX_BYTES = 1_000_000;

    private final Sessions sessions;
    private final String root;
    private final String path;

    private record Seen(byte @Nullable [] value, int version) {}

    Register(Sessions sessions, String chroot) {
        this.sessions = sessions;
        this.root = chroot + "/plait";
        this.path = root + "/layout";
    }

    /** Null if it was never set. */
    byte @Nullable [] read(long deadline) throws Unreachable, InterruptedException {
        return sessions.call(deadline, this::latest).value();
    }

    /** After {@link Unreachable} the value may or may not have been set. */
    boolean compareAndSet(byte @Nullable [] expected, byte[] next, long deadline)
            throws Unreachable, InterruptedException {
        if (next.length > MAX_BYTES) {
            throw new Unreachable(
                    "The layout takes " + next.length + " bytes, and ZooKeeper holds at most " + MAX_BYTES);
        }
        AtomicBoolean inDoubt = new AtomicBoolean();
        return sessions.call(deadline, curator -> {
            while (true) {
                Seen seen = latest(curator);
                if (!Arrays.equals(seen.value(), expected)) {
                    if (inDoubt.get() && !Arrays.equals(seen.value(), next)) {
                        throw new Unreachable("the layout changed while the answer to a write was outstanding");
                    }
                    return inDoubt.get();
                }
                boolean earlierDoubt = inDoubt.getAndSet(true);
                if (write(curator, seen, next)) {
                    return true;
                }
                inDoubt.set(earlierDoubt);
            }
        });
    }

    private boolean write(CuratorFramework curator, Seen over, byte[] next) throws Exception {
        try {
            if (over.value() == null) {
                curator.create().forPath(path, next);
            } else {
                curator.setData().withVersion(over.version()).forPath(path, next);
            }
            return true;
        } catch (KeeperException.BadVersionException | KeeperException.NodeExistsException e) {
            return false;
        }
    }

    /** What this server has, which may be stale. */
    byte @Nullable [] peek(CuratorFramework curator) throws Exception {
        return get(curator).value();
    }

    /**
     * Returns, once the session's server has everything that was committed before the call, a number that no other call
     * gets. It takes a write: ZooKeeper's {@code sync} asks no quorum, so a deposed leader would answer it.
     */
    long barrier(CuratorFramework curator) throws Exception {
        while (true) {
            try {
                return curator.setData().forPath(root).getVersion();
            } catch (KeeperException.NoNodeException e) {
                createRoot(curator);
            }
        }
    }

    private void createRoot(CuratorFramework curator) throws Exception {
        try {
            curator.create().creatingParentsIfNeeded().forPath(root);
        } catch (KeeperException.NodeExistsException ignored) {
            // Another node made it first.
        }
    }

    private Seen latest(CuratorFramework curator) throws Exception {
        barrier(curator);
        return get(curator);
    }

    private Seen get(CuratorFramework curator) throws Exception {
        Stat stat = new Stat();
        try {
            return new Seen(curator.getData().storingStatIn(stat).forPath(path), stat.getVersion());
        } catch (KeeperException.NoNodeException e) {
            return new Seen(null, -1);
        }
    }
}
