package dev.plait.server.internal.node;

import static java.util.Objects.requireNonNull;

import dev.plait.logunit.internal.Appender;
import dev.plait.logunit.internal.Followers;
import dev.plait.protocol.internal.entry.EntryCodec;
import dev.plait.protocol.internal.entry.Limits;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.layout.Layout;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.EndTurn;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Fence;
import dev.plait.protocol.internal.message.Message.Follow;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.GetMark;
import dev.plait.protocol.internal.message.Message.GetStatus;
import dev.plait.protocol.internal.message.Message.Goodbye;
import dev.plait.protocol.internal.message.Message.Heartbeat;
import dev.plait.protocol.internal.message.Message.Hello;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.InvokeReply;
import dev.plait.protocol.internal.message.Message.ListStreams;
import dev.plait.protocol.internal.message.Message.MarkReply;
import dev.plait.protocol.internal.message.Message.NamesReply;
import dev.plait.protocol.internal.message.Message.PeerHello;
import dev.plait.protocol.internal.message.Message.Propose;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.RemoveNode;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.StatusReply;
import dev.plait.protocol.internal.message.Message.StretchReply;
import dev.plait.protocol.internal.message.Message.TakeTurn;
import dev.plait.protocol.internal.message.Message.Unfollow;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.message.NodeMessage.Answer;
import dev.plait.protocol.internal.message.NodeMessage.AskMark;
import dev.plait.protocol.internal.message.NodeMessage.ClaimTurn;
import dev.plait.protocol.internal.message.NodeMessage.FenceWriter;
import dev.plait.protocol.internal.message.NodeMessage.OpenWriter;
import dev.plait.protocol.internal.message.NodeMessage.ReleaseTurn;
import dev.plait.protocol.internal.seam.Link;
import dev.plait.protocol.internal.seam.Loop;
import dev.plait.server.internal.security.Access;
import dev.plait.server.internal.security.RequestRates;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import lombok.RequiredArgsConstructor;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;

/**
 * A node's end of one client connection, within one epoch. Owned by the node's loop.
 *
 * <p>It takes a request only while it can afford the reply: the link is writable and few reads are under way. A client
 * that does not read therefore stops being read, costs a bounded amount of memory, and is dropped in the end.
 */
@Slf4j
@RequiredArgsConstructor
final class Session implements Link.Listener, Appender.Writer {
    static final int GREETING_HEARTBEATS = 10;
    static final int STALLED_HEARTBEATS = 30;

    /** A reply can be as large as an entry, so these are few; reads of recent entries do not wait and hardly count. */
    private static final int MAX_OPEN_READS = 8;

    private static final int MAX_OPEN_QUESTIONS = 4096;
    private static final int MAX_FOLLOWS = 65_536;

    /** A hello waits this long for an epoch that is about to begin, which is quicker than the client asking again. */
    private static final long HELLO_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Node node;
    private final Loop loop;
    private final Link link;
    private final RequestRates rates;
    private final Set<Long> turns = new LinkedHashSet<>();
    private final Map<Long, Followers.Parked> follows = new LinkedHashMap<>();
    private @Nullable Roles roles;
    private @Nullable Hello hello;
    private @Nullable Access access;
    private RequestRates.@Nullable Allowance allowance;
    /** Whether the message at hand has been let in already, and was left unread. */
    private boolean offeredAgain;

    private long writer;
    private int openReads;
    private int openQuestions;
    private long openCallBytes;
    private long bytesSinceWritable;
    private int badHeartbeats;
    private boolean closed;

    @Override
    public boolean onMessage(Message message) {
        if (writer == 0) {
            if (message instanceof Hello first && hello == null) {
                onHello(first);
            } else if (message instanceof PeerHello && !link.principal().node()) {
                dismiss(new Goodbye(
                        Farewell.DENIED,
                        "The certificate of '" + link.principal().name()
                                + "' is not a node's. Issue a node's with plait certs issue --node."));
            } else if (message instanceof PeerHello) {
                dismiss(new Goodbye(Farewell.RETRY, "it stands alone; start it with --seeds too"));
            } else {
                reject("a request before the handshake");
            }
            return true;
        }
        if (!link.isWritable()) {
            return false;
        }
        Refused refusal = !offeredAgain && message instanceof Message.Request request ? refusalOf(request) : null;
        if (refusal != null) {
            node.observer().onTurnedAway(refusal);
            reply(refusal);
            return true;
        }
        offeredAgain = !onRequest(message, requireNonNull(roles));
        return !offeredAgain;
    }

