package dev.plait.simulator;

import dev.plait.objects.SharedSortedMap;
import dev.plait.protocol.internal.seam.Endpoint;
import dev.plait.runtime.Plait;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.client.Target;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.engine.Engine;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One process that uses objects through the public API, on one actor. */
final class Application {
    static final int BOOKS = 2;
    static final int KEYS_PER_BOOK = 3;

    private static final Codecs CODECS = new Codecs(Map.of());

    final Actor actor;
    final Plait plait;
    private final View view;
    private final int paddingBytes;
    private final Map<String, Book> books = new TreeMap<>();
    private SharedSortedMap<Integer, byte[]> map;

    Application(World world, boolean remote) {
        Host host = new Host(world, world.newClientPlace(), 1);
        List<Endpoint> url = new ArrayList<>(
                world.machines.stream().map(machine -> machine.address).toList());
        Collections.rotate(url, world.random.nextInt(url.size()));
        BlockingLog log = new BlockingLog(world, host, world.wires.from(host), Target.servers(url), null);
        this.actor = new Actor(world, host);
        this.view = remote ? View.remote() : View.local();
        this.paddingBytes = world.objects.paddingBytes();
        this.plait = new Engine(log, CODECS, world.objects.views(world, host, stream -> true, null));
        world.objects.tuning().applyTo(plait);
        world.statistics.add(plait.statistics());
    }

    /** Call it outside a transaction, until it succeeds. */
    void open() {
        for (int i = books.size(); i < BOOKS; i++) {
            books.put("book" + i, openBook("book" + i));
        }
        if (map == null) {
            map = SharedSortedMap.open(plait, "map", Integer.class, byte[].class, view);
        }
    }

    Book openBook(String name) {
        return plait.open(name, Book.class, view);
    }

    SharedSortedMap<Integer, byte[]> map() {
        return map;
    }

    Book book(int number) {
        return books.get("book" + number);
    }

    void readBook(Step step, int book, int key) {
        step.saw("book" + book + "/" + key, book(book).list(key));
    }

    void appendToBook(Step step, int book, int key, boolean withResult) {
        String name = "book" + book + "/" + key;
        if (!step.appends.add(name)) {
            return;
        } else if (withResult) {
            step.saw(name, book(book).appendAndList(key, step.number));
        } else {
            book(book).append(key, step.number);
        }
    }

    List<Long> readMap(Step step, int key) {
        List<Long> list = decode(map.get(key));
        step.saw("map/" + key, list);
        return list;
    }

    void appendToMap(Step step, int key) {
        if (!step.appends.contains("map/" + key)) {
            List<Long> list = new ArrayList<>(readMap(step, key));
            list.add(step.number);
            write(step, key, list);
        }
    }

    /** Writes blindly, so the list must be the key's whole history. */
    void write(Step step, int key, List<Long> list) {
        step.appends.add("map/" + key);
        map.set(key, encode(list));
    }

    /** The keys that it does not find count as read too. */
    void scan(Step step, int from, int to) {
        Map<Integer, byte[]> found = new TreeMap<>();
        map.subMap(from, to).forEach(found::put);
        for (int key = from; key < to; key++) {
            step.saw("map/" + key, decode(found.get(key)));
        }
    }

    byte[] encode(List<Long> list) {
        ByteBuffer bytes = ByteBuffer.allocate(paddingBytes + Long.BYTES * list.size());
        list.forEach(bytes::putLong);
        Arrays.fill(bytes.array(), bytes.position(), bytes.limit(), (byte) list.size());
        return bytes.array();
    }

    List<Long> decode(byte[] value) {
        List<Long> list = new ArrayList<>();
        for (int at = 0; value != null && at < value.length - paddingBytes; at += Long.BYTES) {
            list.add(ByteBuffer.wrap(value).getLong(at));
        }
        if (value != null && !Arrays.equals(value, encode(list))) {
            throw new Violation("A value has changed: " + HexFormat.of().formatHex(value));
        }
        return list;
    }
}
