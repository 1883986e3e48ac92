package dev.plait.integration.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.objects.SharedMap;
import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Guard;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.StreamRange;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.layout.Member;
import dev.plait.protocol.internal.layout.NodeId;
import dev.plait.protocol.internal.message.Message;
import dev.plait.protocol.internal.message.Message.Appended;
import dev.plait.protocol.internal.message.Message.Conflicted;
import dev.plait.protocol.internal.message.Message.EndTurn;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.Envelope;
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
import dev.plait.protocol.internal.message.Message.Request;
import dev.plait.protocol.internal.message.Message.ScanLog;
import dev.plait.protocol.internal.message.Message.StretchReply;
import dev.plait.protocol.internal.message.Message.TakeTurn;
import dev.plait.protocol.internal.message.Message.Token;
import dev.plait.protocol.internal.message.Message.Unfollow;
import dev.plait.protocol.internal.message.Message.Welcome;
import dev.plait.protocol.internal.message.NodeMessage;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.protocol.internal.seam.Principal;
import dev.plait.runtime.Append;
import dev.plait.runtime.ConflictException;
import dev.plait.runtime.Plait;
import dev.plait.runtime.internal.remote.RemoteCall;
import dev.plait.server.PlaitServer;
import dev.plait.server.internal.security.Access;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sends every kind of message as every kind of client. The data is under {@code shop/}. */
class EveryRequestTest {
    private static final Hello HELLO = new Hello(1, 1, null, 0, 0);
    private static final byte[] DATA = {1};

    private static final Map<String, String> RIGHTS = new TreeMap<>(Map.of(
            "reader", "--read shop/",
            "token", "--read shop/ --token",
            "stranger", "--admin other/ --write p --write object --write t --no-leases",
            "writer", "--write shop/",
            "keeper", "--admin shop/",
            "everywhere", "--write *",
            "admin", "--admin *"));

    private static final String ADMIN = "admin";
    private static final String KEEPERS = ADMIN + " keeper";
    private static final String WRITERS = KEEPERS + " writer everywhere";
    private static final String READERS = WRITERS + " reader token";
    private static final String ALL = READERS + " stranger";

    @TempDir
    static Path directory;

    private static Pki pki;
    private static PlaitServer server;
    private static Plait admin;
    private static int port;
    private static long shopOnly;
    private static long mixed;

    private record Case(String what, String allowed, Function<Welcome, Request> request) {}

    @BeforeAll
    static void start() {
        pki = new Pki(directory);
        RIGHTS.forEach(pki::issue);
        server = pki.server().start();
        port = Caller.portOf(server);
        admin = Pki.connect(server.url(), directory.resolve(ADMIN));
        SharedMap.open(admin, "shop/map", String.class, String.class).set("a", "b");
        shopOnly = admin.log().append("shop/s", DATA);
        mixed = admin.log().append(Append.to("shop/s", DATA).and("other/s", DATA));
    }

    @AfterAll
    static void stop() {
        admin.close();
        server.close();
    }