    private @Nullable Refused refusalOf(Message.Request request) {
        // A fence that had to be repeated would come after the writes that it must precede.
        String excess =
                request instanceof Fence ? null : requireNonNull(allowance).excess();
        if (excess != null) {
            return new Refused(request.id(), Refusal.UNAVAILABLE, excess);
        }
        String denial = node.isMirror() && (request instanceof Propose || request instanceof TakeTurn)
                ? MirrorService.READ_ONLY
                : access().denial(request);
        return denial == null ? null : new Refused(request.id(), Refusal.DENIED, denial);
    }

    private Access access() {
        return requireNonNull(access);
    }

    private void onHello(Hello first) {
        hello = first;
        access = new Access(link.principal());
        allowance = rates.of(link.principal());
        admit();
        if (!closed && node.roles() == null) {
            loop.schedule(HELLO_WAIT_NANOS, () -> {
                if (!closed && roles == null) {
                    dismiss(Objects.requireNonNullElse(
                            node.refusal(), new Goodbye(Farewell.RETRY, "it is between epochs")));
                }
            });
        }
    }

    /** Answers a hello that is waiting, if the node serves. */
    void admit() {
        Hello greeting = hello;
        if (greeting == null || roles != null || closed) {
            return;
        }
        Goodbye refusal = node.refusal();
        Roles serving = node.roles();
        if (refusal != null) {
            dismiss(refusal);
        } else if (serving != null) {
            roles = serving;
            serving.stub()
                    .ask(
                            tag -> new OpenWriter(tag, access().owner()),
                            answer -> welcome(greeting, serving.layout(), answer));
        }
    }

    private void welcome(Hello greeting, Layout layout, Answer opened) {
        writer = opened.grant();
        String mismatch = mismatch(greeting, layout, opened.mark());
        if (closed) {
            endWriter();
        } else if (mismatch != null) {
            dismiss(new Goodbye(Farewell.INCOMPATIBLE, mismatch));
        } else {
            int version = Math.min(greeting.newestVersion(), Message.NEWEST_VERSION);
            badHeartbeats = 0;
            link.send(
                    new Welcome(version, layout.cluster(), layout.epoch(), writer, opened.mark(), node.sites(layout)));
        }
    }

    void onServiceEnded() {
        if (roles != null) {
            dismiss(new Goodbye(Farewell.RETRY, "the epoch has ended"));
        }
    }

    private static @Nullable String mismatch(Hello hello, Layout layout, long mark) {
        if (hello.oldestVersion() > Message.NEWEST_VERSION || hello.newestVersion() < Message.OLDEST_VERSION) {
            return "The client speaks protocol versions " + hello.oldestVersion() + " to " + hello.newestVersion()
                    + ", and the server " + Message.OLDEST_VERSION + " to " + Message.NEWEST_VERSION
                    + ". Upgrade the older of the two.";
        }
        if (hello.cluster() != null && !hello.cluster().equals(layout.cluster())) {
            return "The client has been using store " + hello.cluster() + ", and the server now holds store "
                    + layout.cluster() + ". Start the server on the right data directory, or connect anew.";
        }
        if (hello.epoch() < 0
                || hello.epoch() > layout.epoch()
                || hello.mark() > Math.min(mark, layout.endOf(hello.epoch()))) {
            return "The client has seen address " + hello.mark() + " in epoch " + hello.epoch() + ", which the server"
                    + " no longer has: it runs on an older copy, or lost power with sync off. Start it on the right"
                    + " data directory, or connect anew.";
        }
        return null;
    }

