package dev.plait.server.internal.host;

import dev.plait.objects.internal.BuiltIns;
import dev.plait.runtime.internal.codec.Types;
import dev.plait.runtime.internal.object.Signature;
import dev.plait.runtime.internal.remote.HostedClasses;
import java.lang.reflect.Type;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The collections' classes, by their stored names, so that they can be renamed. */
public final class BuiltInClasses implements HostedClasses {
    private final Map<String, Class<?>> byStoredName = new HashMap<>();

    public BuiltInClasses() {
        BuiltIns.classes().forEach(type -> byStoredName.put(Types.storedName(type, type.getSimpleName()), type));
    }

    @Override
    public @Nullable Type find(String typeName, String storedName) {
        return Signature.isBuiltIn(typeName) ? byStoredName.get(storedName) : null;
    }
}
