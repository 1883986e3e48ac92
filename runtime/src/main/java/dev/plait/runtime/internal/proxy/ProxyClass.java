package dev.plait.runtime.internal.proxy;

import dev.plait.runtime.PlaitException;
import dev.plait.runtime.internal.codec.Allocators;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.dynamic.scaffold.TypeValidation;
import net.bytebuddy.dynamic.scaffold.subclass.ConstructorStrategy;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * The generated subclass of one shared class.
 *
 * <p>It is defined in that class's own package and loader, so it can override package-private methods and lives exactly
 * as long as the class does. Each override hands its arguments to a {@link Handler}, and one generated switch calls the
 * real methods, so no call uses reflection. It has no constructor: its instances are allocated as deserialization
 * allocates, and the fields that it inherits stay empty.
 */
public final class ProxyClass {
    private static final ClassValue<AtomicReference<@Nullable ProxyClass>> GENERATED = new ClassValue<>() {
        @Override
        protected AtomicReference<@Nullable ProxyClass> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    };
    private static final AtomicLong SERIAL = new AtomicLong();

    private final List<Method> methods;
    private final Constructor<?> allocator;
    private final SharedProxy invoker;
    /** For the few inherited methods that the JVM does not let a subclass in another package call on others. */
    private final @Nullable MethodHandle[] indirect;

    private ProxyClass(Class<?> type, List<Method> methods, Set<Method> runOnProxy)
            throws ReflectiveOperationException {
        this.methods = List.copyOf(methods);
        MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
        allocator = Allocators.of(lookup.defineClass(generate(type, this.methods, runOnProxy)));
        invoker = (SharedProxy) allocator.newInstance();
        indirect = new MethodHandle[methods.size()];
        for (int i = 0; i < indirect.length; i++) {
            Method method = methods.get(i);
            if (!runOnProxy.contains(method) && isProtectedElsewhere(method, type)) {
                indirect[i] = lookup.unreflect(method)
                        .asFixedArity()
                        .asSpreader(Object[].class, method.getParameterCount())
                        .asType(MethodType.methodType(Object.class, Object.class, Object[].class));
            }
        }
    }

    /** Returns the subclass that intercepts these methods, generating it on first use. */
    public static ProxyClass of(Class<?> type, List<Method> methods, Set<Method> runOnProxy) {
        AtomicReference<@Nullable ProxyClass> slot = GENERATED.get(type);
        synchronized (slot) {
            ProxyClass generated = slot.get();
            if (generated == null) {
                try {
                    generated = new ProxyClass(type, methods, runOnProxy);
                } catch (ReflectiveOperationException | LinkageError | IllegalArgumentException e) {
                    throw new PlaitException(
                            "Cannot extend " + type.getName() + ": " + e + ". Its class loader must see Plait and, in"
                                    + " a named module, its package must be open to Plait.",
                            e);
                }
                slot.set(generated);
            }
            return generated;
        }
    }

    /** The intercepted methods, each at the index by which handlers know it. */
    public List<Method> methods() {
        return methods;
    }

    public SharedProxy newProxy(Handler handler) {
        try {
            SharedProxy proxy = (SharedProxy) allocator.newInstance();
            proxy.plait$bind(handler);
            return proxy;
        } catch (ReflectiveOperationException e) {
            throw new PlaitException("Cannot allocate a view of " + allocator.getDeclaringClass() + ".", e);
        }
    }

    /** Calls a method on a plain instance. */
    public @Nullable Object invoke(int method, Object target, @Nullable Object[] arguments) throws Throwable {
        MethodHandle handle = indirect[method];
        return handle == null
                ? invoker.plait$invoke(method, target, arguments)
                : (Object) handle.invokeExact(target, arguments);
    }

    /** Whether only a method handle can call it, and so the generated switch leaves it out. */
    static boolean isProtectedElsewhere(Method method, Class<?> type) {
        Class<?> owner = method.getDeclaringClass();
        return Modifier.isProtected(method.getModifiers())
                && !(owner.getClassLoader() == type.getClassLoader()
                        && owner.getPackageName().equals(type.getPackageName()));
    }

    private static byte[] generate(Class<?> type, List<Method> methods, Set<Method> runOnProxy) {
        String name = type.getName() + "$Plait" + SERIAL.incrementAndGet();
        ProxyCode code = new ProxyCode(type, name, methods, runOnProxy);
        byte[] bytes = new ByteBuddy(ClassFileVersion.JAVA_V17)
                .with(TypeValidation.DISABLED)
                .with(Implementation.Context.Disabled.Factory.INSTANCE)
                .subclass(type, ConstructorStrategy.Default.NO_CONSTRUCTORS)
                .name(name)
                .implement(SharedProxy.class)
                .defineField(
                        ProxyCode.HANDLER_FIELD,
                        Handler.class,
                        Opcodes.ACC_PRIVATE | Opcodes.ACC_TRANSIENT | Opcodes.ACC_SYNTHETIC)
                .method(code::implementsMethod)
                .intercept(new Implementation.Simple(code))
                .make()
                .getBytes();
        code.requireComplete();
        return bytes;
    }
}
