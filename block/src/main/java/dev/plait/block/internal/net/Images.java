package dev.plait.block.internal.net;

import dev.plait.block.VolumeClient;
import dev.plait.block.internal.device.Blocks;
import dev.plait.runtime.PlaitException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Copies between raw images and volumes, and keeps both sparse. */
public final class Images {
    private static final int PIECE_BYTES = 1 << 20;
    private static final int AT_ONCE = 8;
    private static final byte[] ZEROES = new byte[Blocks.SIZE];

    private Images() {}

    /** The volume must be empty. */
    public static void copyIn(FileChannel image, long length, VolumeClient volume) throws IOException {
        ArrayDeque<CompletableFuture<Void>> writes = new ArrayDeque<>();
        for (long at = 0; at < length; at += PIECE_BYTES) {
            ByteBuffer piece = ByteBuffer.allocate((int) Math.min(PIECE_BYTES, length - at));
            while (piece.hasRemaining()) {
                if (image.read(piece, at + piece.position()) < 0) {
                    throw new EOFException("It has become shorter while it was read.");
                }
            }
            byte[] bytes = piece.array();
            for (int from = skip(bytes, 0, true), to; from < bytes.length; from = skip(bytes, to, true)) {
                to = skip(bytes, from, false);
                writes.add(volume.write(at + from, Arrays.copyOfRange(bytes, from, to)));
            }
            while (writes.size() > AT_ONCE) {
                await(writes.remove());
            }
        }
        writes.forEach(Images::await);
        await(volume.flush());
    }

    /** Passes over the blocks that are zero, or those that are not. */
    private static int skip(byte[] bytes, int start, boolean zero) {
        int at = start;
        while (at < bytes.length) {
            int length = Math.min(Blocks.SIZE, bytes.length - at);
            if (Arrays.equals(bytes, at, at + length, ZEROES, 0, length) != zero) {
                break;
            }
            at += length;
        }
        return at;
    }

    /** The file must be empty. */
    public static void copyOut(VolumeClient volume, FileChannel image) throws IOException {
        record Read(long offset, CompletableFuture<byte[]> bytes) {}
        ArrayDeque<Read> reads = new ArrayDeque<>();
        long size = volume.sizeBytes();
        write(image, size - 1, new byte[1]);
        for (long at = 0; at < size; ) {
            for (VolumeClient.Span span : await(volume.spans(at, size - at))) {
                at = span.offset() + span.length();
                for (long from = span.offset(); span.hasData() && from < at; from += PIECE_BYTES) {
                    reads.add(new Read(from, volume.read(from, (int) Math.min(PIECE_BYTES, at - from))));
                    if (reads.size() > AT_ONCE) {
                        write(image, reads.element().offset, await(reads.remove().bytes));
                    }
                }
            }
        }
        for (Read read : reads) {
            write(image, read.offset, await(read.bytes));
        }
    }

    private static void write(FileChannel image, long offset, byte[] bytes) throws IOException {
        for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
            image.write(rest, offset + rest.position());
        }
    }

    private static <T> T await(CompletableFuture<T> request) {
        try {
            return request.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof PlaitException cause ? cause : e;
        }
    }
}