    private boolean onRequest(Message message, Roles to) {
        long epoch = to.layout().epoch();
        if (message instanceof Propose m) {
            if (m.origin().epoch() == epoch && m.origin().writer() == writer) {
                return propose(to, m);
            }
            reject("a write under another connection's id");
        } else if (message instanceof ReadStream m) {
            return read(reply -> to.reads().onReadStream(m, reply));
        } else if (message instanceof ReadEntry m) {
            return read(reply -> to.reads().onReadEntry(m, found -> reply.accept(access().visible(found))));
        } else if (message instanceof GetBounds m) {
            return read(reply -> to.reads().onGetBounds(m, reply));
        } else if (message instanceof ListStreams m) {
            return read(reply -> list(to, m, m.limit(), reply));
        } else if (message instanceof Invoke m) {
            return invoke(to, m);
        } else if (message instanceof Follow m) {
            follow(to, m);
        } else if (message instanceof Unfollow m) {
            unfollow(to, m.id());
        } else if (message instanceof GetMark m) {
            return ask(to, m.id(), AskMark::new);
        } else if (message instanceof Fence m) {
            return ask(to, m.id(), tag -> new FenceWriter(tag, m.epoch(), m.writer()));
        } else if (message instanceof TakeTurn m) {
            return ask(to, m.id(), tag -> new ClaimTurn(tag, writer, access().claimable(m.keys()), m.holdNanos()));
        } else if (message instanceof EndTurn m) {
            // One that is dropped ends with the turn's time.
            if (turns.remove(m.turn()) || requireNonNull(allowance).excess() == null) {
                to.stub().tell(new ReleaseTurn(writer, m.turn()));
            }
        } else if (message instanceof GetStatus m) {
            reply(new StatusReply(m.id(), node.status(to.layout())));
        } else if (message instanceof RemoveNode m) {
            remove(to.layout(), m);
        } else {
            reject("an unexpected " + message.getClass().getSimpleName());
        }
        return true;
    }

    /** A removal that begins now ends the epoch, and the client asks again in the next. */
    private void remove(Layout layout, RemoveNode request) {
        try {
            if (!node.remove(layout, request.node())) {
                reply(new StatusReply(request.id(), node.status(layout)));
            }
        } catch (IllegalArgumentException e) {
            reply(new Refused(request.id(), Refusal.INVALID, String.valueOf(e.getMessage())));
        }
    }

    private boolean propose(Roles to, Propose write) {
        boolean taken = to.appender().offer(this, write.origin(), write.proposal());
        if (taken) {
            turns.remove(write.proposal().turn());
        }
        return taken;
    }

    private boolean read(Consumer<Consumer<Reply>> start) {
        if (openReads >= MAX_OPEN_READS) {
            return false;
        }
        openReads++;
        long asked = node.onQuestion();
        start.accept(reply -> {
            openReads--;
            note(Observer.Question.READ, reply, asked);
            reply(reply);
            link.resume();
        });
        return true;
    }

    /** Goes on past pages that are all hidden, since an empty answer ends a listing. */
    private void list(Roles to, ListStreams request, int wanted, Consumer<Reply> reply) {
        to.reads().onListStreams(request, found -> {
            if (!(found instanceof NamesReply all && access().visible(all) instanceof NamesReply shown)) {
                reply.accept(found);
            } else if (shown.names().size() > wanted) {
                reply.accept(new NamesReply(request.id(), shown.names().subList(0, wanted), true));
            } else if (!shown.names().isEmpty() || !all.more()) {
                reply.accept(shown);
            } else if (!closed) {
                String last = all.names().get(all.names().size() - 1);
                list(
                        to,
                        new ListStreams(request.id(), request.prefix(), last, Limits.PAGE_NAMES, request.emptied()),
                        wanted,
                        reply);
            }
        });
    }

    private void follow(Roles to, Follow request) {
        unfollow(to, request.id());
        if (follows.size() >= MAX_FOLLOWS) {
            reply(new Refused(
                    request.id(),
                    Refusal.INVALID,
                    "This client has " + MAX_FOLLOWS + " watches, which is the limit. Close some."));
            return;
        }
        Followers.Parked parked = new Followers.Parked(request, answer -> {
            follows.remove(request.id());
            Reply reply = access().visible(answer);
            long bytes = reply instanceof StretchReply found
                    ? found.stretch().entries().stream()
                            .mapToLong(entry -> EntryCodec.maxBytes(entry.parts()))
                            .sum()
                    : 0;
            replyUnlessBehind(reply, bytes);
        });
        follows.put(request.id(), parked);
        to.reads().onFollow(parked);
    }

    private void unfollow(Roles to, long id) {
        Followers.Parked parked = follows.remove(id);
        if (parked != null) {
            to.reads().followers().remove(parked);
        }
    }

