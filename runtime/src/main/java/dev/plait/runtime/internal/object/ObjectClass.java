package dev.plait.runtime.internal.object;

import dev.plait.protocol.internal.entry.KeyHash;
import dev.plait.runtime.Bytes;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoredAs;
import dev.plait.runtime.Unchecked;
import dev.plait.runtime.internal.check.Behaviour;
import dev.plait.runtime.internal.check.ClassInspector;
import dev.plait.runtime.internal.check.SharedClass;
import dev.plait.runtime.internal.check.SharedMethod;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.KeyCodec;
import dev.plait.runtime.internal.codec.StateCodec;
import dev.plait.runtime.internal.proxy.Handler;
import dev.plait.runtime.internal.proxy.ProxyClass;
import dev.plait.runtime.internal.proxy.SharedProxy;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A shared class as one client uses it: checked, with its proxy class and codecs. Immutable. */
public final class ObjectClass {
    private final Class<?> rawClass;
    private final Counters counters;
    private final LongSupplier timeoutNanos;
    private final ProxyClass proxyClass;
    private final StateCodec<Object> stateCodec;
    private final int forkIndex;
    private final @Nullable Operation[] byIndex;
    private final Map<String, Operation> byName = new HashMap<>();
    private final List<KeyCodec<Object>> keyCodecs = new ArrayList<>();
    private final List<Field> transientFields = new ArrayList<>();
    private final boolean transactional;
    private final boolean accessorsMayWrite;
    private final boolean holdsBytes;
    private final int code;
    private final Signature signature;
    private final ReplayLogging logging;
    private final Supplier<Behaviour> survey;
    private volatile @Nullable Behaviour behaviour;

