package dev.plait.server.internal.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.protocol.internal.entry.Origin;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Proposal;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Subjects;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.protocol.internal.message.Message.EntryReply;
import dev.plait.protocol.internal.message.Message.Fence;
import dev.plait.protocol.internal.message.Message.Follow;
import dev.plait.protocol.internal.message.Message.GetBounds;
import dev.plait.protocol.internal.message.Message.GetMark;
import dev.plait.protocol.internal.message.Message.GetStatus;
import dev.plait.protocol.internal.message.Message.Invoke;
import dev.plait.protocol.internal.message.Message.ListStreams;
import dev.plait.protocol.internal.message.Message.NamesReply;
import dev.plait.protocol.internal.message.Message.Propose;
import dev.plait.protocol.internal.message.Message.ReadEntry;
import dev.plait.protocol.internal.message.Message.ReadStream;
import dev.plait.protocol.internal.message.Message.Refusal;
import dev.plait.protocol.internal.message.Message.Refused;
import dev.plait.protocol.internal.message.Message.RemoveNode;
import dev.plait.protocol.internal.message.Message.Reply;
import dev.plait.protocol.internal.message.Message.Request;
import dev.plait.protocol.internal.message.Message.StretchReply;
import dev.plait.protocol.internal.message.Message.TakeTurn;
import dev.plait.protocol.internal.seam.Principal;
import dev.plait.protocol.internal.seam.Principal.Right;
import dev.plait.runtime.internal.life.ObjectName;
import dev.plait.runtime.internal.life.Trimmer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides on each request of one connection, and takes out of each answer what its principal may not read. A kind of
 * request that has no rule here is for administrators. Owned by the node's loop.
 */
public final class Access {
    /** A writer id is a count, under 24 bits that stand for its principal. */
    private static final int OWNER_SHIFT = 38;

    private static final int MAX_PROPOSED_STREAMS = 4096;
    /** The sequencer keeps a turn's keys while it waits in line. */
    private static final int MAX_CLAIMED_KEYS = 4096;
    /** A node keeps each waiting request's cue, and searches entries for it on its loop. Clients send one number. */
    private static final int MAX_CUE_BYTES = 64;

    private static final Origin NOBODY = new Origin(0, 0, 0);

    private final Principal principal;
    private final boolean admin;
    private final boolean writesAnything;
    /** The hashes of the writable streams in its latest transactions, oldest first. */
    private final Set<Long> proposed = new LinkedHashSet<>();

    public Access(Principal principal) {
        this.principal = principal;
        this.admin = principal.isAdmin();
        this.writesAnything =
                principal.grants().stream().anyMatch(grant -> grant.right().includes(Right.WRITE));
    }

    /** The high bits of its writers' ids. Only an administrator's are 0. */
    public long owner() {
        return admin ? 0 : Math.max(1, KeyHash.hashKey(principal.name().getBytes(UTF_8)) >>> 40) << OWNER_SHIFT;
    }

    /** Why the request is denied, or null if it is not. */
    public @Nullable String denial(Request request) {
        if (admin) {
            return null;
        } else if (request instanceof Propose m) {
            return denial(m.proposal());
        } else if (request instanceof Invoke m) {
            // What it runs changes a private copy of that one object.
            return Rights.lack(principal, Right.READ, m.stream());
        } else if (request instanceof ReadStream m) {
            return Rights.lack(principal, Right.READ, m.range().stream());
        } else if (request instanceof GetBounds m) {
            return Rights.lack(principal, Right.READ, m.stream());
        } else if (request instanceof Follow m) {
            if (m.cue().length > MAX_CUE_BYTES) {
                return Rights.notAdmin(principal, "search for more than " + MAX_CUE_BYTES + " bytes");
            } else if (!m.subject().equals(Subjects.WHOLE_LOG)) {
                return Rights.lack(principal, Right.READ, m.subject());
            }
            // Whether a cue is answered would tell what others' entries hold.
            return m.cue().length == 0 ? null : Rights.notAdmin(principal, "search the whole log");
        } else if (request instanceof Fence m) {
            return m.writer() >>> OWNER_SHIFT << OWNER_SHIFT == owner()
                    ? null
                    : Rights.notAdmin(principal, "ask about another principal's write");
        } else if (request instanceof TakeTurn) {
            return writesAnything ? null : readsOnly();
        } else if (request instanceof ReadEntry || request instanceof ListStreams) {
            // See visible.
            return null;
        } else if (request instanceof GetMark || request instanceof GetStatus) {
            return null;
        }
        return Rights.notAdmin(principal, request instanceof RemoveNode ? "remove a node" : "do that");
    }

