package dev.plait.runtime.internal.remote;

import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.local.Standpoint;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.InvokeReply;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Trimmed;
import dev.plait.runtime.ClosedException;
import dev.plait.runtime.InterruptedCallException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.Statistics;
import dev.plait.runtime.StorageException;
import dev.plait.runtime.TrimmedException;
import dev.plait.runtime.UnavailableException;
import dev.plait.runtime.internal.bytes.LostBytes;
import dev.plait.runtime.internal.bytes.PagedReads;
import dev.plait.runtime.internal.client.LogAccess;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.deploy.DeploymentTable;
import dev.plait.runtime.internal.life.Event;
import dev.plait.runtime.internal.life.Lifeline;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.object.Counters;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.ObjectClass;
import dev.plait.runtime.internal.object.Op;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.Result;
import dev.plait.runtime.internal.object.Signature;
import dev.plait.runtime.internal.object.Version;
import dev.plait.runtime.internal.view.Moment;
import dev.plait.runtime.internal.view.ObjectView;
import dev.plait.runtime.internal.view.OwnWrites;
import dev.plait.runtime.internal.view.Snapshots;
import dev.plait.runtime.internal.view.ViewSettings;
import dev.plait.runtime.internal.view.ViewTable;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A server's views. Except for {@link #answerAtOnce}, its methods block and run the application's code, so they belong on
 * threads that can be spared.
 *
 * <p>It cannot know its clients' snapshots, so it keeps the versions since the {@link #tidy} before last. Older ones are
 * built again from the log. Thread-safe.
 */
public final class ViewHost {
    private static final int MAX_QUICK_CALL_BYTES = 32 << 10;

    private final LogAccess log;
    private final HostedClasses classes;
    private final Counters counters = new Counters();
    private final ViewTable views;
    private final Snapshots.Pin recent;
    private final Map<Type, Hosted> byType = new ConcurrentHashMap<>();
    private final LongAccumulator newestAddress = new LongAccumulator(Math::max, 0);
    private long newestAtLastTidy;

    private record Hosted(String typeName, String storedName, ObjectClass checked) {}

    public ViewHost(LogAccess log, HostedClasses classes, ViewSettings settings) {
        Snapshots snapshots = new Snapshots();
        this.log = log;
        this.classes = classes;
        this.views = new ViewTable(new OwnWrites(log), snapshots, counters, settings);
        this.recent = snapshots.pin();
    }

    public Statistics statistics() {
        return counters;
    }

    /**
     * For the node's loop. It answers a call on one key of a built-in class from what is in memory, since handing that to
     * another thread would cost several times the call. For any other it returns null, and only passes the stream's newest
     * entries to the view.
     */
    public @Nullable Reply answerAtOnce(Invoke request, Standpoint at) {
        if (request.call().length > MAX_QUICK_CALL_BYTES) {
            return null;
        }
        PagedReads paged = PagedReads.ofThread();
        paged.forbid(true);
        try {
            RemoteCall call = RemoteCall.decode(request.call());
            Type found = Signature.isBuiltIn(call.typeName()) ? classes.find(call.typeName(), call.storedName()) : null;
            Hosted hosted = found == null ? null : byType.get(found);
            if (hosted == null || call.ops().isEmpty()) {
                return null;
            }
            newestAddress.accumulate(at.address());
            ObjectView view = views.get(objectOf(request), hosted.checked);
            view.offer(at);
            Version version = call.ops().stream().allMatch(view.player()::isKeyed) ? view.atOnce(at) : null;
            return version == null
                    ? null
                    : replyTo(
                            request,
                            at.address(),
                            apply(view, version, call.ops()).encode());
        } catch (RuntimeException | OutOfMemoryError | LostBytes e) {
            // The other way meets it again, and waits or says what is wrong.
            return null;
        } finally {
            paged.forbid(false);
        }
    }

