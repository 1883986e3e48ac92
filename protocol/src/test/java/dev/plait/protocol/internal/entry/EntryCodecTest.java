package dev.plait.protocol.internal.entry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.protocol.internal.bytes.MalformedException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

class EntryCodecTest {
    @Property(seed = "1", tries = 300)
    void entryComesBackWholeAndWithinItsBound(
            @ForAll long address,
            @ForAll long number,
            @ForAll @Size(max = 4) List<@StringLength(min = 1, max = 200) String> streams,
            @ForAll byte[] payload) {
        List<Part> parts = new ArrayList<>(List.of(Part.trim("trimmed", number)));
        streams.forEach(stream -> parts.add(Part.data(stream, payload)));
        Entry entry = new Entry(address, new Origin(number, ~number, -number), address ^ number, parts);
        ByteWriter out = new ByteWriter();

        EntryCodec.write(out, entry);

        assertThat((long) out.size()).isLessThanOrEqualTo(EntryCodec.maxBytes(parts));
        assertThat(EntryCodec.read(new ByteReader(out.toArray())))
                .usingRecursiveComparison()
                .isEqualTo(entry);
        assertThatThrownBy(() -> EntryCodec.read(new ByteReader(out.array(), 0, out.size() - 1)))
                .isInstanceOf(MalformedException.class);
    }

    @Example
    void formatIsPinned() {
        ByteWriter out = new ByteWriter();
        EntryCodec.write(out, new Entry(300, new Origin(1, 2, 3), 4, List.of(Part.data("s", new byte[] {9}))));
        assertThat(HexFormat.of().formatHex(out.toArray())).isEqualTo("ac0201020304010173000109");
    }

    @Example
    void nameThatIsNotUtf8IsRefusedRatherThanReplaced() {
        assertThatThrownBy(() -> new ByteReader(new byte[] {1, (byte) 0xff}).string(9))
                .hasMessageContaining("UTF-8");
        assertThat(new ByteReader(new ByteWriter().string("\ufffd").toArray()).string(9))
                .isEqualTo("\ufffd");
    }
}
