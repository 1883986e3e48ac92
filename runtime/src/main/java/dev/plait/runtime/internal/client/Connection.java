package dev.plait.runtime.internal.client;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Appended;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Heartbeat;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.InvokeReply;
import dev.plait.protocol.internal.message.Message.MarkReply;
import dev.plait.protocol.internal.message.Message.PageReply;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Site;
import dev.plait.protocol.internal.message.Message.StretchReply;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.protocol.internal.seam.Network;
import dev.plait.runtime.DeniedException;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StorageException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a client connected to one node that serves. It dials in turn, with back-off, the URL's endpoints and those that
 * the cluster has named, and moves once to the node that the cluster recommends for writes. A node
 * that is slow to answer does not hold up the next: the first welcome wins. Owned by the client's loop.
 */
@Slf4j
final class Connection implements Channel.Owner {
    private static final long FIRST_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long MAX_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long HEAD_START_NANOS = TimeUnit.MILLISECONDS.toNanos(150);
    private static final long DENIED_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int SILENT_SECONDS = 10;
    /** Where there are other nodes, trying one is better than waiting. */
    static final int SILENT_SECONDS_IN_CLUSTER = 2;
    /** A few rounds of failures are a restart or a failover; this many, about three seconds' worth, deserve a word. */
    private static final int ROUNDS_BEFORE_WARNING = 20;
    /** How long it stays away from a node that did not answer, which may be out of this client's reach. */
    private static final long SHUN_NANOS = TimeUnit.SECONDS.toNanos(30);

    interface Owner {
        void onConnected();

        void onDisconnected();

        void onReply(Reply reply);

        void onWritable();

        /** No connection to this store will ever work again. */
        void onFatal(Supplier<PlaitException> failure);

        /** None will until somebody replaces credentials, which no call should wait for. */
        void onDenied(Supplier<PlaitException> failure);
    }

    private final Loop loop;
    private final Network network;
    private final Target target;
    private final RandomGenerator random;
    private final Owner owner;
    private final long affinity;
    private final ArrayDeque<Endpoint> round = new ArrayDeque<>();
    private final Map<Endpoint, String> problems = new LinkedHashMap<>();
    private final Map<Endpoint, Long> silentSince = new LinkedHashMap<>();
    private final Set<Endpoint> incompatible = new LinkedHashSet<>();
    private final Set<Endpoint> denying = new LinkedHashSet<>();
    private final Map<Endpoint, Channel> dialing = new LinkedHashMap<>();
    /** The channel that was last welcomed. */
    private @Nullable Channel channel;

    private @Nullable Welcome live;
    private @Nullable Welcome lastWelcome;
    private long movedInEpoch = -1;
    /** Counts the plans to dial again, since only the latest holds. */
    private long plans;

    private long mark;
    private int failedRounds;
    private boolean closed;

    Connection(Loop loop, Network network, Target target, RandomGenerator random, Owner owner) {
        this.loop = loop;
        this.network = network;
        this.target = target;
        this.random = random;
        this.owner = owner;
        this.affinity = random.nextLong();
    }

    void dial() {
        if (closed || live != null) {
            return;
        }
        if (round.isEmpty()) {
            beginRound();
        }
        round.removeAll(dialing.keySet());
        if (!round.isEmpty()) {
            Endpoint endpoint = round.remove();
            dialing.put(endpoint, open(endpoint, this));
            if (isCluster()) {
                dialAfter(HEAD_START_NANOS);
            }
        }
    }

    private void dialAfter(long nanos) {
        long plan = ++plans;
        loop.schedule(nanos, () -> {
            if (plan == plans) {
                dial();
            }
        });
    }

    private void stopDialing() {
        dialing.values().forEach(Channel::close);
        dialing.clear();
        round.clear();
    }

