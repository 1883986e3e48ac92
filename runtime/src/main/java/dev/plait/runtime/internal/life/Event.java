package dev.plait.runtime.internal.life;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.StreamEntry;
import dev.plait.protocol.internal.entry.Write;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.object.Life;
import dev.plait.runtime.internal.object.Payload;
import org.jspecify.annotations.Nullable;

/**
 * An entry of an object's life stream. Each says in full which object has the name, so the last one is all that a writer
 * needs. Each but a renewal is also a <em>base</em>, from which a reader can start without anything earlier, except that
 * a reversion needs its target.
 *
 * <pre>
 * event    = version:u8 kind life? target manifest?           numbers are varints
 * manifest = at seconds nanos weight count code:i32* code:i32 digest:i64 bytes partBytes count part*
 * </pre>
 */
public record Event(
        long address,
        long commitMillis,
        Kind kind,
        @Nullable Life life,
        long target,
        @Nullable Manifest manifest) {
    private static final int VERSION = 1;

    /** A checkpoint is written under a key, so that it breaks no guard. */
    private static final long[] CHECKPOINT_KEY = {1};

    /** Their order is part of the format. */
    public enum Kind {
        CREATION,
        DELETION,
        RENEWAL,
        REVERSION,
        CHECKPOINT
    }

    /** An event that is yet to be written. */
    public static Event of(Kind kind, @Nullable Life life, long target, @Nullable Manifest manifest) {
        return new Event(0, 0, kind, life, target, manifest);
    }

    public boolean isBase() {
        return kind != Kind.RENEWAL;
    }

    /** The address of the state that a base gives. */
    public long position() {
        return manifest == null ? address : manifest.at();
    }

    public Write toWrite(ObjectName name) {
        ByteWriter out = new ByteWriter().u8(VERSION).choice(kind).optional(life, (to, known) -> known.write(to));
        out.varLong(target).optional(manifest, (to, known) -> known.write(to));
        Part part = Part.data(name.lifeStream(), out.toArray());
        return manifest == null ? Write.whole(part) : new Write(part, CHECKPOINT_KEY);
    }

    public static Event read(ObjectName name, StreamEntry entry) {
        try {
            ByteReader in = new ByteReader(entry.payload());
            Payload.requireVersion(in, VERSION);
            Event event = new Event(
                    entry.address(),
                    entry.commitMillis(),
                    in.choice(Kind.values()),
                    in.optional(Life::read),
                    in.varLong(),
                    in.optional(Manifest::read));
            in.expectEnd();
            return event;
        } catch (MalformedException e) {
            throw new PlaitException(
                    "Cannot read what the entry at address " + entry.address() + " says of '" + name + "': it has "
                            + e.getMessage() + ". Upgrade Plait.",
                    e);
        }
    }
}
