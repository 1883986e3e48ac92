package dev.plait.proxy.internal;

import dev.plait.protocol.internal.seam.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One service behind the proxy, with its health and load, which outlast changes of configuration. Thread-safe. */
final class Backend {
    private static final Logger LOG = LoggerFactory.getLogger(Backend.class);

    record Key(Endpoint endpoint, boolean proxyProtocol) {}

    final Key key;
    final AtomicInteger connections = new AtomicInteger();
    private final AtomicBoolean up = new AtomicBoolean(true);
    private final AtomicBoolean probing = new AtomicBoolean();
    /** Resolved by the probes, since a look-up would block an event loop. */
    private volatile List<InetSocketAddress> addresses = List.of();

    private volatile boolean reachedSinceProbe;

    Backend(Key key) {
        this.key = key;
        try {
            resolve();
        } catch (UnknownHostException e) {
            onFailure(e);
        }
    }

    /** Every address of its name, the last one known to work first. */
    List<InetSocketAddress> addresses() {
        return addresses;
    }

    boolean isUp() {
        return up.get();
    }

    void onReached(InetSocketAddress address) {
        reachedSinceProbe = true;
        List<InetSocketAddress> known = addresses;
        if (known.indexOf(address) > 0) {
            addresses = preferring(address, known);
        }
        if (!up.get() && up.compareAndSet(false, true)) {
            LOG.info("The backend {} is up.", this);
        }
    }

    void onFailure(Throwable cause) {
        reachedSinceProbe = false;
        if (up.compareAndSet(true, false)) {
            LOG.warn(
                    "The backend {} is down: {}",
                    this,
                    cause instanceof UnknownHostException ? "its name does not resolve" : cause.getMessage());
        }
    }

    /** Resolves the name again and, unless a client has just got through, tries to connect. One at a time is under way. */
    void probe(Executor threads, Duration timeout) {
        if (probing.compareAndSet(false, true)) {
            threads.execute(() -> probe(timeout));
        }
    }

    private void probe(Duration timeout) {
        try {
            try {
                resolve();
            } catch (UnknownHostException e) {
                // An outage of DNS alone leaves the known addresses in use.
                LOG.debug("The backend {} does not resolve.", this, e);
            }
            if (!reachedSinceProbe) {
                connect(timeout);
            }
        } finally {
            reachedSinceProbe = false;
            probing.set(false);
        }
    }

    private void connect(Duration timeout) {
        IOException failure = new UnknownHostException();
        for (InetSocketAddress address : addresses) {
            try (Socket socket = new Socket(java.net.Proxy.NO_PROXY)) {
                socket.connect(address, (int) timeout.toMillis());
                if (key.proxyProtocol) {
                    socket.getOutputStream().write(ProxyHeader.local());
                }
                onReached(address);
                return;
            } catch (IOException e) {
                failure = e;
            }
        }
        onFailure(failure);
    }

    private void resolve() throws UnknownHostException {
        List<InetSocketAddress> found = Arrays.stream(InetAddress.getAllByName(key.endpoint.host()))
                .map(address -> new InetSocketAddress(address, key.endpoint.port()))
                .toList();
        List<InetSocketAddress> known = addresses;
        addresses = known.isEmpty() ? found : preferring(known.get(0), found);
    }

    private static List<InetSocketAddress> preferring(InetSocketAddress first, List<InetSocketAddress> all) {
        return all.stream()
                .sorted(Comparator.comparing(each -> !each.equals(first)))
                .toList();
    }

    @Override
    public String toString() {
        return key.endpoint.toString();
    }
}
