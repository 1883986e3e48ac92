package dev.plait.protocol.internal.wire;

import dev.plait.protocol.internal.message.Conflict;
import dev.plait.protocol.internal.message.Message.Farewell;
import dev.plait.protocol.internal.message.Message.Refusal;
import java.util.List;

/**
 * The first byte of each message. The hellos and {@code GOODBYE} keep their layout in every protocol version, and
 * only a hello may grow at its end, so that any two versions can tell each other that they differ.
 */
final class Types {
    static final int HELLO = 1;
    static final int WELCOME = 2;
    static final int GOODBYE = 3;
    static final int HEARTBEAT = 4;
    static final int PEER_HELLO = 5;
    static final int ENVELOPE = 6;
    static final int TOKEN = 7;
    static final int PROPOSE = 10;
    static final int READ_STREAM = 11;
    static final int READ_ENTRY = 12;
    static final int GET_BOUNDS = 13;
    static final int GET_STATUS = 14;
    static final int GET_MARK = 15;
    static final int FENCE = 16;
    static final int TAKE_TURN = 17;
    static final int END_TURN = 18;
    static final int REMOVE_NODE = 19;
    static final int LIST_STREAMS = 20;
    static final int INVOKE = 21;
    static final int FOLLOW = 22;
    static final int UNFOLLOW = 23;
    static final int SCAN_LOG = 24;
    static final int APPENDED = 40;
    static final int CONFLICTED = 41;
    static final int PAGE_REPLY = 42;
    static final int ENTRY_REPLY = 43;
    static final int BOUNDS_REPLY = 44;
    static final int STATUS_REPLY = 45;
    static final int MARK_REPLY = 46;
    static final int TRIMMED = 47;
    static final int REFUSED = 48;
    static final int NAMES_REPLY = 49;

    static final int INVOKE_REPLY = 50;
    static final int STRETCH_REPLY = 51;

    /** "PLAT", which follows a hello's type. */
    static final int MAGIC = 0x504c4154;

    // A constant's code is its index here.
    static final List<Farewell> FAREWELLS =
            List.of(Farewell.RETRY, Farewell.FAILED, Farewell.INCOMPATIBLE, Farewell.DENIED);
    static final List<Refusal> REFUSALS = List.of(
            Refusal.INVALID,
            Refusal.TOO_LARGE,
            Refusal.FULL,
            Refusal.UNREADABLE,
            Refusal.UNAVAILABLE,
            Refusal.DENIED,
            Refusal.QUOTA);
    static final List<Conflict.Cause> CAUSES =
            List.of(Conflict.Cause.CHANGED, Conflict.Cause.FORGOTTEN, Conflict.Cause.YIELDED, Conflict.Cause.UNGUARDED);

    private Types() {}
}
