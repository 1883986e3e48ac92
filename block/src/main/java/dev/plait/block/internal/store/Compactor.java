package dev.plait.block.internal.store;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import lombok.RequiredArgsConstructor;

/**
 * Moves the live blocks out of sparse extents. It copies bytes and checksums as they are, so a damaged block stays known as
 * damaged. The longer it waits the less there is to move, so while there is space it lets the garbage grow as large as the
 * data.
 */
@RequiredArgsConstructor
final class Compactor {
    private static final int AT_ONCE = 4;
    private static final long SLACK_BLOCKS = 1 << 16;

    private final Medium medium;
    private final Tree tree;
    private final Extents extents;
    private final Fetcher fetcher;
    private final Appender appender;
    private final Runnable onProgress;

    private int running;

    /** After it has found no space, until {@link #resume}. */
    private boolean resting;

    private record Live(long block, Slot slot) {}

    boolean isIdle() {
        return running == 0;
    }

    boolean canFreeSpace() {
        return running > 0 || (!resting && extents.emptiest(Extents.GRADES) != null);
    }

    void resume() {
        resting = false;
    }

    /** The tree must be tidy, or an extent's last users might be in no layer. */
    void start(boolean quiet) {
        while (running < AT_ONCE && !resting) {
            boolean pressed = medium.isShort() || extents.garbageBlocks() > Math.max(SLACK_BLOCKS, extents.liveBlocks);
            Extents.Extent extent = extents.emptiest(pressed ? Extents.GRADES : quiet ? 4 : 0);
            if (extent == null) {
                return;
            }
            compact(extent);
        }
    }

    private void compact(Extents.Extent extent) {
        running++;
        extents.hold(extent, 1);
        List<Live> live = new ArrayList<>();
        for (int i = 0; i < extents.size; i++) {
            long block = extent.blocks[i];
            long location = (long) extent.number * extents.size + i;
            for (Layer layer : tree.layers().values()) {
                Slot slot = block < 0 ? null : tree.own(layer, block);
                if (slot != null && slot.location() == location) {
                    live.add(new Live(block, slot));
                    break;
                }
            }
        }
        ByteBuf data = Blocks.allocate(live.size());
        fetcher.fetch(live.stream().map(Live::slot).toArray(Slot[]::new), data, read -> {
            if (read != Status.OK) {
                // It stays held, so that it is not tried again and again.
                end(data, read);
                return;
            }
            appender.append(data, live.size(), (written, locations, addresses) -> {
                for (int i = 0; written == Status.OK && i < locations.length; i++) {
                    relocate(live.get(i), locations[i], addresses[i]);
                }
                extents.hold(extent, -1);
                end(data, written);
            });
        });
    }

    /** Meanwhile the block may have been overwritten, or have passed to another layer. */
    private void relocate(Live live, long location, long address) {
        for (Layer layer : tree.layers().values()) {
            if (live.slot.equals(tree.own(layer, live.block))) {
                tree.move(layer, live.block, live.slot.movedTo(location, address));
                return;
            }
        }
    }

    private void end(ByteBuf data, Status status) {
        data.release();
        running--;
        resting = status != Status.OK;
        onProgress.run();
    }
}