    /** Answers a call at a committed address. The stream has no entry between {@code tail} and that. It never throws. */
    public Reply answer(Invoke request, long address, long tail) {
        long id = request.id();
        try {
            newestAddress.accumulate(address);
            byte[] answer = request.stream().equals(DeploymentTable.STREAM)
                    ? javaRelease()
                    : run(request, address, tail).encode();
            return replyTo(request, address, answer);
        } catch (TrimmedException e) {
            return new Trimmed(id, e.trimmedThrough());
        } catch (UnavailableException | ClosedException | InterruptedCallException e) {
            return refusal(id, Refusal.UNAVAILABLE, e.getMessage());
        } catch (PlaitException e) {
            return refusal(id, e instanceof StorageException ? Refusal.UNREADABLE : Refusal.INVALID, e.getMessage());
        } catch (RuntimeException | Error e) {
            return refusal(
                    id,
                    Refusal.INVALID,
                    "The remote view of '" + ObjectName.owning(request.stream()) + "' failed: " + e);
        }
    }

    private static Reply replyTo(Invoke request, long address, byte[] answer) {
        return answer.length <= Limits.ENTRY_PAYLOAD_BYTES + Limits.PAGE_BYTES
                ? new InvokeReply(request.id(), address, answer)
                : new Refused(
                        request.id(),
                        Refusal.TOO_LARGE,
                        "A remote view's result takes " + answer.length
                                + " bytes, and the limit is 10 MiB. Return less at a time, or use a local view.");
    }

    private static ObjectName objectOf(Invoke request) {
        ObjectName name = ObjectName.owning(request.stream());
        if (name == null || !name.stream().equals(request.stream())) {
            throw new PlaitException("A remote call must name the stream of an object.");
        }
        return name;
    }

    private static Refused refusal(long id, Refusal refusal, @Nullable String reason) {
        return new Refused(id, refusal, RemoteAnswer.shortened(String.valueOf(reason)));
    }

    /** What a client asks before it deploys. */
    private byte[] javaRelease() {
        requireDeployments();
        return new ByteWriter().i32(Runtime.version().feature()).toArray();
    }

    private void requireDeployments() {
        if (!classes.takesDeployments()) {
            throw new PlaitException(
                    "This node runs no deployed code, because it is not confined to loopback and anyone"
                            + " who can reach it could deploy. If you trust all of them, start each node with --allow-deploy."
                            + " Otherwise use View.local().");
        }
    }

    /** A version that answers at all answers rightly, so only a failure is reason to look for a newer one. */
    private RemoteAnswer run(Invoke request, long address, long tail) {
        RemoteCall call = RemoteCall.decode(request.call());
        Type type = null;
        try {
            type = classes.find(call.typeName(), call.storedName());
            return run(request, call, type, address, tail);
        } catch (PlaitException e) {
            if (Signature.isBuiltIn(call.typeName()) || e instanceof UnavailableException) {
                throw e;
            }
            classes.refresh();
            Type newer = classes.find(call.typeName(), call.storedName());
            if (Objects.equals(newer, type)) {
                throw e;
            }
            return run(request, call, newer, address, tail);
        }
    }

    private RemoteAnswer run(Invoke request, RemoteCall call, @Nullable Type found, long address, long tail) {
        ObjectName name = objectOf(request);
        boolean builtIn = Signature.isBuiltIn(call.typeName());
        if (found == null) {
            if (!builtIn) {
                requireDeployments();
            }
            throw new PlaitException(
                    "The server does not have " + call.typeName() + ", so '" + name + "' can have no remote view. "
                            + (builtIn ? "Upgrade the server" : "Give it the class with plait deploy")
                            + ", or use View.local().");
        }
        ObjectClass type = classOf(found, call.typeName(), call.storedName());
        String shortfall = builtIn ? null : type.behaviour().shortfall(call.behaviour());
        if (shortfall != null) {
            throw new PlaitException(
                    "The deployed " + call.typeName() + " " + shortfall + ", so a remote view of '" + name
                            + "' could answer differently. Deploy this client's version, upgrade the client, or use View.local().");
        } else if (call.ops().isEmpty()) {
            return RemoteAnswer.of(0, 0, false, null);
        }
        ObjectView view = views.get(name, type);
        Function<Version, RemoteAnswer> reader = version -> apply(view, version, call.ops());
        return view.reloadingIfLost(() -> {
            try {
                return new Moment(view, address, tail).read(reader);
            } catch (TrimmedException e) {
                if (request.at() != StreamRange.LATEST) {
                    throw e;
                }
                return view.read(0, reader);
            }
        });
    }