    public ObjectClass(
            Type type,
            Codecs codecs,
            @Nullable KeyCodec<Object> encodedKeys,
            Counters counters,
            LongSupplier timeoutNanos) {
        this.timeoutNanos = timeoutNanos;
        SharedClass shared = ClassInspector.inspect(type, codecs);
        this.rawClass = shared.rawClass();
        this.survey = () -> new Behaviour(shared, type);
        this.counters = counters;
        this.stateCodec = codecs.state(type);
        this.proxyClass = proxyClassOf(shared);
        this.forkIndex = shared.fork() == null ? -1 : proxyClass.methods().indexOf(shared.fork());
        this.byIndex = new Operation[proxyClass.methods().size()];
        List<List<String>> mutators = new ArrayList<>();
        boolean unchecked = rawClass.isAnnotationPresent(Unchecked.class);
        boolean anyTransactional = false;
        long hash = stateCodec.layout();
        for (SharedMethod method : shared.methods()) {
            Operation operation = new Operation(method, proxyClass, codecs, encodedKeys);
            byIndex[operation.index()] = operation;
            keyCodecs.addAll(operation.keyCodecs());
            anyTransactional |= method.kind() == SharedMethod.Kind.TRANSACTIONAL;
            unchecked |= method.kind() == SharedMethod.Kind.ACCESSOR
                    && method.method().isAnnotationPresent(Unchecked.class);
            if (operation.isLogged()) {
                List<String> names = new ArrayList<>(method.aliases());
                names.add(0, method.logName());
                mutators.add(names);
                for (String name : names) {
                    byName.put(name, operation);
                }
                hash += KeyHash.mix(method.logName().hashCode() + method.fingerprint());
            } else if (method.kind() == SharedMethod.Kind.ACCESSOR) {
                byName.put(operation.name(), operation);
            }
        }
        for (Class<?> owner = rawClass; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (Modifier.isTransient(field.getModifiers()) && !Modifier.isStatic(field.getModifiers())) {
                    transientFields.add(field);
                }
            }
        }
        this.code = (Long.hashCode(KeyHash.mix(hash)) & ~Ledger.REGISTERED_CODECS)
                | (codecs.needsRegistered(type) ? Ledger.REGISTERED_CODECS : 0)
                | 1;
        this.holdsBytes = codecs.values(type).mayHold(Bytes.class);
        this.transactional = anyTransactional;
        this.accessorsMayWrite = unchecked || !transientFields.isEmpty();
        Set<String> keyTypes = new TreeSet<>();
        for (KeyCodec<Object> codec : keyCodecs) {
            keyTypes.add(codec.descriptor());
        }
        StoredAs storedAs = rawClass.getAnnotation(StoredAs.class);
        String storedName = storedAs == null ? rawClass.getSimpleName() : storedAs.value();
        this.signature = new Signature(type.getTypeName(), storedName, mutators, List.copyOf(keyTypes));
        this.logging = new ReplayLogging(rawClass, stateCodec::newInstance);
    }

    public Class<?> rawClass() {
        return rawClass;
    }

    /** The operation behind a proxy's method, or null for {@code fork()}. */
    public @Nullable Operation operation(int index) {
        return byIndex[index];
    }

    public List<Operation> operations() {
        return Arrays.stream(byIndex).filter(Objects::nonNull).toList();
    }

    public boolean forks() {
        return forkIndex >= 0;
    }

    public boolean hasEmptyConstructor() {
        return stateCodec.hasEmptyConstructor();
    }

    public Object newState() {
        return stateCodec.newInstance();
    }

    /** The first step of an object that starts from this state or, given null, from the empty constructor. */
    public Op.Creation creation(@Nullable Object initial, long revision) {
        return new Op.Creation(
                new Life(revision, signature, initial != null),
                stateCodec.encode(initial == null ? newState() : initial));
    }

    public Signature signature() {
        return signature;
    }

    /** A hash of its fields and its mutators' bodies; never 0. */
    public int code() {
        return code;
    }

    /** Only remote views need it, so it is read on first use. */
    public Behaviour behaviour() {
        Behaviour known = behaviour;
        if (known == null) {
            known = survey.get();
            behaviour = known;
        }
        return known;
    }

    public StateCodec<Object> stateCodec() {
        return stateCodec;
    }

    /** Makes a proxy. Its transactional methods find the transient fields of {@code initial}, or of a new instance. */
    public SharedProxy newProxy(Handler handler, @Nullable Object initial) {
        SharedProxy proxy = proxyClass.newProxy(handler);
        if (transactional && !transientFields.isEmpty() && (initial != null || hasEmptyConstructor())) {
            Object source = initial == null ? newState() : initial;
            for (Field field : transientFields) {
                try {
                    if (field.trySetAccessible()) {
                        field.set(proxy, field.get(source));
                    }
                } catch (IllegalAccessException e) {
                    throw new PlaitException("Cannot set " + field + " on its view.", e);
                }
            }
        }
        return proxy;
    }

    /** Makes a proxy that will never run a transactional method. */
    public SharedProxy newStandIn(Handler handler) {
        return proxyClass.newProxy(handler);
    }

    /** Refuses an object that an unrelated class created, or whose keys are of another type. */
    public void requireCompatible(String name, Signature stored) {
        if (stored.equals(signature)) {
            return;
        }
        requireRelated(name, stored);
        // Keyed methods may come and go. A type has changed only where one is gone and another is new.
        List<String> gone = new ArrayList<>(stored.keyTypes());
        boolean anyNew = false;
        for (KeyCodec<Object> codec : keyCodecs) {
            boolean known = false;
            for (String keyType : stored.keyTypes()) {
                if (codec.accepts(keyType)) {
                    known = true;
                    gone.remove(keyType);
                }
            }
            anyNew |= !known;
        }
        if (anyNew && !gone.isEmpty()) {
            throw new PlaitException("'" + name + "' has keys of type " + gone.get(0) + ", and cannot be opened with "
                    + String.join(" and ", signature.keyTypes()) + ". A key type cannot change: open it with the"
                    + " old one, or copy it to a new name.");
        }
    }

    /** Playback asks no more than this, since a server has a collection's keys only as bytes. */
    public void requireRelated(String name, Signature stored) {
        if (signature.isRelatedTo(stored)) {
            return;
        }
        boolean builtIn = stored.isBuiltIn() || signature.isBuiltIn();
        throw new PlaitException("'" + name + "' is a " + stored.shownName() + ", and cannot be opened as a "
                + signature.shownName() + ". Choose another name"
                + (builtIn
                        ? ", or delete it first."
                        : " or, if this is that class renamed, annotate it @StoredAs(\"" + stored.storedName()
                                + "\") and keep its mutators' names as aliases."));
    }

    /** A state that shares nothing mutable with this one. */
    public Object copy(Object state) {
        if (!forks()) {
            counters.copies.increment();
            return stateCodec.copy(state);
        }
        Object fork;
        try {
            fork = proxyClass.invoke(forkIndex, state, new Object[0]);
        } catch (Error e) {
            throw e;
        } catch (Throwable e) {
            throw new PlaitException(rawClass.getName() + ".fork() threw " + e + ". It must always succeed.", e);
        }
        if (fork == null || fork == state || fork.getClass() != rawClass) {
            throw new PlaitException("fork() must return a new " + rawClass.getName() + ", and did not. Override it"
                    + " there with one that does.");
        }
        return fork;
    }

    /** A {@link #copy} that does not refer into the log. */
    public Object detachedCopy(Object state) {
        return holdsBytes ? stateCodec.decode(stateCodec.encode(state), field -> {}) : copy(state);
    }

    @Nullable
    Operation named(String name) {
        return byName.get(name);
    }

    /** Whether accessors may fill caches, and so must run one at a time. */
    public boolean accessorsMayWrite() {
        return accessorsMayWrite;
    }

    /** How long a wait that begins now may last. */
    long timeoutNanos() {
        return timeoutNanos.getAsLong();
    }

    ReplayLogging logging() {
        return logging;
    }

    private static ProxyClass proxyClassOf(SharedClass shared) {
        List<Method> methods = new ArrayList<>();
        Set<Method> runOnProxy = new HashSet<>();
        for (SharedMethod method : shared.methods()) {
            methods.add(method.method());
            if (method.kind() == SharedMethod.Kind.TRANSACTIONAL) {
                runOnProxy.add(method.method());
            }
        }
        if (shared.fork() != null) {
            methods.add(shared.fork());
        }
        return ProxyClass.of(shared.rawClass(), methods, runOnProxy);
    }
}
