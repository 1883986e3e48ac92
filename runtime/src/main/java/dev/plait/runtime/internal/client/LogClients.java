package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.local.CommitHints;
import dev.plait.protocol.internal.netty.NettyLoop;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.protocol.internal.thread.ThreadedLoop;
import dev.plait.protocol.internal.tls.CredentialException;
import dev.plait.protocol.internal.tls.Credentials;
import dev.plait.runtime.DeniedException;
import dev.plait.runtime.PlaitException;
import java.time.Duration;
import java.util.ServiceLoader;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Turns a URL into a connected client. */
public final class LogClients {
    private LogClients() {}

    /** Waits up to the timeout for a server, as any later call would, so that a wrong address shows here. */
    public static ThreadedLogClient connect(String url, Duration timeout, boolean sync) {
        return connect(url, timeout, sync, HistoryWindow.DEFAULT);
    }

    /** A node's own client, which shares its loop. Closing it leaves the node running. */
    public static ThreadedLogClient inProcess(ThreadedLoop loop, Network node, CommitHints hints, Duration timeout) {
        LogClient client = new LogClient(loop, node, Target.embedded("this node's own log"), new SplittableRandom());
        return new ThreadedLogClient(client, loop, hints, null, timeout, () -> {});
    }

    public static ThreadedLogClient connect(String url, Duration timeout, boolean sync, Duration historyWindow) {
        StoreUrl parsed = StoreUrl.parse(url);
        ThreadedLogClient client = parsed instanceof StoreUrl.Embedded embedded
                ? embed(embedded, url, timeout, sync, historyWindow)
                : dial((StoreUrl.Remote) parsed, timeout, sync);
        try {
            client.snapshot(client.deadline()).await();
            return client;
        } catch (RuntimeException | Error e) {
            client.close();
            throw e;
        }
    }

    private static ThreadedLogClient embed(
            StoreUrl.Embedded store, String url, Duration timeout, boolean sync, Duration historyWindow) {
        EmbeddedStores.Embedded node = ServiceLoader.load(EmbeddedStores.class, EmbeddedStores.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new PlaitException("'" + url + "' is a store in this process, and the code for that"
                        + " is not on the class path. Add the dependency dev.plait:plait-server."))
                .open(store.directory(), sync, historyWindow);
        LogClient client = new LogClient(node.loop(), node, Target.embedded(url), new SplittableRandom());
        return new ThreadedLogClient(client, node.loop(), node.hints(), node.slices(), timeout, node::close);
    }

    private static ThreadedLogClient dial(StoreUrl.Remote store, Duration timeout, boolean sync) {
        if (!sync) {
            throw new PlaitException("sync(false) is for an embedded store, and a plait:// URL names a server."
                    + " Leave it out, or start the server with --no-sync.");
        }
        NettyLoop loop = new NettyLoop("plait-client", credentialsOf(store));
        LogClient client = new LogClient(loop, loop, Target.servers(store.endpoints()), new SplittableRandom());
        return new ThreadedLogClient(client, loop, null, null, timeout, loop::close);
    }

    private static @Nullable Credentials credentialsOf(StoreUrl.Remote store) {
        try {
            return store.tls() == null
                    ? null
                    : Credentials.ofClient(store.tls(), store.tokenFile(), store.tokenVariable());
        } catch (CredentialException e) {
            throw new DeniedException(String.valueOf(e.getMessage()));
        }
    }
}
