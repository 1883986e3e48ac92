package dev.plait.runtime.internal.object;

import static java.util.Objects.requireNonNull;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.internal.check.SharedMethod;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.Copier;
import dev.plait.runtime.internal.codec.KeyCodec;
import dev.plait.runtime.internal.codec.UnknownField;
import dev.plait.runtime.internal.codec.ValueCodec;
import dev.plait.runtime.internal.proxy.ProxyClass;
import dev.plait.runtime.internal.proxy.SharedProxy;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;

/** One method of a shared class, with the codecs of one client. */
@Slf4j
public final class Operation {
    private static final int MAX_FINGERPRINT_WARNINGS = 64;

    private final SharedMethod method;
    private final ProxyClass proxyClass;
    private final int index;
    private final String name;
    private final Codecs codecs;
    private final List<ValueCodec<Object>> parameters = new ArrayList<>();
    private final List<KeyCodec<Object>> keyCodecs = new ArrayList<>();
    /** The format of keys that arrive as bytes. */
    private final @Nullable KeyCodec<Object> encodedKeys;

    private final Set<Long> otherFingerprints = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean failureLogged = new AtomicBoolean();
    private volatile @Nullable Copier copier;
    private volatile @Nullable Wire wire;

    /** The codecs that a remote call needs. A void method has none for its result. */
    private record Wire(
            List<ValueCodec<Object>> parameters, @Nullable ValueCodec<Object> result) {}

    Operation(SharedMethod method, ProxyClass proxyClass, Codecs codecs, @Nullable KeyCodec<Object> encodedKeys) {
        this.method = method;
        this.proxyClass = proxyClass;
        this.index = proxyClass.methods().indexOf(method.method());
        this.name = method.kind().logged()
                ? method.logName()
                : method.method().getName() + Arrays.toString(method.method().getParameterTypes());
        this.codecs = codecs;
        this.encodedKeys = encodedKeys;
        if (method.kind().logged()) {
            for (Type parameter : method.parameterTypes()) {
                parameters.add(codecs.values(parameter));
            }
        }
        for (int parameter : method.keyParameters()) {
            Type type = method.parameterTypes().get(parameter);
            keyCodecs.add(encodedKeys != null && type == byte[].class ? encodedKeys : codecs.keys(type));
        }
    }

    public SharedMethod method() {
        return method;
    }

    public int index() {
        return index;
    }

    public boolean isLogged() {
        return method.kind().logged();
    }

    /** The keys that a call is confined to. None means the whole object. */
    public List<Key> keys(@Nullable Object[] arguments) {
        if (keyCodecs.isEmpty()) {
            return List.of();
        }
        List<Key> keys = new ArrayList<>(keyCodecs.size());
        for (int i = 0; i < keyCodecs.size(); i++) {
            Object key = arguments[method.keyParameters()[i]];
            if (key == null) {
                throw new CodecException("A conflict key of " + this + " is null. Pass a key that is not.");
            }
            KeyCodec<Object> codec = keyCodecs.get(i);
            byte[] bytes = codec == encodedKeys && key instanceof byte[] encoded ? encoded : codec.encode(key);
            keys.add(new Key(KeyHash.hashKey(bytes), bytes, codec));
        }
        return keys;
    }

    /** Fixes all that the call will depend on. The arguments become bytes, so the caller may change them afterwards. */
    Op.Invocation record(@Nullable Object[] arguments, Instant time, long seed) {
        List<ValueCodec<Object>> parameters = parameters();
        List<byte[]> encoded = new ArrayList<>(arguments.length);
        for (int i = 0; i < arguments.length; i++) {
            if (arguments[i] instanceof SharedProxy) {
                throw new CodecException(this + " was given a shared object, which cannot be written to the log."
                        + " Pass its name, or make the method a @TransactionalMethod.");
            }
            encoded.add(parameters.get(i).encode(arguments[i]));
        }
        return new Op.Invocation(name, method.fingerprint(), time, seed, encoded);
    }

    /** Its name in the log or, for an accessor, in a remote call. */
    String name() {
        return name;
    }

    /** Throws {@link CodecException} unless its arguments and its result can be sent to a server and back. */
    public void requireSendable() {
        var unused = wire();
    }

    private Wire wire() {
        Wire known = wire;
        if (known == null) {
            known = new Wire(
                    method.parameterTypes().stream().map(codecs::values).toList(),
                    method.returnType() == void.class ? null : codecs.values(method.returnType()));
            wire = known;
        }
        return known;
    }

    private List<ValueCodec<Object>> parameters() {
        return isLogged() ? parameters : wire().parameters();
    }

    byte[] encodeResult(Object result) {
        return requireNonNull(wire().result()).encode(result);
    }

    @Nullable
    Object decodeResult(byte[] bytes, Consumer<UnknownField> onUnknown) {
        return requireNonNull(wire().result()).decode(bytes, onUnknown);
    }

    @Nullable
    Object[] argumentsOf(Op.Invocation call, Consumer<UnknownField> onUnknown) {
        List<ValueCodec<Object>> parameters = parameters();
        if (call.arguments().size() != parameters.size()) {
            throw new CodecException(this + " takes " + parameters.size() + " arguments, not "
                    + call.arguments().size() + ".");
        }
        @Nullable Object[] arguments = new Object[parameters.size()];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = parameters.get(i).decode(call.arguments().get(i), onUnknown);
            if (arguments[i] == null && method.parameterTypes().get(i) instanceof Class<?> type && type.isPrimitive()) {
                throw new CodecException(this + " cannot take null as its " + type + ".");
            }
        }
        return arguments;
    }

    @Nullable
    Object invoke(Object state, @Nullable Object[] arguments) throws Throwable {
        return proxyClass.invoke(index, state, arguments);
    }

    @Nullable
    Object copyResult(Object result) {
        Copier known = copier;
        if (known == null) {
            known = codecs.copier(method.returnType());
            copier = known;
        }
        return known.copy(result);
    }

    List<KeyCodec<Object>> keyCodecs() {
        return keyCodecs;
    }

    boolean mayTake(Class<?> type) {
        return parameters.stream().anyMatch(parameter -> parameter.mayHold(type));
    }

    boolean mayReturn(Class<?> type) {
        try {
            return !method.method().getReturnType().isPrimitive()
                    && codecs.values(method.returnType()).mayHold(type);
        } catch (CodecException e) {
            // A type that can be copied but not stored could hold anything.
            return true;
        }
    }

    /** Returns whether the call was made under another body. */
    boolean compareFingerprint(long written, String object) {
        boolean other = written != method.fingerprint() && written != 0 && method.fingerprint() != 0;
        if (other && otherFingerprints.size() < MAX_FINGERPRINT_WARNINGS && otherFingerprints.add(written)) {
            log.warn(
                    "{} is replaying calls on '{}' that were made under other code. If its behaviour has changed, so has"
                            + " the object's history: restore it, and give the new behaviour a new method name.",
                    this,
                    object);
        }
        return other;
    }

    /** Reports each failure where the call was made, and elsewhere only the first, so that replays stay quiet. */
    void reportFailure(Throwable failure, String object, long address, boolean own) {
        if (!failureLogged.getAndSet(true) || own) {
            log.warn("{} threw on '{}' at address {}; playback goes on.", this, object, address, failure);
        }
    }

    @Override
    public String toString() {
        return method.method().getDeclaringClass().getSimpleName() + "."
                + method.method().getName();
    }
}
