package dev.plait.runtime.internal.object;

import dev.plait.runtime.CallContext;
import dev.plait.runtime.internal.codec.Handles;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.logging.Filter;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import lombok.extern.slf4j.Slf4j;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/**
 * Keeps a shared class's loggers quiet while its mutators are replayed. The class is never rewritten, so this works
 * from the other end: it finds the loggers in the class's fields and gives each library a filter.
 */
@Slf4j
final class ReplayLogging {
    /** In SLF4J's MDC during a replay, for back ends that need a filter in their own configuration. */
    private static final String MDC_KEY = "plait.replay";

    private boolean usesMdc;

    /** A logger in an instance field is found in a new instance, which is asked for only then. */
    ReplayLogging(Class<?> type, Supplier<Object> instance) {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Class<?> outer = owner; outer != null; outer = outer.getEnclosingClass()) {
                for (Field field : fieldsOf(outer)) {
                    boolean isStatic = Modifier.isStatic(field.getModifiers());
                    if ((isStatic || outer == owner) && Handles.isLogger(field.getType())) {
                        prepare(field, instance);
                    }
                }
            }
        }
    }

    /** A server may lack what a surrounding class needs. Then that class never runs there, and neither does its logger. */
    private static List<Field> fieldsOf(Class<?> type) {
        try {
            return List.of(type.getDeclaredFields());
        } catch (LinkageError e) {
            return List.of();
        }
    }

    void silence() {
        if (usesMdc) {
            MDC.put(MDC_KEY, "true");
        }
    }

    void resume() {
        if (usesMdc) {
            MDC.remove(MDC_KEY);
        }
    }

    private void prepare(Field field, Supplier<Object> instance) {
        try {
            Object logger = opened(field).get(Modifier.isStatic(field.getModifiers()) ? null : instance.get());
            if (logger instanceof Logger jul) {
                filter(jul);
            } else if (logger instanceof System.Logger system) {
                filter(Logger.getLogger(system.getName()));
            } else if (logger instanceof org.slf4j.Logger facade) {
                usesMdc = true;
                switch (logger.getClass().getName()) {
                    case "ch.qos.logback.classic.Logger" -> filterLogback(logger);
                    case "org.slf4j.simple.SimpleLogger" -> filterSimple(logger);
                    case "org.slf4j.jul.JDK14LoggerAdapter" -> filter(Logger.getLogger(facade.getName()));
                    default -> log.debug("Filter on the MDC key {} to silence {} during replay.", MDC_KEY, field);
                }
            }
        } catch (ReflectiveOperationException | RuntimeException e) {
            log.warn("Cannot silence {} during replay. Guard its use with CallContext.isReplay().", field, e);
        }
    }

    private static synchronized void filter(Logger logger) {
        if (!(logger.getFilter() instanceof UnlessReplay)) {
            logger.setFilter(new UnlessReplay(logger.getFilter()));
        }
    }

    /** Adds Logback's own MDC filter, by reflection since Plait does not depend on Logback. */
    private static synchronized void filterLogback(Object logger) throws ReflectiveOperationException {
        Object context = logger.getClass().getMethod("getLoggerContext").invoke(logger);
        Class<?> type = Class.forName(
                "ch.qos.logback.classic.turbo.MDCFilter",
                true,
                logger.getClass().getClassLoader());
        for (Object present :
                (List<?>) context.getClass().getMethod("getTurboFilterList").invoke(context)) {
            if (MDC_KEY.equals(
                    type.isInstance(present) ? type.getMethod("getName").invoke(present) : null)) {
                return;
            }
        }
        Object filter = type.getConstructor().newInstance();
        type.getMethod("setName", String.class).invoke(filter, MDC_KEY);
        type.getMethod("setMDCKey", String.class).invoke(filter, MDC_KEY);
        type.getMethod("setValue", String.class).invoke(filter, "true");
        type.getMethod("setOnMatch", String.class).invoke(filter, "DENY");
        type.getMethod("start").invoke(filter);
        context.getClass()
                .getMethod("addTurboFilter", type.getSuperclass().getSuperclass())
                .invoke(context, filter);
    }

    /** SLF4J's simple back end has no filters, so its output is given a stream that forwards all but replays. */
    private static synchronized void filterSimple(Object logger) throws ReflectiveOperationException {
        Object settings =
                opened(logger.getClass().getDeclaredField("CONFIG_PARAMS")).get(null);
        Field output = opened(settings.getClass().getDeclaredField("outputChoice"));
        Object original = output.get(settings);
        Method target = opened(original.getClass().getDeclaredMethod("getTargetPrintStream"));
        if (!(target.invoke(original) instanceof QuietStream)) {
            PrintStream quiet = new QuietStream(() -> (PrintStream) target.invoke(original));
            output.set(
                    settings,
                    opened(original.getClass().getDeclaredConstructor(PrintStream.class))
                            .newInstance(quiet));
        }
    }

    private static <T extends AccessibleObject> T opened(T member) {
        member.setAccessible(true);
        return member;
    }

    /** That back end prints whole lines, stack traces too. Its target is looked up each time, as it may be replaced. */
    private static final class QuietStream extends PrintStream {
        private final Callable<PrintStream> target;

        QuietStream(Callable<PrintStream> target) {
            super(OutputStream.nullOutputStream());
            this.target = target;
        }

        @Override
        public void println(@Nullable Object line) {
            println(String.valueOf(line));
        }

        @Override
        public void println(@Nullable String line) {
            try {
                if (!CallContext.isReplay()) {
                    PrintStream out = target.call();
                    out.println(line);
                    out.flush();
                }
            } catch (Exception e) {
                setError();
            }
        }
    }

    private record UnlessReplay(@Nullable Filter next) implements Filter {
        @Override
        public boolean isLoggable(LogRecord record) {
            return !CallContext.isReplay() && (next == null || next.isLoggable(record));
        }
    }
}
