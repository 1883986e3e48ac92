package dev.plait.block.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plait.block.internal.device.Blocks;
import dev.plait.block.internal.device.Status;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.SplittableRandom;

/** One family on a simulated device with small extents. */
final class Rig implements AutoCloseable {
    static final int EXTENT = 8;

    final Simulation world;
    Pool pool;
    Family family;

    Rig(long seed, int extents) {
        world = new Simulation(seed, (long) extents * EXTENT);
        open();
    }

    /** What a gateway does when it starts. */
    void open() {
        pool = new Pool(world, "The device", 7, false, EXTENT, 9);
        family = new Family(1, world, pool.open(1, world, world));
        family.start(false);
    }

    void restart() {
        world.cutPower();
        open();
    }

    Status flush() {
        return world.await(family::flush);
    }

    void apply(Change change) {
        family.apply(change);
        assertThat(flush()).isEqualTo(Status.OK);
    }

    static Request request(Request.Kind kind, long volume, long offset, long length) {
        Request request = new Request(kind, offset, length);
        request.volume = volume;
        return request;
    }

    Status run(Request request) {
        return world.await(done -> {
            request.done = done;
            family.submit(request);
        });
    }

    Status write(long volume, long block, byte[] data) {
        Request request = request(Request.Kind.WRITE, volume, block * Blocks.SIZE, data.length);
        request.data = Unpooled.wrappedBuffer(data);
        return run(request);
    }

    /** Null after an I/O error. */
    byte[] read(long volume, long block, int blocks) {
        Request request = request(Request.Kind.READ, volume, block * Blocks.SIZE, (long) blocks * Blocks.SIZE);
        Status status = run(request);
        assertThat(status).isIn(Status.OK, Status.IO);
        byte[] bytes = status == Status.OK ? ByteBufUtil.getBytes(request.result) : null;
        request.result.release();
        return bytes;
    }

    static byte[] noise(long seed, int blocks) {
        byte[] bytes = new byte[blocks * Blocks.SIZE];
        new SplittableRandom(seed).nextBytes(bytes);
        return bytes;
    }

    @Override
    public void close() {
        assertThat(world.<List<Integer>>await(done -> family.close(Status.CLOSED, done)))
                .doesNotHaveDuplicates();
    }
}
