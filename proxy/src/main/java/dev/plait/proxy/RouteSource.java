package dev.plait.proxy;

import dev.plait.runtime.PlaitException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/**
 * A route that is made from files, so that {@link TlsProxy.Builder#startWatching} can make it again when they change.
 *
 * @param read throws {@link PlaitException} if the files are unusable
 */
public record RouteSource(List<Path> files, Supplier<Route> read) {
    public RouteSource {
        files = List.copyOf(files);
    }
}
