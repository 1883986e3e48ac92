package dev.plait.simulator;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamBounds;
import dev.plait.protocol.internal.entry.StreamPage;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.local.CommitHints;
import dev.plait.protocol.internal.message.Message.InvokeReply;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.internal.client.Call;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.client.LogClient;
import dev.plait.runtime.internal.client.Outcome;
import dev.plait.runtime.internal.client.Request;
import dev.plait.runtime.internal.client.Target;
import dev.plait.runtime.internal.client.Turn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * The real log client for an {@link Actor}. Each call returns only once it is answered, so the runtime above never meets a
 * future that is not done.
 */
final class BlockingLog implements LogAccess {
    private static final long TIMEOUT = 60 * Timeline.SECOND;

    private final World world;
    private final Host host;
    private final LogClient log;
    private final CommitHints hints;
    private final SplittableRandom random;
    private final List<Object> retained = new ArrayList<>();

    /** The hints are null unless the client is a node's own. */
    BlockingLog(World world, Host host, Network network, Target target, CommitHints hints) {
        this.world = world;
        this.host = host;
        this.hints = hints;
        this.random = world.random.split();
        this.log = new LogClient(host, network, target, world.random.split());
        host.execute(log::start);
    }

    private <T> Call<T> call(long deadline, Consumer<Request<T>> start) {
        Request<T> request = new Request<>(deadline, log::onInterrupt);
        host.execute(() -> {
            if (log.admit(request)) {
                start.accept(request);
                log.flush();
            }
        });
        Actor.current().await(request.call());
        return request.call();
    }

    @Override
    public long deadline() {
        return host.nanos() + TIMEOUT;
    }

    @Override
    public Call<Outcome> append(Proposal proposal, Map<String, Long> streamsRead, long deadline) {
        for (Write write : proposal.writes()) {
            if (write.part().kind() == Part.Kind.TRIM) {
                world.objectTrims.merge(write.part().stream(), write.part().trimThrough(), Math::max);
                world.count(Feat.TRIM);
            }
        }
        return call(deadline, request -> log.append(request, proposal, streamsRead));
    }

    @Override
    public Call<Long> snapshot(long deadline) {
        return call(deadline, log::snapshot);
    }

    @Override
    public Call<Turn> takeTurn(List<KeyHash> keys, long holdNanos, long deadline) {
        return call(deadline, request -> log.takeTurn(request, keys, holdNanos));
    }

    @Override
    public void endTurn(Turn turn) {
        host.execute(() -> log.endTurn(turn.id()));
    }

    @Override
    public Call<StreamPage> read(StreamRange range, long deadline) {
        if (range.stream().startsWith("object.checkpoint:")) {
            world.count(Feat.LOAD_FROM_CHECKPOINT);
        }
        return call(deadline, request -> log.read(request, range));
    }

    @Override
    public Call<Entry> read(long address, long deadline) {
        return call(deadline, request -> log.read(request, address));
    }

    @Override
    public Call<StreamBounds> bounds(String stream, long deadline) {
        return call(deadline, request -> log.bounds(request, stream));
    }

    @Override
    public Call<List<String>> list(String prefix, String after, int limit, long deadline) {
        return call(deadline, request -> log.list(request, prefix, after, limit));
    }

    @Override
    public Call<InvokeReply> invoke(String stream, long at, byte[] call, long deadline) {
        world.count(Feat.REMOTE_READ);
        return call(deadline, request -> log.invoke(request, stream, at, call));
    }

    @Override
    public Call<Stretch> follow(String subject, long after, byte[] cue, long deadline) {
        return call(deadline, request -> log.follow(request, subject, after, cue));
    }

    @Override
    public Call<OptionalLong> outcome(String token, long deadline) {
        return call(deadline, request -> log.outcome(request, token));
    }

    @Override
    public boolean isCurrent(long streamHash, long address) {
        return hints != null && hints.isCurrent(streamHash, address);
    }

    @Override
    public long nanos() {
        return host.nanos();
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public void pause(long nanos) {
        Actor.current().sleep(nanos);
    }

    @Override
    public void retain(Object cached) {
        retained.add(cached);
    }

    @Override
    public void close() {
        log.stop(() -> new ClosedException("closed"));
    }
}