    private static List<Case> cases() {
        List<Case> cases = new ArrayList<>();
        String[][] streams = {
            // name, who may read, who may write, who may trim
            {"shop/s", READERS, WRITERS, WRITERS},
            {"tables:shop/db:redo", READERS, WRITERS, WRITERS},
            {"object:shop/x", READERS, WRITERS, KEEPERS},
            {"object:shop/x\0child", READERS, WRITERS, KEEPERS},
            {"object.checkpoint:shop/x", READERS, WRITERS, KEEPERS},
            {"object.horizon:shop/x", READERS, WRITERS, KEEPERS},
            {"object:shop", ADMIN + " everywhere", ADMIN + " everywhere", ADMIN},
            {"object:plait.leases\0x", READERS, WRITERS, ADMIN},
            {"object:plait.expiries\0x", ADMIN + " everywhere", ADMIN + " everywhere", ADMIN},
            {"plait.blobs:chunk", ADMIN + " everywhere", ADMIN + " everywhere", ADMIN + " everywhere"},
            {"object:plait.unknown", ADMIN, ADMIN, ADMIN},
            {"object:plait.leases2", ADMIN, ADMIN, ADMIN},
            {"object.unknown:shop/x", ADMIN, ADMIN, ADMIN},
            {"object.code:1", ADMIN, ADMIN, ADMIN},
        };
        for (String[] row : streams) {
            String stream = row[0];
            cases.add(new Case(
                    "read " + stream,
                    row[1],
                    w -> new ReadStream(1, StreamRange.forward(stream, 0, StreamRange.LATEST))));
            cases.add(new Case("bounds " + stream, row[1], w -> new GetBounds(1, stream)));
            cases.add(new Case("write " + stream, row[2], w -> propose(w, Part.data(stream, DATA))));
            cases.add(new Case("trim " + stream, row[3], w -> propose(w, Part.trim(stream, 0))));
        }
        byte[] call = new RemoteCall("T", "T", new byte[0], List.of()).encode();
        KeyHash shop = KeyHash.whole("shop/s");
        List<Write> other = List.of(Write.whole(Part.data("other/s", DATA)));
        List<Write> own = List.of(Write.whole(Part.data("shop/s", DATA)));
        // These are proposed in vain where a real table or life stream would be spoilt: nothing is unchanged since 0.
        Function<String, Function<Welcome, Request>> inVain = stream -> w -> propose(
                w,
                new Proposal(
                        List.of(Write.whole(Part.data(stream, DATA))),
                        0,
                        List.of(shop),
                        0,
                        List.of(),
                        List.of("shop/s")));
        cases.addAll(List.of(
                new Case("deploy", ADMIN, inVain.apply("object.deployments:")),
                new Case("name a snapshot", ADMIN, inVain.apply("object.snapshots:")),
                new Case("create or delete", WRITERS, inVain.apply("object.life:shop/x")),
                new Case("read a life", READERS, w -> new GetBounds(1, "object.life:shop/x")),
                new Case("list snapshots", ALL, w -> new GetBounds(1, "object.snapshots:")),
                new Case("list deployments", ADMIN, w -> new GetBounds(1, "object.deployments:")),
                new Case(
                        "two prefixes",
                        ADMIN + " everywhere",
                        w -> propose(w, Part.data("shop/s", DATA), Part.data("other/s", DATA))),
                new Case("release space", WRITERS + " stranger", w -> propose(w, Part.trim("object.release:", 0))),
                new Case("write there", ADMIN, w -> propose(w, Part.data("object.release:", DATA))),
                new Case(
                        "depend on a named stream",
                        ADMIN + " everywhere",
                        w -> propose(w, new Proposal(other, 0, List.of(shop), 0, List.of(), List.of("shop/s")))),
                new Case("depend on a hash", ADMIN, w -> propose(w, new Proposal(other, 0, List.of(shop), 0))),
                new Case(
                        "guard by a hash",
                        ADMIN,
                        w -> propose(w, new Proposal(other, 0, List.of(), 0, List.of(new Guard(shop.stream(), 0))))),
                new Case("depend on its own", WRITERS, w -> propose(w, new Proposal(own, 0, List.of(shop), 0))),
                new Case("entry", READERS, w -> new ReadEntry(1, shopOnly)),
                new Case("follow a stream", READERS, w -> new Follow(1, "shop/s", 0, new byte[0])),
                new Case("follow an object", READERS, w -> new Follow(1, "object:shop/map", 0, new byte[0])),
                new Case("follow the log", ALL, w -> new Follow(1, "", 0, new byte[0])),
                new Case("search the log", ADMIN, w -> new Follow(1, "", 0, DATA)),
                new Case("follow with a cue", READERS, w -> new Follow(1, "shop/s", 0, DATA)),
                new Case("list", ALL, w -> new ListStreams(1, "", "", 10, false)),
                new Case("remote call", READERS, w -> new Invoke(1, "object:shop/map", StreamRange.LATEST, call)),
                new Case(
                        "prepare to deploy",
                        ADMIN,
                        w -> new Invoke(1, "object.deployments:", StreamRange.LATEST, call)),
                new Case("mark", ALL, w -> new GetMark(1)),
                new Case("status", ALL, w -> new GetStatus(1)),
                new Case("remove a node", ADMIN, w -> new RemoveNode(1, "a:1")),
                new Case("turn", WRITERS + " stranger", w -> new TakeTurn(1, List.of(shop), 1)),
                new Case("fence its own", ALL, w -> new Fence(1, w.epoch() - 1, w.writer())),
                new Case("fence another's", ADMIN, w -> new Fence(1, w.epoch() - 1, w.writer() ^ (1L << 50)))));
        return cases;
    }

    private static Request propose(Welcome welcome, Part... parts) {
        return propose(
                welcome,
                Proposal.unconditional(Stream.of(parts).map(Write::whole).toList()));
    }

