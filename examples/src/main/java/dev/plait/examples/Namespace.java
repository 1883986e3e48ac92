package dev.plait.examples;

import dev.plait.objects.SharedSortedMap;
import dev.plait.runtime.Plait;
import dev.plait.runtime.Watch;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A tree of small, versioned files in the manner of ZooKeeper (Balakrishnan et al., "Tango", SOSP 2013, section 6.3). Any
 * calls can be made one with {@link Plait#transact}, also across instances, which is how {@link #move} works.
 */
public final class Namespace {
    /** A file's content, and how often it has been set. */
    public record Node(String data, int version) {}

    /** Siblings sort next to each other. */
    private record Place(String parent, String name) {
        static Place of(String path) {
            if (!path.matches("(/[^/\\x00]+)+")) {
                throw new IllegalArgumentException("'" + path + "' is not a path such as /a/b.");
            }
            int slash = path.lastIndexOf('/');
            return new Place(slash == 0 ? "/" : path.substring(0, slash), path.substring(slash + 1));
        }
    }

    private final Plait plait;
    private final String name;
    private final SharedSortedMap<Place, Node> nodes;

    public Namespace(Plait plait, String name) {
        this.plait = plait;
        this.name = name;
        this.nodes = SharedSortedMap.open(plait, "namespace/" + name, Place.class, Node.class);
    }

    public void create(String path, String data) {
        plait.transact(() -> add(path, new Node(data, 0)));
    }

    public Optional<Node> get(String path) {
        return Optional.ofNullable(nodes.get(Place.of(path)));
    }

    /** Sets the data only if the file still has that version. */
    public boolean set(String path, String data, int version) {
        return plait.transact(() -> {
            boolean current = existing(path).version() == version;
            if (current) {
                nodes.set(Place.of(path), new Node(data, version + 1));
            }
            return current;
        });
    }

    public List<String> children(String path) {
        return nodes.subMap(new Place(path, ""), new Place(path + '\0', "")).keySet().stream()
                .map(Place::name)
                .toList();
    }

    public void delete(String path) {
        plait.transact(() -> {
            existing(path);
            if (!children(path).isEmpty()) {
                throw new IllegalStateException(path + " has children.");
            }
            nodes.delete(Place.of(path));
        });
    }

    /** Tells of the file now, and after each change. */
    public Watch watch(String path, Consumer<Optional<Node>> listener) {
        Place place = Place.of(path);
        return nodes.watchKey(
                place,
                event -> listener.accept(
                        Optional.ofNullable((event.isReset() ? event.state() : event.written()).get(place))));
    }

    /** Moves a file with all below it, here or to another instance of the same client. Nobody sees it in both, or in neither. */
    public void move(String path, Namespace target, String newPath) {
        if (target.name.equals(name) && newPath.startsWith(path + "/")) {
            throw new IllegalArgumentException(path + " cannot move into itself.");
        }
        plait.transact(() -> {
            target.add(newPath, existing(path));
            for (String child : children(path)) {
                move(path + "/" + child, target, newPath + "/" + child);
            }
            nodes.delete(Place.of(path));
        });
    }

    private void add(String path, Node node) {
        Place place = Place.of(path);
        if (!place.parent().equals("/")) {
            existing(place.parent());
        }
        if (nodes.putIfAbsent(place, node) != null) {
            throw new IllegalStateException(path + " exists already.");
        }
    }

    private Node existing(String path) {
        return get(path).orElseThrow(() -> new NoSuchElementException("There is no " + path + "."));
    }

    public static void main(String[] args) {
        try (Plait plait = Plait.connect(args.length > 0 ? args[0] : "mem:")) {
            Namespace east = new Namespace(plait, "east");
            Namespace west = new Namespace(plait, "west");
            String tenant = "/tenant" + plait.address();
            east.create(tenant, "");
            east.create(tenant + "/quota", "10");
            east.move(tenant, west, tenant);
            System.out.println("east has " + east.children(tenant) + ", west has " + west.children(tenant));
        }
    }
}
