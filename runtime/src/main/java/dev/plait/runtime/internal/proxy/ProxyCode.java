package dev.plait.runtime.internal.proxy;

import static java.util.Objects.requireNonNull;
import static net.bytebuddy.jar.asm.Opcodes.AALOAD;
import static net.bytebuddy.jar.asm.Opcodes.AASTORE;
import static net.bytebuddy.jar.asm.Opcodes.ACONST_NULL;
import static net.bytebuddy.jar.asm.Opcodes.ALOAD;
import static net.bytebuddy.jar.asm.Opcodes.ANEWARRAY;
import static net.bytebuddy.jar.asm.Opcodes.ARETURN;
import static net.bytebuddy.jar.asm.Opcodes.ATHROW;
import static net.bytebuddy.jar.asm.Opcodes.CHECKCAST;
import static net.bytebuddy.jar.asm.Opcodes.DUP;
import static net.bytebuddy.jar.asm.Opcodes.F_SAME;
import static net.bytebuddy.jar.asm.Opcodes.GETFIELD;
import static net.bytebuddy.jar.asm.Opcodes.ILOAD;
import static net.bytebuddy.jar.asm.Opcodes.INVOKEINTERFACE;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESPECIAL;
import static net.bytebuddy.jar.asm.Opcodes.INVOKESTATIC;
import static net.bytebuddy.jar.asm.Opcodes.INVOKEVIRTUAL;
import static net.bytebuddy.jar.asm.Opcodes.IRETURN;
import static net.bytebuddy.jar.asm.Opcodes.NEW;
import static net.bytebuddy.jar.asm.Opcodes.PUTFIELD;
import static net.bytebuddy.jar.asm.Opcodes.RETURN;

import dev.plait.runtime.PlaitException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.implementation.Implementation;
import net.bytebuddy.implementation.bytecode.ByteCodeAppender;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/** The method bodies of a {@link ProxyClass}. They are written directly: Byte Buddy's delegation is slow to load. */
final class ProxyCode implements ByteCodeAppender {
    static final String HANDLER_FIELD = "plait$handler";
    private static final String HANDLER = Type.getDescriptor(Handler.class);
    private static final String HANDLE =
            "(" + Type.getDescriptor(SharedProxy.class) + "I[Ljava/lang/Object;)Ljava/lang/Object;";

    private final Class<?> type;
    private final String proxyName;
    private final List<Method> methods;
    private final Set<Method> runOnProxy;
    private final Map<String, Integer> indexes = new HashMap<>();
    private final Set<Method> overridden = new HashSet<>();

    ProxyCode(Class<?> type, String name, List<Method> methods, Set<Method> runOnProxy) {
        this.type = type;
        this.proxyName = name.replace('.', '/');
        this.methods = methods;
        this.runOnProxy = runOnProxy;
        for (int i = 0; i < methods.size(); i++) {
            indexes.put(methods.get(i).getName() + Type.getMethodDescriptor(methods.get(i)), i);
        }
    }

    boolean implementsMethod(MethodDescription method) {
        return method.getName().startsWith("plait$") || indexOf(method) != null;
    }

    /** A method that was passed over would run on the proxy's empty fields, and its writes would vanish. */
    void requireComplete() {
        for (Method method : methods) {
            if (!overridden.contains(method)) {
                throw new PlaitException("A view cannot override " + method + ". Make it public, or private.");
            }
        }
    }