    private static RemoteAnswer apply(ObjectView view, Version found, List<Op> ops) {
        if (found.state() == null) {
            return RemoteAnswer.of(0, 0, false, null);
        }
        Player player = view.player();
        Version version = ops.size() == 1 && player.onlyReads(ops.get(0)) ? found : found.copy();
        boolean timeRead = false;
        Result result = null;
        for (int i = 0; i < ops.size(); i++) {
            result = player.speculate(
                    version, ops.get(i), i == ops.size() - 1 ? Player.Want.BYTES : Player.Want.NOTHING);
            timeRead |= result.timeRead() && !player.onlyReads(ops.get(i));
            if (result.lost() != null) {
                throw result.lost();
            }
        }
        if (player.unknownField() != null) {
            throw new PlaitException(
                    "'" + view.name() + "' holds the field " + player.unknownField() + ", which the deployed class"
                            + " lacks, so its answers could be incomplete. Deploy the newer version.");
        }
        return RemoteAnswer.of(found.revision(), version.revision(), timeRead, result);
    }

    /**
     * Catches an object's view up, which checkpoints it at the points that it passes, if this server has its class.
     *
     * @param idle whether to go on and checkpoint its present state, if that frees most of its space
     */
    public void keepUp(ObjectName name, boolean idle) {
        Lifeline.Known known = new Lifeline(log, name).refresh();
        newestAddress.accumulate(known.through());
        Life life = known.life();
        ObjectClass type = life == null
                ? null
                : classOf(life.signature().typeName(), life.signature().storedName());
        Event last = known.event();
        if (type == null || last == null) {
            return;
        }
        boolean compact = idle
                && last.isBase()
                && last.kind() != Event.Kind.REVERSION
                && log.bounds(name.stream(), log.deadline()).await().tail() <= last.position();
        if (!compact) {
            ObjectView view = views.get(name, type);
            var unused = view.reloadingIfLost(() -> idle ? view.checkpointIfWasteful() : view.read(0, version -> true));
        }
    }

    /** To be called every second or so while there are calls. Returns whether it should be called again even without. */
    public synchronized boolean tidy() {
        recent.raise(newestAtLastTidy);
        boolean checkpointWaits = views.tidy();
        long before = newestAtLastTidy;
        newestAtLastTidy = newestAddress.get();
        return checkpointWaits || newestAtLastTidy != before;
    }

    /** Drops the views of the classes that have been replaced or removed, so that their loader can go. Returns whose. */
    public List<ObjectName> dropReplaced() {
        byType.entrySet().removeIf(one -> !isCurrent(one.getKey(), one.getValue()));
        return views.retain(byType.values().stream().map(Hosted::checked).collect(Collectors.toSet()));
    }

    private boolean isCurrent(Type type, Hosted hosted) {
        try {
            return type.equals(classes.find(hosted.typeName, hosted.storedName));
        } catch (PlaitException e) {
            return false;
        }
    }

    private @Nullable ObjectClass classOf(String typeName, String storedName) {
        Type type = classes.find(typeName, storedName);
        return type == null ? null : classOf(type, typeName, storedName);
    }

    private ObjectClass classOf(Type type, String typeName, String storedName) {
        Hosted hosted = byType.get(type);
        if (hosted == null) {
            // Codecs of its own, so that a class that is replaced can be unloaded.
            ObjectClass checked =
                    new ObjectClass(type, new Codecs(Map.of()), null, counters, () -> log.deadline() - log.nanos());
            hosted = byType.computeIfAbsent(type, same -> new Hosted(typeName, storedName, checked));
        }
        return hosted.checked;
    }
}