    private void beginRound() {
        Set<Endpoint> endpoints = new LinkedHashSet<>();
        List<Site> sites = lastWelcome == null ? List.of() : lastWelcome.sites();
        Site preferred = pick(sites, Site::appender);
        if (preferred != null && !preferred.self()) {
            endpoints.add(preferred.address());
        }
        if (preferred != null && preferred.self() && channel != null) {
            endpoints.add(channel.endpoint);
        }
        endpoints.addAll(target.endpoints());
        sites.forEach(site -> endpoints.add(site.address()));
        problems.keySet().retainAll(endpoints);
        silentSince.keySet().retainAll(endpoints);
        endpoints.stream().sorted(Comparator.comparing(this::isShunned)).forEach(round::add);
    }

    /** This client's own choice among the sites, which stays the same while that one is on offer. */
    @Nullable
    Site pick(List<Site> sites, Predicate<Site> suitable) {
        Site best = null;
        for (Site site : sites) {
            if (suitable.test(site)
                    && (site.self() || !isShunned(site.address()))
                    && (best == null || rank(site) < rank(best))) {
                best = site;
            }
        }
        return best;
    }

    private long rank(Site site) {
        return KeyHash.mix(affinity + site.address().hashCode());
    }

    private boolean isShunned(Endpoint endpoint) {
        Long since = silentSince.get(endpoint);
        return since != null && loop.nanos() - since < SHUN_NANOS;
    }

    void shun(Endpoint endpoint) {
        silentSince.put(endpoint, loop.nanos());
    }

    Channel open(Endpoint endpoint, Channel.Owner listener) {
        Welcome last = lastWelcome;
        Hello hello = new Hello(
                Message.OLDEST_VERSION,
                Message.NEWEST_VERSION,
                last == null ? null : last.cluster(),
                last == null ? 0 : last.epoch(),
                mark);
        Channel opened = new Channel(loop, network, endpoint, hello, listener);
        if (!target.embedded()) {
            opened.dropAfterSilence(() -> isCluster() ? SILENT_SECONDS_IN_CLUSTER : SILENT_SECONDS);
        }
        return opened;
    }

    private boolean isCluster() {
        return lastWelcome == null
                ? target.endpoints().size() > 1
                : !lastWelcome.sites().isEmpty();
    }

    /** The handshake of the live connection, or null if there is none. */
    @Nullable
    Welcome welcome() {
        return live;
    }

    boolean isWritable() {
        return live != null && requireNonNull(channel).isWritable();
    }

    /** Sends the message if there is a live connection. */
    void send(Message message) {
        if (live != null) {
            requireNonNull(channel).send(message);
        }
    }

    /** The highest mark seen. Whatever is sent from now on lands above it. */
    long mark() {
        return mark;
    }

    /** Why a call may have met its deadline. */
    String describeDelay() {
        return live != null
                ? target.name()
                        + " did not answer before the deadline. It may be overloaded or its disk stalled; check it, or raise the timeout."
                : "Could not reach " + target.name() + " before the deadline (" + describeProblems()
                        + "). Check the URL, and that the server is running.";
    }

    private String describeProblems() {
        if (problems.size() <= 1 && !isCluster()) {
            return problems.isEmpty()
                    ? "no answer yet"
                    : problems.values().iterator().next();
        }
        return problems.entrySet().stream()
                .map(node -> node.getKey() + ": " + node.getValue())
                .collect(Collectors.joining(" | "));
    }

    void close() {
        closed = true;
        stopDialing();
        live = null;
        if (channel != null) {
            channel.close();
        }
    }

