package dev.plait.runtime.internal.check;

import dev.plait.runtime.Unchecked;
import dev.plait.runtime.internal.codec.Types;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * A method with its bytecode. There is one instance per method, so identity is equality.
 */
@RequiredArgsConstructor
final class Code {
    final Class<?> owner;
    final ClassNode file;
    final MethodNode node;

    boolean isStatic() {
        return Modifier.isStatic(node.access);
    }

    /** Whether the method or its class opts out of the checks. */
    boolean isUnchecked() {
        if (node.visibleAnnotations != null) {
            for (org.objectweb.asm.tree.AnnotationNode annotation : node.visibleAnnotations) {
                if (annotation.desc.equals(Unchecked.class.descriptorString())) {
                    return true;
                }
            }
        }
        return owner.isAnnotationPresent(Unchecked.class);
    }

    /** The name in the source; a lambda goes by the method that contains it. */
    String name() {
        boolean lambda = node.name.startsWith("lambda$") && node.name.lastIndexOf('$') > 7;
        String name = lambda ? node.name.substring(7, node.name.lastIndexOf('$')) : node.name;
        return name.equals("new") ? "<init>" : name;
    }

    /** An instruction, or the method's start, in the form of a stack trace: {@code Stock.reserve(Stock.java:18)}. */
    String place(@Nullable AbstractInsnNode at) {
        AbstractInsnNode line = at == null ? node.instructions.getFirst() : at;
        while (line != null && !(line instanceof LineNumberNode)) {
            line = at == null ? line.getNext() : line.getPrevious();
        }
        String source = file.sourceFile == null ? "Unknown Source" : file.sourceFile;
        return Types.name(owner) + "." + name() + "(" + source
                + (line instanceof LineNumberNode number ? ":" + number.line : "") + ")";
    }

    /** The instructions that the source gave rise to: no labels or line numbers, and no probes of JaCoCo's. */
    List<AbstractInsnNode> instructions() {
        List<AbstractInsnNode> all = new ArrayList<>();
        for (AbstractInsnNode instruction : node.instructions) {
            if (instruction.getOpcode() >= 0) {
                all.add(instruction);
            }
        }
        if (all.isEmpty() || !loadsProbes(all.get(0))) {
            return all;
        }
        int store = all.get(1).getOpcode() == Opcodes.CHECKCAST ? 2 : 1;
        int probes = all.get(store) instanceof VarInsnNode variable ? variable.var : -1;
        List<AbstractInsnNode> own = new ArrayList<>();
        int i = store + 1;
        while (i < all.size()) {
            if (all.get(i) instanceof VarInsnNode variable && variable.var == probes) {
                i += 4; // probes[n] = true
            } else {
                own.add(all.get(i++));
            }
        }
        return own;
    }

    private static boolean loadsProbes(AbstractInsnNode first) {
        return (first instanceof MethodInsnNode call && call.name.equals("$jacocoInit"))
                || (first instanceof LdcInsnNode ldc
                        && ldc.cst instanceof ConstantDynamic data
                        && data.getName().equals("$jacocoData"));
    }

    /** Whether this is the message of the null check that Lombok generates. */
    static boolean isLombokMessage(@Nullable AbstractInsnNode instruction) {
        return instruction instanceof LdcInsnNode ldc
                && ldc.cst instanceof String text
                && text.endsWith(" is marked non-null but is null");
    }
}