    private static Request propose(Welcome welcome, Proposal proposal) {
        return new Propose(new Origin(welcome.epoch(), welcome.writer(), 1), proposal);
    }

    private static List<Message> forNodes() {
        Member member = new Member(
                new NodeId(new UUID(1, 1)), new Endpoint("127.0.0.1", 1), true, true, Member.Standing.STAYING);
        return List.of(
                new PeerHello(1, 1, member, 1, null, false, List.of(), false, 0),
                new Envelope(1, new NodeMessage.Mark(1)),
                new ScanLog(1, 0, 1));
    }

    private static final Welcome MADE_UP = new Welcome(1, new UUID(1, 1), 1, 1, 0, List.of());

    /** A new kind of message fails here until it has a case, and so a decision on who may send it. */
    @Test
    void everyKindOfMessageIsAccountedFor() {
        Set<Class<?>> kinds = new HashSet<>(List.of(Message.class.getPermittedSubclasses()));
        kinds.addAll(List.of(Request.class.getPermittedSubclasses()));
        cases().forEach(one -> kinds.remove(one.request().apply(MADE_UP).getClass()));
        forNodes().forEach(message -> kinds.remove(message.getClass()));
        assertThat(kinds)
                .containsExactlyInAnyOrder(
                        // Those that only a node sends to a client, a client's first two, and two that undo its own
                        // requests.
                        Reply.class,
                        Welcome.class,
                        Goodbye.class,
                        Heartbeat.class,
                        Token.class,
                        Hello.class,
                        Unfollow.class,
                        EndTurn.class,
                        Request.class);
    }

    @Test
    void eachPrincipalIsDeniedExactlyWhatItLacksTheRightTo() throws Exception {
        List<String> wrong = new ArrayList<>();
        for (String name : RIGHTS.keySet()) {
            try (Caller caller = Caller.with(port, directory.resolve(name))) {
                Welcome welcome = (Welcome) caller.greet();
                for (Case one : cases()) {
                    Reply reply = (Reply) caller.ask(one.request().apply(welcome));
                    boolean denied = reply instanceof Refused refused && refused.refusal() == Refusal.DENIED;
                    if (denied == List.of(one.allowed().split(" ")).contains(name)) {
                        wrong.add(name + ": " + one.what() + ": " + reply);
                    }
                }
            }
        }
        assertThat(wrong).isEmpty();
        assertThat(admin.log().read("object.code:1", 0, 10))
                .as("only the administrator's write landed")
                .hasSize(1);
    }

    @Test
    void anonymousClientGetsNothingButTheReason() throws Exception {
        Map<Class<?>, Message> kinds = new HashMap<>();
        Stream.of(
                        cases().stream().<Message>map(one -> one.request().apply(MADE_UP)),
                        forNodes().stream(),
                        Stream.<Message>of(new Unfollow(1), new EndTurn(1)))
                .flatMap(Function.identity())
                .forEach(message -> kinds.put(message.getClass(), message));
        for (Message message : kinds.values()) {
            for (Message[] sent : new Message[][] {{message}, {HELLO, message}}) {
                try (Caller plain = Caller.withoutTls(port);
                        Caller nameless = Caller.anonymous(port, pki)) {
                    for (Caller caller : List.of(plain, nameless)) {
                        assertDenied(caller.ask(sent), "certificate is missing");
                        assertThat(caller.next()).isNull();
                    }
                }
            }
        }
    }

    static void assertDenied(Message answer, String why) {
        assertThat(answer).isInstanceOfSatisfying(Goodbye.class, goodbye -> {
            assertThat(goodbye.farewell()).isEqualTo(Farewell.DENIED);
            assertThat(goodbye.reason()).contains(why);
        });
    }

    static Message peerHello() {
        return forNodes().get(0);
    }

    @Test
    void notEvenAnAdministratorSpeaksAsANode() throws Exception {
        for (String name : List.of("reader", "stranger", ADMIN)) {
            try (Caller caller = Caller.with(port, directory.resolve(name))) {
                assertDenied(caller.ask(peerHello()), "is not a node's");
            }
            for (Message message : forNodes()) {
                try (Caller caller = Caller.with(port, directory.resolve(name))) {
                    caller.greet();
                    assertThat(caller.ask(message)).isInstanceOf(Goodbye.class);
                }
            }
        }
    }

