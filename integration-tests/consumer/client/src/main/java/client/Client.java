package client;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.Version;
import java.util.List;
import java.util.concurrent.TimeUnit;
import shop.Shop;

/** Uses its own Netty and Jackson beside Plait, and prints their versions. */
public final class Client {
    public static void main(String[] args) throws Exception {
        NioEventLoopGroup loops = new NioEventLoopGroup(1);
        try {
            ObjectMapper json = new ObjectMapper();
            String netty = Version.identify().get("netty-transport").artifactVersion();
            System.out.println(
                    loops.submit(() -> json.writeValueAsString(List.of(netty, json.version().toString()))).get());
            Shop.main(args);
        } finally {
            loops.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        }
    }
}