    /** For requests of which so many can be open that their replies are bounded only by dropping some. The client asks again. */
    private void replyUnlessBehind(Reply reply, long bytes) {
        if (link.isWritable()) {
            bytesSinceWritable = 0;
        }
        if (bytes > 0 && bytesSinceWritable > Limits.FRAME_BYTES) {
            reply(new Refused(reply.id(), Refusal.UNAVAILABLE, "this client does not read its replies fast enough"));
        } else {
            bytesSinceWritable += bytes;
            reply(reply);
        }
    }

    private boolean invoke(Roles to, Invoke call) {
        if (openQuestions >= MAX_OPEN_QUESTIONS || openCallBytes >= Limits.FRAME_BYTES) {
            return false;
        }
        openQuestions++;
        openCallBytes += call.call().length;
        long asked = node.onQuestion();
        Consumer<Reply> done = reply -> {
            note(Observer.Question.CALL, reply, asked);
            openQuestions--;
            openCallBytes -= call.call().length;
            replyUnlessBehind(reply, reply instanceof InvokeReply answer ? answer.answer().length : 0);
            link.resume();
        };
        to.reads().onInvoke(call, done, at -> node.host().invoke(call, at, done));
        return true;
    }

    private boolean ask(Roles to, long id, LongFunction<NodeMessage.ToSequencer> question) {
        if (openQuestions >= MAX_OPEN_QUESTIONS) {
            return false;
        }
        openQuestions++;
        long asked = node.onQuestion();
        to.stub().ask(question, answer -> {
            openQuestions--;
            // A client ends each of its turns; the bound is for one that does not.
            if (answer.grant() != 0 && turns.size() < MAX_OPEN_QUESTIONS) {
                turns.add(answer.grant());
            }
            Reply reply = new MarkReply(id, answer.mark(), answer.grant());
            note(Observer.Question.SEQUENCER, reply, asked);
            reply(reply);
            link.resume();
        });
        return true;
    }

    private void reply(Reply reply) {
        link.send(reply);
    }

    private void note(Observer.Question question, Reply reply, long askedNanos) {
        node.observer().onAnswered(question, reply, loop.nanos() - askedNanos);
    }

    @Override
    public void onDecided(Proposal proposal, Reply reply, long nanos) {
        node.observer().onWritten(proposal, reply, nanos);
        reply(reply);
    }

    @Override
    public void onFenced() {
        dismiss(new Goodbye(Farewell.RETRY, "this connection's writer was fenced"));
    }

    @Override
    public boolean holdsTurn() {
        return !turns.isEmpty();
    }

    @Override
    public void onLessBusy() {
        link.resume();
    }

    @Override
    public void onWritable() {
        badHeartbeats = 0;
        link.resume();
    }

    void onHeartbeat(long mark) {
        if (writer != 0 && link.isWritable()) {
            link.send(new Heartbeat(mark));
        } else if (++badHeartbeats > (writer == 0 ? GREETING_HEARTBEATS : STALLED_HEARTBEATS)) {
            reject(
                    writer == 0
                            ? "no handshake for " + GREETING_HEARTBEATS + " s"
                            : "replies left unread for " + STALLED_HEARTBEATS + " s");
        }
    }

    @Override
    public void onClosed(String reason, boolean garbled) {
        if (garbled) {
            noteDropped("because " + reason);
        }
        end();
    }

    /** Anybody can connect, and must not be able to fill the log. */
    private void noteDropped(String why) {
        log.atLevel(hello == null ? Level.DEBUG : Level.WARN).log("Dropped a connection {}", why);
    }

    private void reject(String what) {
        noteDropped("after " + what);
        dismiss(new Goodbye(Farewell.RETRY, "the server dropped the connection after " + what));
    }

    void dismiss(Goodbye goodbye) {
        link.send(goodbye);
        link.close();
        end();
    }

    void end() {
        if (!closed) {
            closed = true;
            node.forget(this);
            endWriter();
        }
    }

    private void endWriter() {
        Roles serving = roles;
        if (serving != null && writer != 0) {
            serving.appender().forget(this);
            List.copyOf(follows.keySet()).forEach(id -> unfollow(serving, id));
            serving.stub().ask(tag -> new FenceWriter(tag, serving.layout().epoch(), writer), answer -> {});
        }
    }
}
