package dev.plait.runtime.internal.client;

import dev.plait.protocol.internal.seam.Endpoint;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The store that a client talks to.
 *
 * @param name how messages refer to it
 * @param embedded whether it is in this process, where it neither falls silent nor comes back after a failure
 */
public record Target(String name, List<Endpoint> endpoints, boolean embedded) {
    public static Target servers(List<Endpoint> endpoints) {
        String hosts = endpoints.stream().map(Endpoint::toString).collect(Collectors.joining(","));
        return new Target("plait://" + hosts, endpoints, false);
    }

    public static Target embedded(String url) {
        return new Target(url, List.of(new Endpoint("this process", 0)), true);
    }
}