    @Test
    void answersHoldOnlyWhatMayBeRead() throws Exception {
        try (Caller caller = Caller.with(port, directory.resolve("stranger"))) {
            caller.greet();
            assertThat(((EntryReply) caller.ask(new ReadEntry(1, mixed)))
                            .entry()
                            .parts())
                    .extracting(Part::stream)
                    .containsExactly("other/s");
            List<Entry> followed = ((StretchReply) caller.ask(new Follow(2, "", 0, new byte[0])))
                    .stretch()
                    .entries();
            assertThat(followed).extracting(Entry::address).contains(shopOnly, mixed);
            assertThat(followed)
                    .flatExtracting(Entry::parts)
                    .extracting(Part::stream)
                    .containsOnly("other/s");
            // The first names of all are hidden ones.
            assertThat(((NamesReply) caller.ask(new ListStreams(3, "", "", 1, false))).names())
                    .containsExactly("other/s");
            assertThat(caller.ask(new ListStreams(4, "", "other/s", 1, false)))
                    .isEqualTo(new NamesReply(4, List.of(), false));
        }
    }

    @Test
    void onlyItsOwnPrincipalFencesAWriter() throws Exception {
        try (Caller writer = Caller.with(port, directory.resolve("writer"));
                Caller again = Caller.with(port, directory.resolve("writer"));
                Caller keeper = Caller.with(port, directory.resolve("keeper"))) {
            Welcome own = (Welcome) writer.greet();
            Fence fence = new Fence(1, own.epoch(), own.writer());
            keeper.greet();
            assertThat(((Refused) keeper.ask(fence)).refusal()).isEqualTo(Refusal.DENIED);
            assertThat(writer.ask(propose(own, Part.data("shop/s", DATA)))).isInstanceOf(Appended.class);
            again.greet();
            assertThat(again.ask(fence)).isInstanceOf(MarkReply.class);
            assertThat(writer.ask(propose(own, Part.data("shop/s", DATA)))).isInstanceOf(Goodbye.class);
        }
    }

    @Test
    void turnHoldsOthersOffOnlyWhatItsPrincipalMayWrite() throws Exception {
        pki.issue("neighbour", "--write other/ --read shop/");
        List<KeyHash> keys = List.of(KeyHash.whole("shop/s"), KeyHash.whole("other/s"));
        try (Caller caller = Caller.with(port, directory.resolve("neighbour"))) {
            Welcome welcome = (Welcome) caller.greet();
            Proposal refused = new Proposal(
                    List.of(Write.whole(Part.data("other/s", DATA))), 0, keys, 0, List.of(), List.of("shop/s"));
            assertThat(caller.ask(propose(welcome, refused))).isInstanceOf(Conflicted.class);
            MarkReply turn = (MarkReply) caller.ask(new TakeTurn(2, keys, Long.MAX_VALUE));

            admin.log().append(Append.to("shop/s", DATA).ifUnchanged("shop/s", turn.mark()));
            assertThatThrownBy(
                            () -> admin.log().append(Append.to("other/s", DATA).ifUnchanged("other/s", turn.mark())))
                    .isInstanceOf(ConflictException.class);
            caller.ask(new EndTurn(turn.turn()), new GetMark(3));
        }
    }

    @Test
    void whatANodeKeepsForARequestIsSmall() throws Exception {
        try (Caller caller = Caller.with(port, directory.resolve("reader"))) {
            caller.greet();
            assertThat(caller.ask(new Follow(1, "shop/s", 0, new byte[65])))
                    .isInstanceOfSatisfying(
                            Refused.class,
                            refused -> assertThat(refused.reason()).contains("more than 64 bytes"));
        }

        Access access = new Access(
                new Principal("writer", false, List.of(new Principal.Grant(Principal.Right.WRITE, "shop/"))));
        KeyHash shop = KeyHash.whole("shop/s");
        List<Write> own = List.of(Write.whole(Part.data("shop/s", DATA)));
        assertThat(access.denial(propose(MADE_UP, new Proposal(own, 0, List.of(shop), 0))))
                .isNull();
        List<KeyHash> keys = LongStream.rangeClosed(1, 4097)
                .mapToObj(key -> new KeyHash(shop.stream(), key))
                .toList();
        assertThat(access.claimable(keys.subList(0, 4096))).hasSize(4096);
        assertThat(access.claimable(keys)).containsExactly(shop);
    }
}
