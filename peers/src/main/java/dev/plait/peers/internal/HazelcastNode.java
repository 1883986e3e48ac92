package dev.plait.peers.internal;

import com.hazelcast.config.Config;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.core.Hazelcast;
import java.util.List;

/** A member with a synchronous backup on every other. It looks for no other members, and reports to nobody. */
public final class HazelcastNode {
    private HazelcastNode() {}

    /** Takes its port, and the addresses of all members. */
    public static void main(String[] args) {
        List<String> members = List.of(args[1].split(",", -1));
        Config config = new Config()
                .setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.initial.min.cluster.size", String.valueOf(members.size()));
        config.getMapConfig("default").setBackupCount(members.size() - 1);
        NetworkConfig network =
                config.getNetworkConfig().setPort(Integer.parseInt(args[0])).setPortAutoIncrement(false);
        network.getInterfaces().setEnabled(true).addInterface("127.0.0.1");
        network.getJoin().getAutoDetectionConfig().setEnabled(false);
        network.getJoin().getMulticastConfig().setEnabled(false);
        network.getJoin().getTcpIpConfig().setEnabled(true).setMembers(members);
        Hazelcast.newHazelcastInstance(config);
    }
}
