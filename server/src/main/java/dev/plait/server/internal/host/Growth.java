package dev.plait.server.internal.host;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.layout.Shards;
import dev.plait.runtime.internal.life.ObjectName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What has been written to objects since upkeep last looked. The node's loop adds to it, and upkeep drains it. */
public final class Growth {
    private static final int MAX_STREAMS = 65_536;

    /** About what an entry costs beyond its payload. */
    private static final int ENTRY_BYTES = 128;

    private Map<String, Grown> byStream = new LinkedHashMap<>();
    private boolean wantsSweep;
    private volatile long duty;

    /** By stream, and whether some growth may have been missed. */
    record News(Map<String, Grown> byStream, boolean wantsSweep) {}

    static final class Grown {
        long bytes;

        /** How many of them came before the object's last event. The order of the streams does not tell. */
        long beforeEvent;
    }

    /** Returns whether this is the first news since the last {@link #drain}. */
    public synchronized boolean onStored(List<Entry> entries) {
        boolean wasEmpty = byStream.isEmpty();
        for (Entry entry : entries) {
            for (Part part : entry.parts()) {
                if (part.kind() == Part.Kind.DATA && part.stream().startsWith("object")) {
                    add(part);
                }
            }
        }
        return wasEmpty && !byStream.isEmpty();
    }

    private void add(Part part) {
        if (byStream.size() < MAX_STREAMS || byStream.containsKey(part.stream())) {
            byStream.computeIfAbsent(part.stream(), stream -> new Grown()).bytes += part.payload().length + ENTRY_BYTES;
        } else {
            wantsSweep = true;
        }
        if (part.stream().startsWith(ObjectName.LIFE_PREFIX)) {
            ObjectName name = new ObjectName(part.stream().substring(ObjectName.LIFE_PREFIX.length()));
            Grown steps = byStream.get(name.stream());
            if (steps != null) {
                steps.beforeEvent = steps.bytes;
            }
        }
    }

    /** A node does not see what is written while it is away, or to a partition before it comes to it. */
    public synchronized void onDuty(long shards) {
        wantsSweep = true;
        duty = shards;
    }

    /** Objects that had no class before may have one now. */
    synchronized void onDeployed() {
        wantsSweep = true;
    }

    public boolean isOwn(String stream) {
        return (Shards.ofStream(stream) & duty) != 0;
    }

    public synchronized boolean hasNews() {
        return wantsSweep || !byStream.isEmpty();
    }

    synchronized News drain() {
        News news = new News(byStream, wantsSweep);
        byStream = new LinkedHashMap<>();
        wantsSweep = false;
        return news;
    }
}
