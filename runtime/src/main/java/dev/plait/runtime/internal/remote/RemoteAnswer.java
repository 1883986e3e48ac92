package dev.plait.runtime.internal.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plait.protocol.internal.bytes.ByteReader;
import dev.plait.protocol.internal.bytes.ByteWriter;
import dev.plait.runtime.CodecException;
import dev.plait.runtime.RemoteMethodException;
import dev.plait.runtime.internal.object.Operation;
import dev.plait.runtime.internal.object.Player;
import dev.plait.runtime.internal.object.Result;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What became of a {@link RemoteCall}.
 *
 * <pre>
 * answer = found revision timeRead:u8 kind content
 * </pre>
 *
 * @param found the object's revision at the address, or 0 if there was none and so nothing ran
 * @param revision its revision after the steps
 * @param timeRead whether any of the mutators asked for the time
 * @param content the encoded value, or the exception's class, a line break and its message
 */
public record RemoteAnswer(long found, long revision, boolean timeRead, Kind kind, byte[] content) {
    private static final int MAX_MESSAGE_CHARS = 8000;

    /** Their order is part of the protocol. */
    enum Kind {
        NULL,
        VALUE,
        SELF,
        THROWN
    }

    static RemoteAnswer of(long found, long revision, boolean timeRead, @Nullable Result result) {
        Throwable thrown = result == null ? null : result.thrown();
        if (thrown != null) {
            String text = thrown.getClass().getName() + (thrown.getMessage() == null ? "" : "\n" + thrown.getMessage());
            return new RemoteAnswer(
                    found, revision, timeRead, Kind.THROWN, shortened(text).getBytes(UTF_8));
        }
        Object value = result == null ? null : result.value();
        return value instanceof byte[] bytes
                ? new RemoteAnswer(found, revision, timeRead, Kind.VALUE, bytes)
                : new RemoteAnswer(found, revision, timeRead, value == null ? Kind.NULL : Kind.SELF, new byte[0]);
    }

    static String shortened(String text) {
        return text.length() > MAX_MESSAGE_CHARS ? text.substring(0, MAX_MESSAGE_CHARS) + "..." : text;
    }

    byte[] encode() {
        return new ByteWriter(32)
                .varLong(found)
                .varLong(revision)
                .bool(timeRead)
                .choice(kind)
                .finishWith(content);
    }

    public static RemoteAnswer decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        return new RemoteAnswer(in.varLong(), in.varLong(), in.bool(), in.choice(Kind.values()), in.bytes());
    }

    /** The result as a local view would have given it. */
    public Result toResult(Player player, Operation operation) {
        try {
            return switch (kind) {
                case NULL -> new Result(null, null, null, timeRead);
                case SELF -> new Result(Result.SELF, null, null, timeRead);
                case VALUE -> new Result(player.decodeResult(operation, content), null, null, timeRead);
                case THROWN -> new Result(null, exception(operation.method().method()), null, timeRead);
            };
        } catch (CodecException e) {
            return new Result(null, null, e, timeRead);
        }
    }

    /** Only what the method could throw is made, and only from a message. */
    private Exception exception(Method method) {
        String[] text = new String(content, UTF_8).split("\n", 2);
        String message = text.length > 1 ? text[1] : null;
        try {
            Class<?> type =
                    Class.forName(text[0], false, method.getDeclaringClass().getClassLoader());
            if (RuntimeException.class.isAssignableFrom(type)
                    || Arrays.stream(method.getExceptionTypes())
                            .anyMatch(declared -> declared.isAssignableFrom(type))) {
                return construct(type.asSubclass(Exception.class), message);
            }
        } catch (ReflectiveOperationException | LinkageError | RuntimeException e) {
            // It is described instead.
        }
        return new RemoteMethodException(text[0] + (message == null ? "" : ": " + message));
    }

    private static Exception construct(Class<? extends Exception> type, @Nullable String message)
            throws ReflectiveOperationException {
        Constructor<? extends Exception> constructor =
                message == null ? type.getDeclaredConstructor() : type.getDeclaredConstructor(String.class);
        constructor.trySetAccessible();
        return message == null ? constructor.newInstance() : constructor.newInstance(message);
    }
}
