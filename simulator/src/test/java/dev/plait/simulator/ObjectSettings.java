package dev.plait.simulator;

import dev.plait.objects.internal.tree.Tuning;
import dev.plait.protocol.internal.local.Slices;
import dev.plait.runtime.internal.view.ViewSettings;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.SplittableRandom;
import java.util.function.Predicate;

/** How the clients and nodes of one run keep their objects: with everything so small that it happens within seconds. */
record ObjectSettings(Duration window, int checkpointBytes, long memoryBytes, int paddingBytes, Tuning tuning) {
    static ObjectSettings from(SplittableRandom random) {
        int padding = random.nextInt(3) == 0 ? 260 : 0;
        return new ObjectSettings(
                Duration.ofMillis(random.nextInt(3) * 150L),
                256 << random.nextInt(3),
                random.nextInt(3) == 0 ? 12_000 : 1 << 20,
                padding,
                // A leaf this light is looked at after every write, which leaves nothing to the collections' own dice.
                new Tuning(random.nextInt(1200, 4000), random.nextInt(3, 6)));
    }

    ViewSettings views(World world, Host host, Predicate<String> writesCheckpoints, Slices slices) {
        // A tenth of these windows would pass before any object came to its next point.
        Duration busyTime = slices == null ? Duration.ZERO : window.multipliedBy(10);
        return new ViewSettings(
                clockOf(host),
                memoryBytes,
                checkpointBytes,
                busyTime,
                new Actor(world, host),
                writesCheckpoints,
                slices);
    }

    static Clock clockOf(Host host) {
        InstantSource source = () -> Instant.ofEpochMilli(host.wallMillis());
        return source.withZone(ZoneOffset.UTC);
    }
}