    @Override
    public void onWelcome(Channel from, Welcome welcome) {
        boolean newEpoch = lastWelcome == null || welcome.epoch() > lastWelcome.epoch();
        failedRounds = newEpoch && !welcome.sites().isEmpty() ? 0 : failedRounds;
        lastWelcome = welcome;
        mark = Math.max(mark, welcome.mark());
        channel = dialing.remove(from.endpoint);
        Site preferred = pick(welcome.sites(), Site::appender);
        if (preferred != null && movedInEpoch == welcome.epoch() && dialing.containsKey(preferred.address())) {
            shun(preferred.address());
        }
        stopDialing();
        incompatible.clear();
        denying.clear();
        problems.clear();
        silentSince.remove(from.endpoint);
        if (preferred != null && !preferred.self() && movedInEpoch != welcome.epoch()) {
            movedInEpoch = welcome.epoch();
            from.close();
            round.addAll(List.of(preferred.address(), from.endpoint));
            dial();
        } else {
            live = welcome;
            owner.onConnected();
        }
    }

    /** Takes the replies of other channels of the same epoch too. */
    @Override
    public void onMessage(Channel from, Message message) {
        if (message instanceof Reply reply) {
            mark = Math.max(mark, markIn(reply));
            owner.onReply(reply);
        } else {
            mark = Math.max(mark, ((Heartbeat) message).mark());
            // Only a connection that lasts ends the back-off, or one that dies at once would be redialed hotly.
            failedRounds = 0;
        }
    }

    @Override
    public void onWritable() {
        owner.onWritable();
    }

    @Override
    public void onLost(Channel lost, String problem, @Nullable Farewell farewell, boolean garbled) {
        // One address that now holds another store does not speak for the rest.
        if (farewell == Farewell.INCOMPATIBLE
                && incompatible.add(lost.endpoint)
                && incompatible.containsAll(target.endpoints())) {
            owner.onFatal(() -> new PlaitException(target.name() + " refused this client. " + problem));
        } else if (farewell == Farewell.FAILED && target.embedded()) {
            owner.onFatal(() -> new StorageException(problem));
        } else if (garbled && lastWelcome == null && target.endpoints().size() == 1) {
            owner.onFatal(() -> new PlaitException(
                    lost.endpoint + " is not a Plait server: " + problem + ". Check the host and port in the URL."));
        } else {
            if (farewell == Farewell.DENIED) {
                denying.add(lost.endpoint);
            } else {
                denying.remove(lost.endpoint);
            }
            redial(lost, problem);
            if (isDeniedEverywhere()) {
                owner.onDenied(() -> new DeniedException("Cannot use " + target.name() + ". " + problem));
            }
        }
    }

    private boolean isDeniedEverywhere() {
        return denying.containsAll(target.endpoints())
                && (lastWelcome == null
                        || lastWelcome.sites().stream().allMatch(site -> denying.contains(site.address())));
    }

    private void redial(Channel lost, String problem) {
        problems.put(lost.endpoint, problem);
        dialing.remove(lost.endpoint);
        boolean wasLive = live != null;
        if (lost.fellSilent()) {
            shun(lost.endpoint);
        }
        live = null;
        if (wasLive) {
            owner.onDisconnected();
        }
        if (!round.isEmpty() || (wasLive && failedRounds++ == 0 && isCluster())) {
            dialAfter(0);
            return;
        }
        failedRounds += wasLive ? 0 : 1;
        if (failedRounds == ROUNDS_BEFORE_WARNING) {
            log.warn("Cannot reach {} ({}); still trying", target.name(), describeProblems());
        }
        long backoff = isDeniedEverywhere()
                ? DENIED_BACKOFF_NANOS
                : Math.min(MAX_BACKOFF_NANOS, FIRST_BACKOFF_NANOS << Math.min(failedRounds - 1, 10));
        dialAfter(backoff / 2 + random.nextLong(backoff / 2));
    }

    private static long markIn(Reply reply) {
        if (reply instanceof Appended appended) {
            return appended.address();
        }
        if (reply instanceof PageReply page) {
            return page.page().through();
        }
        if (reply instanceof StretchReply found) {
            return found.stretch().through();
        }
        if (reply instanceof InvokeReply answer) {
            return answer.at();
        }
        return reply instanceof MarkReply answer ? answer.mark() : 0;
    }
}
