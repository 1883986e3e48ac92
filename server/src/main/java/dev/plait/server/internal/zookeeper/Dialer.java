package dev.plait.server.internal.zookeeper;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.tls.CredentialException;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/**
 * One search for a server that has a quorum. It asks all of them side by side, so that a frozen one delays nothing, and
 * opens a session only with one that says it serves, because a session costs several threads.
 */
@RequiredArgsConstructor
final class Dialer {
    private static final int ANSWER_MILLIS = 2000;
    private static final int HEAD_START_MILLIS = 30;
    private static final int MIN_PAUSE_MILLIS = 20;

    private final Executor threads;
    private final Sessions.Servers servers;
    private final CompletableFuture<Session> winner = new CompletableFuture<>();
    private final Map<String, String> trouble = new ConcurrentSkipListMap<>();

    Session dial(long deadline) throws Unreachable, InterruptedException {
        List<Endpoint> candidates = servers.list();
        if (candidates.isEmpty()) {
            throw new Unreachable("the embedded ZooKeeper waits for the other nodes");
        }
        for (int i = 0; i < candidates.size(); i++) {
            Endpoint server = candidates.get(i);
            long delayMillis = (long) Math.min(i, 3) * HEAD_START_MILLIS;
            trouble.put(server.toString(), "does not answer");
            threads.execute(() -> keepTrying(server, delayMillis));
        }
        try {
            return winner.get(deadline - System.nanoTime(), NANOSECONDS);
        } catch (TimeoutException | ExecutionException e) {
            if (!winner.cancel(false)) {
                return winner.join();
            }
            throw new Unreachable(servers.explain(trouble.entrySet().stream()
                    .map(server -> server.getKey() + " " + server.getValue())
                    .collect(Collectors.joining(", "))));
        } catch (InterruptedException e) {
            if (!winner.cancel(false)) {
                winner.join().close();
            }
            throw e;
        }
    }

    private void keepTrying(Endpoint server, long delayMillis) {
        long start = System.nanoTime();
        try {
            Thread.sleep(delayMillis);
            while (!winner.isDone()) {
                String problem = probe(server);
                if (problem == null && !winner.isDone()) {
                    problem = connect(server);
                }
                if (problem != null) {
                    trouble.put(server.toString(), problem);
                    Thread.sleep(MIN_PAUSE_MILLIS + NANOSECONDS.toMillis(System.nanoTime() - start) / 20);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Null unless the server is surely of no use: one that has this command switched off is worth a try. */
    private @Nullable String probe(Endpoint server) {
        try (Socket socket = servers.transport().newSocket()) {
            if (socket == null) {
                return null;
            }
            socket.connect(Ports.resolve(server), ANSWER_MILLIS);
            socket.setSoTimeout(ANSWER_MILLIS);
            socket.getOutputStream().write("srvr".getBytes(US_ASCII));
            String answer = new String(socket.getInputStream().readNBytes(1024), US_ASCII);
            return answer.contains("not currently serving") ? "is up but has no quorum" : null;
        } catch (UnknownHostException e) {
            return "has a name that does not resolve";
        } catch (SocketTimeoutException e) {
            return "does not answer";
        } catch (IOException e) {
            return e.getCause() instanceof CredentialException why
                    ? "is not trusted (" + why.getMessage() + ")"
                    : "is down";
        }
    }

    private @Nullable String connect(Endpoint server) throws InterruptedException {
        Session session = Session.open(server, servers.transport());
        boolean won = false;
        try {
            if (!session.curator().blockUntilConnected(ANSWER_MILLIS, MILLISECONDS)) {
                return "accepts no session";
            }
            if (!servers.accepts(session.curator())) {
                return "belongs to another cluster";
            }
            won = winner.complete(session);
            return null;
        } catch (InterruptedException e) {
            throw e;
        } catch (Exception e) {
            return "failed (" + e.getMessage() + ")";
        } finally {
            if (!won) {
                session.close();
            }
        }
    }
}
