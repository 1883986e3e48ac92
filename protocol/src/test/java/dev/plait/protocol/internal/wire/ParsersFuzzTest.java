package dev.plait.protocol.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import dev.plait.protocol.internal.entry.EntryCodec;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** A parser either refuses its input as malformed, or gives a value that it reads back the same once written. */
class ParsersFuzzTest {
    @FuzzTest(maxDuration = "30s")
    void frame(byte[] input) {
        // With its header as given, and as a body, since no fuzzer guesses a checksum.
        check(input, in -> Frames.read(input, input.length), MessageWriter::write, MessageReader::read);
        check(input, MessageReader::read, MessageWriter::write, MessageReader::read);
    }

    @FuzzTest(maxDuration = "30s")
    void entry(byte[] input) {
        check(input, EntryCodec::read, EntryCodec::write, EntryCodec::read);
    }

    private static <T> void check(
            byte[] input,
            Function<ByteReader, T> parse,
            BiConsumer<ByteWriter, T> write,
            Function<ByteReader, T> read) {
        T value;
        try {
            value = parse.apply(new ByteReader(input));
        } catch (MalformedException refused) {
            return;
        }
        ByteWriter once = new ByteWriter();
        write.accept(once, value);
        ByteWriter twice = new ByteWriter();
        write.accept(twice, read.apply(new ByteReader(once.toArray())));
        assertThat(twice.toArray()).isEqualTo(once.toArray());
    }
}