    @Override
    public Size apply(MethodVisitor code, Implementation.Context context, MethodDescription method) {
        int stack = 8;
        switch (method.getName()) {
            case "plait$handler" -> {
                loadHandler(code);
                code.visitInsn(ARETURN);
            }
            case "plait$bind" -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitVarInsn(ALOAD, 1);
                code.visitFieldInsn(PUTFIELD, proxyName, HANDLER_FIELD, HANDLER);
                code.visitInsn(RETURN);
            }
            case "plait$invoke" -> stack += writeSwitch(code);
            default -> writeOverride(code, requireNonNull(indexOf(method)), method.getDescriptor());
        }
        return new Size(stack, method.getStackSize());
    }

    private @Nullable Integer indexOf(MethodDescription method) {
        return indexes.get(method.getName() + method.asDefined().getDescriptor());
    }

    private void loadHandler(MethodVisitor code) {
        code.visitVarInsn(ALOAD, 0);
        code.visitFieldInsn(GETFIELD, proxyName, HANDLER_FIELD, HANDLER);
    }

    private void writeOverride(MethodVisitor code, int index, String descriptor) {
        overridden.add(methods.get(index));
        Class<?>[] parameters = methods.get(index).getParameterTypes();
        loadHandler(code);
        code.visitVarInsn(ALOAD, 0);
        code.visitLdcInsn(index);
        code.visitLdcInsn(parameters.length);
        code.visitTypeInsn(ANEWARRAY, "java/lang/Object");
        int slot = 1;
        for (int i = 0; i < parameters.length; i++) {
            Type parameter = Type.getType(parameters[i]);
            code.visitInsn(DUP);
            code.visitLdcInsn(i);
            code.visitVarInsn(parameter.getOpcode(ILOAD), slot);
            box(code, parameters[i]);
            code.visitInsn(AASTORE);
            slot += parameter.getSize();
        }
        code.visitMethodInsn(INVOKEINTERFACE, Type.getInternalName(Handler.class), "handle", HANDLE, true);
        // Where the class binds a type variable, the override's descriptor is narrower than the inherited method's.
        Type result = Type.getReturnType(descriptor);
        Class<?> declared = methods.get(index).getReturnType();
        if (!declared.isPrimitive()) {
            code.visitTypeInsn(CHECKCAST, result.getInternalName());
        } else if (declared != void.class) {
            unbox(code, declared);
        }
        code.visitInsn(result.getOpcode(IRETURN));
    }

    /** Returns the stack that the widest call's arguments take. */
    private int writeSwitch(MethodVisitor code) {
        Label unknown = new Label();
        Label[] cases = new Label[methods.size()];
        for (int i = 0; i < cases.length; i++) {
            Method method = methods.get(i);
            boolean direct = runOnProxy.contains(method) || !ProxyClass.isProtectedElsewhere(method, type);
            cases[i] = direct ? new Label() : unknown;
        }
        int widest = 0;
        if (cases.length > 0) {
            code.visitVarInsn(ILOAD, 1);
            code.visitTableSwitchInsn(0, cases.length - 1, unknown, cases);
            for (int i = 0; i < cases.length; i++) {
                if (cases[i] != unknown) {
                    code.visitLabel(cases[i]);
                    code.visitFrame(F_SAME, 0, null, 0, null);
                    writeCall(code, methods.get(i));
                    widest = Math.max(widest, 2 * methods.get(i).getParameterCount());
                }
            }
            code.visitLabel(unknown);
            code.visitFrame(F_SAME, 0, null, 0, null);
        }
        code.visitTypeInsn(NEW, "java/lang/IllegalStateException");
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/IllegalStateException", "<init>", "()V", false);
        code.visitInsn(ATHROW);
        return widest;
    }

    private void writeCall(MethodVisitor code, Method method) {
        String owner = Type.getInternalName(type);
        boolean onProxy = runOnProxy.contains(method);
        code.visitVarInsn(ALOAD, onProxy ? 0 : 2);
        if (!onProxy) {
            code.visitTypeInsn(CHECKCAST, owner);
        }
        Class<?>[] parameters = method.getParameterTypes();
        for (int i = 0; i < parameters.length; i++) {
            code.visitVarInsn(ALOAD, 3);
            code.visitLdcInsn(i);
            code.visitInsn(AALOAD);
            unbox(code, parameters[i]);
        }
        code.visitMethodInsn(
                onProxy ? INVOKESPECIAL : INVOKEVIRTUAL,
                owner,
                method.getName(),
                Type.getMethodDescriptor(method),
                false);
        if (method.getReturnType() == void.class) {
            code.visitInsn(ACONST_NULL);
        } else {
            box(code, method.getReturnType());
        }
        code.visitInsn(ARETURN);
    }

    private static void box(MethodVisitor code, Class<?> type) {
        if (type.isPrimitive()) {
            Type wrapper = wrapperOf(type);
            String descriptor = Type.getMethodDescriptor(wrapper, Type.getType(type));
            code.visitMethodInsn(INVOKESTATIC, wrapper.getInternalName(), "valueOf", descriptor, false);
        }
    }

    private static void unbox(MethodVisitor code, Class<?> type) {
        String wrapper = wrapperOf(type).getInternalName();
        code.visitTypeInsn(CHECKCAST, wrapper);
        if (type.isPrimitive()) {
            code.visitMethodInsn(
                    INVOKEVIRTUAL, wrapper, type.getName() + "Value", "()" + Type.getDescriptor(type), false);
        }
    }

    private static Type wrapperOf(Class<?> type) {
        return Type.getType(MethodType.methodType(type).wrap().returnType());
    }
}
