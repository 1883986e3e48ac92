package dev.plait.runtime.internal.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * A call, from an instruction or a method reference.
 *
 * @param receiver empty for a static method
 */
record Call(int opcode, String owner, String name, String descriptor, Set<Ref> receiver, List<Set<Ref>> arguments) {
    /** From the operands as the stack holds them, the receiver first. */
    static Call of(int opcode, String owner, String name, String descriptor, List<Set<Ref>> operands) {
        int first = opcode == Opcodes.INVOKESTATIC ? 0 : 1;
        List<Set<Ref>> padded = new ArrayList<>(operands);
        int count = first + Type.getArgumentCount(descriptor);
        while (padded.size() < count) {
            padded.add(Set.of());
        }
        return new Call(
                opcode, owner, name, descriptor, first == 0 ? Set.of() : padded.get(0), padded.subList(first, count));
    }

    boolean isStatic() {
        return opcode == Opcodes.INVOKESTATIC;
    }

    boolean isConstructor() {
        return name.equals("<init>");
    }

    Call on(Set<Ref> otherReceiver) {
        return new Call(opcode, owner, name, descriptor, otherReceiver, arguments);
    }

    List<Set<Ref>> operands() {
        List<Set<Ref>> operands = new ArrayList<>(arguments);
        if (!isStatic()) {
            operands.add(0, receiver);
        }
        return operands;
    }
}
