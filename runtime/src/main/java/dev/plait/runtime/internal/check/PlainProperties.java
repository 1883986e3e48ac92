package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.check.SharedMethod.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Recognises plain getters and setters by their bytecode, whatever they are called. */
final class PlainProperties {
    private static final int LOMBOK_NULL_CHECK_LENGTH = 7;

    private PlainProperties() {}

    /** ACCESSOR for {@code return field}, MUTATOR for {@code field = argument} with or without {@code return this}. */
    static @Nullable Kind infer(Code code) {
        List<AbstractInsnNode> body = code.instructions();
        if (body.size() > LOMBOK_NULL_CHECK_LENGTH && Code.isLombokMessage(body.get(4))) {
            body = body.subList(LOMBOK_NULL_CHECK_LENGTH, body.size());
        }
        if (body.size() < 3 || !loads(body.get(0), 0)) {
            return null;
        }
        int parameters = org.objectweb.asm.Type.getArgumentCount(code.node.desc);
        if (parameters == 0 && body.size() == 3 && body.get(1).getOpcode() == Opcodes.GETFIELD) {
            return body.get(2).getOpcode() == Opcodes.ATHROW ? null : Kind.ACCESSOR;
        }
        boolean assigns =
                parameters == 1 && loads(body.get(1), 1) && body.get(2).getOpcode() == Opcodes.PUTFIELD;
        boolean ends = body.size() == 4 || (body.size() == 5 && loads(body.get(3), 0));
        return assigns && ends ? Kind.MUTATOR : null;
    }

    private static boolean loads(AbstractInsnNode instruction, int variable) {
        return instruction instanceof VarInsnNode load && load.var == variable && load.getOpcode() <= Opcodes.ALOAD;
    }
}
