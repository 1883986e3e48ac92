package dev.plait.simulator;

import dev.plait.protocol.internal.entry.Entry;
import dev.plait.protocol.internal.entry.Part;
import dev.plait.protocol.internal.entry.Stretch;
import dev.plait.protocol.internal.entry.Subjects;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Has one stream, or the whole log, pushed to it. It dawdles at times, and must still miss and repeat nothing. */
final class Follower {
    private final World world;
    private final Client client;
    private final String subject;
    private final SplittableRandom random;
    private final Map<String, NavigableMap<Long, Long>> seen = new TreeMap<>();
    private long through;
    private int requests;
    private boolean cued;
    private boolean auditing;

    Follower(World world, Client client, String subject) {
        this.world = world;
        this.client = client;
        this.subject = subject;
        this.random = world.random.split();
        world.followers.add(this);
        ask();
    }

    private void ask() {
        cued = !auditing && random.nextInt(4) == 0;
        byte[] cue = cued ? new byte[] {(byte) random.nextInt(16)} : new byte[0];
        int request = ++requests;
        var unused = client.follow(subject, through, cue).whenComplete((stretch, failure) -> {
            long pause = random.nextInt(20) == 0 ? Timeline.SECOND : 40 * Timeline.MILLISECOND;
            world.time.after(random.nextBoolean() && failure == null ? 0 : random.nextLong(pause), () -> {
                if (request != requests) {
                    return;
                } else if (stretch != null) {
                    take(stretch);
                }
                if (world.followers.contains(this)) {
                    ask();
                }
            });
        });
    }

    private void take(Stretch stretch) {
        for (Entry entry : stretch.entries()) {
            boolean skips = subject.equals(Subjects.WHOLE_LOG) && stretch.whole() && entry.address() != through + 1;
            if (entry.address() <= through || skips) {
                throw new Violation("A follower of '" + subject + "' got " + entry.address() + " after " + through);
            }
            through = entry.address();
            for (Part part : entry.parts()) {
                if (part.kind() == Part.Kind.DATA && Workload.LISTS.contains(part.stream())) {
                    seen.computeIfAbsent(part.stream(), stream -> new TreeMap<>())
                            .put(through, Client.valueOf(part.payload()));
                }
            }
        }
        through = stretch.through();
    }

    /** Takes what each stream finally holds. */
    void audit(Map<String, NavigableMap<Long, Long>> lists) {
        auditing = true;
        if (cued) {
            // The cue may never come.
            ask();
        }
        Map<String, NavigableMap<Long, Long>> due = new TreeMap<>(lists);
        due.keySet().retainAll(subject.equals(Subjects.WHOLE_LOG) ? Workload.LISTS : List.of(subject));
        due.values().removeIf(Map::isEmpty);
        long end = due.values().stream().mapToLong(NavigableMap::lastKey).max().orElse(0);
        world.require(() -> through >= end, 70 * Timeline.SECOND, "the follower of '" + subject + "'");
        if (!seen.equals(due)) {
            throw new Violation("A follower of '" + subject + "' got " + seen + " instead of " + due);
        }
    }
}
