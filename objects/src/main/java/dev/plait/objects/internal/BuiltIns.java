package dev.plait.objects.internal;

import java.util.List;

/** The state classes of the collections, which every server runs without their being deployed. */
public final class BuiltIns {
    private BuiltIns() {}

    public static List<Class<?>> classes() {
        return List.of(MapState.class);
    }
}
