package dev.plait.runtime.internal.engine;

import static java.util.Objects.requireNonNull;

import dev.plait.runtime.Bytes;
import dev.plait.runtime.Codec;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.CollectionSupport;
import dev.plait.runtime.KeyFormat;
import dev.plait.runtime.PlaitException;
import dev.plait.runtime.StoreFullException;
import dev.plait.runtime.TypeToken;
import dev.plait.runtime.ValueFormat;
import dev.plait.runtime.View;
import dev.plait.runtime.internal.codec.Codecs;
import dev.plait.runtime.internal.codec.KeyCodec;
import dev.plait.runtime.internal.codec.ValueCodec;
import dev.plait.runtime.internal.txn.Attempt;
import dev.plait.runtime.internal.txn.Relief;
import dev.plait.runtime.internal.txn.Transactions;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;

/** One client's codecs and calls, in the form that collections use. */
@RequiredArgsConstructor
final class EncodedCollections implements CollectionSupport {
    private final Engine engine;
    private final Codecs codecs;
    private final Map<Type, Keys> keys = new ConcurrentHashMap<>();
    private final Map<Type, Values> values = new ConcurrentHashMap<>();

    @Override
    @SuppressWarnings("unchecked") // The codec was made for that very type.
    public <K> KeyFormat<K> keyFormat(TypeToken<K> token) {
        return (KeyFormat<K>) keys.computeIfAbsent(token.type(), type -> new Keys(rawClass(type), codecs.keys(type)));
    }

    @Override
    @SuppressWarnings("unchecked") // The codec was made for that very type.
    public <V> ValueFormat<V> valueFormat(TypeToken<V> token) {
        return (ValueFormat<V>) values.computeIfAbsent(token.type(), type -> new Values(codecs.values(type)));
    }

    @Override
    @SuppressWarnings("unchecked") // Its keys are arrays.
    public KeyFormat<byte[]> encodedKeys() {
        return (KeyFormat<byte[]>) (KeyFormat<?>) new Keys(byte[].class, Encoded.ANY);
    }

    private enum Encoded implements KeyCodec<Object> {
        ANY;

        @Override
        public String descriptor() {
            return "any";
        }

        @Override
        public boolean accepts(String storedDescriptor) {
            return true;
        }

        @Override
        public byte[] encode(Object key) {
            return (byte[]) key;
        }

        @Override
        public Object decode(byte[] bytes) {
            return bytes;
        }
    }

    @Override
    public <T> T open(String name, Class<T> type, View view, KeyFormat<?> format) {
        if (format instanceof Keys own) {
            return type.cast(engine.opener.open(engine.site(name, type, view, own.codec)));
        }
        throw new PlaitException(format.getClass().getName() + " is not Plait's own. Get one from keyFormat.");
    }

    @Override
    @SuppressWarnings("unchecked") // The stand-in is of the object's own class, and the codec returns a V.
    public <T, V> @Nullable V callDecoded(T object, Function<? super T, @Nullable Bytes> call, Codec<V> result) {
        ObjectHandle handle = engine.handleOf(object);
        Recorder.Recorded write = new Recorder(handle).record(standIn -> call.apply((T) standIn), true);
        try {
            return (V) handle.writeAndDecode(object, write, result);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new UndeclaredThrowableException(e);
        }
    }

    @Override
    public <T, R extends @Nullable Object> List<R> readAll(List<T> objects, BiFunction<? super T, Integer, R> call) {
        BulkReads<T, R> reads = new BulkReads<>(engine, objects, call);
        return engine.transactions.current() != null || objects.size() <= 1 ? reads.run() : engine.snapshot(reads::run);
    }

    @Override
    public <T> boolean awaitCall(T object, @Nullable Long argument, Predicate<? super T> condition, Duration timeout) {
        byte[] cue = argument == null ? new byte[0] : codecs.values(long.class).encode(argument);
        return engine.watches.await(object, cue, true, condition, timeout);
    }

    @Override
    public <R extends @Nullable Object> R withoutConflicts(Supplier<R> body) {
        Attempt attempt = engine.transactions.current();
        return attempt == null ? body.get() : attempt.withoutConflicts(body);
    }

    @Override
    public <T> T attachment(Class<T> type, Supplier<T> make) {
        return engine.attachment(type, make);
    }

    @Override
    public <R extends @Nullable Object> R outsideTransaction(Supplier<R> body) {
        return Transactions.outside(body);
    }

    @Override
    public <R extends @Nullable Object> R releasingSpace(Supplier<R> body) {
        engine.requireUsable();
        return engine.transactions.<R, RuntimeException>transact(
                () -> requireNonNull(engine.transactions.current()).freeing(Relief.MUCH, body));
    }

    @Override
    public <R extends @Nullable Object> R removing(Supplier<R> body) {
        Attempt current = engine.transactions.current();
        if (current != null) {
            return current.freeing(Relief.SOME, body);
        }
        try {
            return body.get();
        } catch (StoreFullException e) {
            if (!e.isOverQuota()) {
                throw e;
            }
            return engine.transactions.<R, RuntimeException>transact(() -> removing(body));
        }
    }

    @Override
    public @Nullable Object currentTransaction() {
        return engine.transactions.current();
    }

    @Override
    public boolean isReadOnly(Object object) {
        Attempt attempt = engine.transactions.current();
        return engine.handleOf(object).past != null || (attempt != null && attempt.isReadOnly());
    }

    private static Class<?> rawClass(Type type) {
        Type raw = type instanceof ParameterizedType generic ? generic.getRawType() : type;
        return raw instanceof Class<?> plain
                ? MethodType.methodType(plain).wrap().returnType()
                : Object.class;
    }

    @RequiredArgsConstructor
    private static final class Keys implements KeyFormat<Object> {
        private final Class<?> type;
        private final KeyCodec<Object> codec;

        @Override
        public boolean isInstance(Object candidate) {
            return type.isInstance(candidate);
        }

        @Override
        public String descriptor() {
            return codec.descriptor();
        }

        @Override
        public boolean accepts(String storedDescriptor) {
            return codec.accepts(storedDescriptor);
        }

        @Override
        public byte[] encode(Object key) {
            return codec.encode(key);
        }

        @Override
        public Object decode(byte[] bytes) {
            return codec.decode(bytes);
        }
    }

    @RequiredArgsConstructor
    private static final class Values implements ValueFormat<Object> {
        private final ValueCodec<Object> codec;
        private volatile boolean seenUnknownFields;

        @Override
        public byte[] encode(Object value) {
            return codec.encode(value);
        }

        @Override
        public Object decode(byte[] bytes) {
            Object value = codec.decode(bytes, field -> seenUnknownFields = true);
            if (value == null) {
                throw new CodecException("The stored value is null, which a collection cannot hold.");
            }
            return value;
        }

        @Override
        public byte[] outline() {
            return codec.outline();
        }

        @Override
        public boolean hasSeenUnknownFields() {
            return seenUnknownFields;
        }

        @Override
        public byte[] rewrite(byte[] stored, Object value) {
            return codec.carryOver(stored, codec.encode(value));
        }
    }
}
