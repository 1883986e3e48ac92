package dev.plait.server.internal.zookeeper;

import dev.plait.protocol.internal.seam.Endpoint;
import java.util.Arrays;
import java.util.List;
import org.apache.zookeeper.common.PathUtils;

/** ZooKeeper's own way of naming an ensemble: {@code HOST[:PORT][,HOST[:PORT]...][/CHROOT]}. */
public record ConnectString(List<Endpoint> servers, String chroot) {
    private static final int DEFAULT_PORT = 2181;

    /** The exception's message is for the user. */
    public static ConnectString parse(String text) {
        if (text.contains("://")) {
            throw new IllegalArgumentException(
                    "'" + text + "' is a URL. Write a ZooKeeper connect string, like zk1:2181,zk2:2181/plait.");
        }
        int slash = text.indexOf('/');
        String chroot = slash < 0 ? "" : text.substring(slash).strip().replaceFirst("/+$", "");
        if (!chroot.isEmpty()) {
            PathUtils.validatePath(chroot);
        }
        List<Endpoint> servers = Arrays.stream((slash < 0 ? text : text.substring(0, slash)).split("[,\\s]+"))
                .filter(server -> !server.isEmpty())
                .map(server -> server.endsWith("]") || !server.contains(":") ? server + ":" + DEFAULT_PORT : server)
                .map(Endpoint::parse)
                .distinct()
                .toList();
        if (servers.isEmpty()) {
            throw new IllegalArgumentException(
                    "'" + text + "' names no server. Write it like zk1:2181,zk2:2181/plait.");
        }
        return new ConnectString(servers, chroot);
    }
}
