package dev.plait.proxy;

import dev.plait.runtime.PlaitException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Everything that may change while a proxy serves, as one immutable value. A connection gets its route from exactly one.
 *
 * @param ticketKeys the first seals new tickets, and any of them opens one
 */
public record ProxyConfig(List<Route> routes, List<TicketKey> ticketKeys) {
    private static final int KEPT_TICKET_KEYS = 3;

    public ProxyConfig {
        routes = List.copyOf(routes);
        ticketKeys = List.copyOf(ticketKeys);
        if (ticketKeys.isEmpty()) {
            throw new PlaitException("A configuration needs a ticket key. Make one with TicketKey.random.");
        }
        Set<String> taken = new HashSet<>();
        for (Route route : routes) {
            for (String host : route.hosts().isEmpty() ? List.of("any other host") : route.hosts()) {
                if (!taken.add(host)) {
                    throw new PlaitException("Two routes serve " + host + ". Keep one.");
                }
            }
        }
    }

    /** With a new ticket key. */
    public static ProxyConfig of(List<Route> routes) {
        return new ProxyConfig(routes, List.of(TicketKey.random()));
    }

    public ProxyConfig withRoutes(List<Route> newRoutes) {
        return new ProxyConfig(newRoutes, ticketKeys);
    }

    /** Adds a key for new tickets and keeps the two before it. Call it hourly, since a ticket lasts two hours. */
    public ProxyConfig withNewTicketKey() {
        return new ProxyConfig(
                routes,
                Stream.concat(Stream.of(TicketKey.random()), ticketKeys.stream())
                        .limit(KEPT_TICKET_KEYS)
                        .toList());
    }
}