    private String readsOnly() {
        return "'" + principal.name() + "' may only read. Issue it credentials with --write.";
    }

    private @Nullable String denial(Proposal proposal) {
        for (Write write : proposal.writes()) {
            String denial = denial(write.part());
            if (denial != null) {
                return denial;
            }
        }
        for (String stream : proposal.consulted()) {
            String denial = Rights.lack(principal, Right.READ, stream);
            if (denial != null) {
                return denial;
            }
        }
        return proposal.reads().isEmpty() && proposal.guards().isEmpty() ? null : denialOfConditions(proposal);
    }

    private @Nullable String denial(Part part) {
        boolean trim = part.kind() == Part.Kind.TRIM;
        if (trim && part.stream().equals(Trimmer.RELEASES_SPACE.part().stream())) {
            return writesAnything ? null : readsOnly();
        }
        // An object's history is promised to snapshots and to the history window, so trimming it is more than a write.
        return Rights.lack(
                principal, trim && Rights.isOfObject(part.stream()) ? Right.ADMIN : Right.WRITE, part.stream());
    }

    /** A condition is a hash, and its outcome tells whether that stream has changed. So each must be of a named stream. */
    private @Nullable String denialOfConditions(Proposal proposal) {
        List<String> streams = new ArrayList<>(proposal.consulted());
        proposal.writes().forEach(write -> streams.add(write.part().stream()));
        Set<Long> named = new LinkedHashSet<>();
        for (String stream : streams) {
            long hash = KeyHash.hashStream(stream);
            named.add(hash);
            ObjectName object = proposal.guards().isEmpty() ? null : ObjectName.owning(stream);
            if (object != null) {
                named.add(KeyHash.hashStream(object.lifeStream()));
            }
            if (!proposal.reads().isEmpty() && Rights.allow(principal, Right.WRITE, stream)) {
                remember(hash);
            }
        }
        return proposal.reads().stream().allMatch(read -> named.contains(read.stream()))
                        && proposal.guards().stream().allMatch(guard -> named.contains(guard.stream()))
                ? null
                : Rights.notAdmin(principal, "make an entry depend on a stream that it does not name");
    }

    private void remember(long stream) {
        proposed.remove(stream);
        proposed.add(stream);
        if (proposed.size() > MAX_PROPOSED_STREAMS) {
            proposed.remove(proposed.iterator().next());
        }
    }

    /**
     * The keys on which it may have a turn, which holds other writers off. A turn follows a refused transaction, and that
     * has shown which hashes are of streams that it may write. Leaving a key out costs only progress. Too many
     * become claims on their whole streams.
     */
    public List<KeyHash> claimable(List<KeyHash> keys) {
        if (admin) {
            return keys;
        }
        List<KeyHash> own =
                keys.stream().filter(key -> proposed.contains(key.stream())).toList();
        return own.size() <= MAX_CLAIMED_KEYS
                ? own
                : own.stream()
                        .map(key -> new KeyHash(key.stream(), KeyHash.WHOLE))
                        .distinct()
                        .toList();
    }

    /** What it may see of an answer. A listing can so become empty although more follows. */
    public Reply visible(Reply reply) {
        if (admin) {
            return reply;
        } else if (reply instanceof NamesReply m) {
            return new NamesReply(
                    m.id(), m.names().stream().filter(this::mayRead).toList(), m.more());
        } else if (reply instanceof EntryReply m) {
            Entry shown = visible(m.entry());
            return shown.parts().isEmpty()
                    ? new Refused(
                            m.id(),
                            Refusal.DENIED,
                            "'" + principal.name() + "' may read no part of the entry at address " + shown.address()
                                    + ".")
                    : new EntryReply(m.id(), shown);
        } else if (reply instanceof StretchReply m) {
            // An entry that is left without parts stays, since a follower takes a missing address for a gap.
            Stretch all = m.stretch();
            return new StretchReply(
                    m.id(),
                    new Stretch(all.entries().stream().map(this::visible).toList(), all.through(), all.whole()));
        }
        return reply;
    }

    private Entry visible(Entry entry) {
        List<Part> parts =
                entry.parts().stream().filter(part -> mayRead(part.stream())).toList();
        return new Entry(entry.address(), parts.isEmpty() ? NOBODY : entry.origin(), entry.commitMillis(), parts);
    }

    private boolean mayRead(String stream) {
        return Rights.allow(principal, Right.READ, stream);
    }
}
