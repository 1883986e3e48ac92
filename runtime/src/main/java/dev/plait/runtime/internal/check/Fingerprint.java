package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.codec.Types;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.objectweb.asm.ConstantDynamic;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/**
 * A 64-bit FNV-1a hash of what a method does. The application's methods count by their bodies, in the order in which
 * they are first reached, its fields by their stored names, and its classes not at all, so renaming changes nothing.
 * What versions of javac spell differently is left out. Fingerprints are stored: a change here warns on every replay.
 */
final class Fingerprint {
    private final ClassFiles files;
    private final Class<?> shared;
    private final List<Code> reached = new ArrayList<>();
    private long hash = 0xcbf29ce484222325L;

    private Fingerprint(ClassFiles files, Class<?> shared) {
        this.files = files;
        this.shared = shared;
    }

    static long of(Code root, ClassFiles files, Class<?> shared) {
        return of(root, root.instructions(), files, shared, code -> {});
    }

    /** Of some of a method's instructions. The listener hears of every other method that they reach. */
    static long of(
            Code root, List<AbstractInsnNode> part, ClassFiles files, Class<?> shared, Consumer<Code> onReached) {
        Fingerprint fingerprint = new Fingerprint(files, shared);
        fingerprint.reached.add(root);
        fingerprint.body(root, part);
        for (int i = 1; i < fingerprint.reached.size(); i++) {
            Code code = fingerprint.reached.get(i);
            onReached.accept(code);
            fingerprint.body(code, code.instructions());
        }
        return fingerprint.hash == 0 ? 1 : fingerprint.hash;
    }

    private void body(Code code, List<AbstractInsnNode> instructions) {
        List<AbstractInsnNode> body = new ArrayList<>();
        Map<AbstractInsnNode, Integer> positions = new HashMap<>();
        for (AbstractInsnNode instruction : instructions) {
            if (!isCompilersChoice(instruction)) {
                positions.put(instruction, body.size());
                body.add(instruction);
            }
        }
        // Parameters keep their slots; other variables are numbered as they appear.
        List<Integer> variables = new ArrayList<>();
        int parameterSlots =
                (org.objectweb.asm.Type.getArgumentsAndReturnSizes(code.node.desc) >> 2) - (code.isStatic() ? 1 : 0);
        for (int slot = 0; slot < parameterSlots; slot++) {
            variables.add(slot);
        }
        for (int i = 0; i < body.size(); i++) {
            AbstractInsnNode instruction = body.get(i);
            if (instruction instanceof MethodInsnNode call) {
                call(
                        call.getOpcode() == Opcodes.INVOKESPECIAL || call.getOpcode() == Opcodes.INVOKESTATIC,
                        call.owner,
                        call.name,
                        call.desc);
            } else if (instruction instanceof TableSwitchInsnNode || instruction instanceof LookupSwitchInsnNode) {
                cases(instruction, i >= 4 ? switchNames(body, i) : Map.of(), positions);
            } else {
                add(instruction.getOpcode());
                operands(instruction, positions, variables);
            }
        }
        for (TryCatchBlockNode block : code.node.tryCatchBlocks) {
            add(position(block.start, positions));
            add(position(block.end, positions));
            add(position(block.handler, positions));
            add(block.type == null ? "" : className(block.type));
        }
    }

    /** Newer compilers stringify the operands of a concatenation early, and null-check in more places. */
    private static boolean isCompilersChoice(AbstractInsnNode instruction) {
        return instruction.getOpcode() == Opcodes.CHECKCAST
                || (instruction instanceof MethodInsnNode call
                        && call.owner.equals("java/lang/String")
                        && call.desc.equals("(Ljava/lang/Object;)Ljava/lang/String;"));
    }

    private void operands(
            AbstractInsnNode instruction, Map<AbstractInsnNode, Integer> positions, List<Integer> variables) {
        if (instruction instanceof VarInsnNode variable) {
            add(indexIn(variables, variable.var));
        } else if (instruction instanceof IincInsnNode increment) {
            add(indexIn(variables, increment.var));
            add(increment.incr);
        } else if (instruction instanceof IntInsnNode number) {
            add(number.operand);
        } else if (instruction instanceof JumpInsnNode jump) {
            add(position(jump.label, positions));
        } else if (instruction instanceof LdcInsnNode ldc) {
            constant(ldc.cst);
        } else if (instruction instanceof TypeInsnNode type) {
            add(className(type.desc));
        } else if (instruction instanceof FieldInsnNode access) {
            Field field = files.field(access);
            add(field == null ? access.name : field.isSynthetic() ? "" : Types.storedName(field, access.name));
        } else if (instruction instanceof InvokeDynamicInsnNode dynamic) {
            add(dynamic.bsm.getName());
            if (dynamic.bsm.getOwner().endsWith("/LambdaMetafactory")) {
                constant(dynamic.bsmArgs[1]);
            } else if (!dynamic.bsm.getOwner().endsWith("/ObjectMethods")) {
                for (Object argument : dynamic.bsmArgs) {
                    constant(argument);
                }
            }
        }
    }

    private void constant(Object value) {
        if (value instanceof Handle handle) {
            boolean exact = handle.getTag() != Opcodes.H_INVOKEVIRTUAL && handle.getTag() != Opcodes.H_INVOKEINTERFACE;
            call(exact, handle.getOwner(), handle.getName(), handle.getDesc());
        } else if (value instanceof org.objectweb.asm.Type type) {
            add(className(type.getInternalName()));
        } else if (!(value instanceof ConstantDynamic)) {
            add(value.toString());
        }
    }

    private void call(boolean exact, String ownerName, String name, String descriptor) {
        Class<?> owner = files.load(ownerName);
        Set<Code> targets = owner == null ? Set.of() : files.candidates(owner, name, descriptor);
        if (owner != null && owner.isAnonymousClass() && name.equals("<init>")) {
            // Like a lambda, it counts by its methods; its constructor is the compiler's.
            targets = new LinkedHashSet<>(files.methods(owner));
            targets.removeIf(code -> code.node.name.startsWith("<") || (code.node.access & Opcodes.ACC_SYNTHETIC) != 0);
        }
        if (owner != null && !exact && owner.isAssignableFrom(shared) && files.isOwn(owner)) {
            Code override = files.resolve(shared, name, descriptor);
            targets = override == null ? targets : Set.of(override);
        }
        add(Opcodes.INVOKEVIRTUAL);
        for (Code target : targets) {
            add(indexIn(reached, target));
        }
        if (targets.isEmpty()) {
            // Compilers disagree on the owner of an inherited method.
            add(exact ? className(ownerName) : "");
            add(name);
            for (org.objectweb.asm.Type parameter : org.objectweb.asm.Type.getArgumentTypes(descriptor)) {
                boolean primitive = parameter.getSort() < org.objectweb.asm.Type.ARRAY;
                add(primitive ? parameter.getDescriptor() : className(parameter.getInternalName()));
            }
        }
    }

    /** Cases count in no order, and on an enum by name, since javac numbers those across the whole source file. */
    private void cases(
            AbstractInsnNode instruction, Map<Integer, String> names, Map<AbstractInsnNode, Integer> positions) {
        Map<String, Integer> cases = new TreeMap<>();
        boolean table = instruction instanceof TableSwitchInsnNode;
        List<LabelNode> labels =
                table ? ((TableSwitchInsnNode) instruction).labels : ((LookupSwitchInsnNode) instruction).labels;
        LabelNode otherwise =
                table ? ((TableSwitchInsnNode) instruction).dflt : ((LookupSwitchInsnNode) instruction).dflt;
        for (int i = 0; i < labels.size(); i++) {
            int key = table
                    ? ((TableSwitchInsnNode) instruction).min + i
                    : ((LookupSwitchInsnNode) instruction).keys.get(i);
            if (labels.get(i) != otherwise) {
                cases.put(names.getOrDefault(key, Integer.toString(key)), position(labels.get(i), positions));
            }
        }
        add(cases.toString());
        add(position(otherwise, positions));
    }

    /** Reads {@code $SwitchMap[CONSTANT.ordinal()] = key} from the class that javac generates for switches on enums. */
    private Map<Integer, String> switchNames(List<AbstractInsnNode> body, int at) {
        Map<Integer, String> names = new HashMap<>();
        for (int i = at - 1; i >= 0 && body.get(at - 1).getOpcode() == Opcodes.IALOAD && names.isEmpty(); i--) {
            if (body.get(i) instanceof FieldInsnNode map && map.name.startsWith("$SwitchMap$")) {
                Class<?> holder = files.load(map.owner);
                Code initializer = holder == null ? null : files.declared(holder, "<clinit>", "()V");
                List<AbstractInsnNode> steps = initializer == null ? List.of() : initializer.instructions();
                for (int j = 0; j + 3 < steps.size(); j++) {
                    if (steps.get(j) instanceof FieldInsnNode same
                            && same.name.equals(map.name)
                            && same.getOpcode() == Opcodes.GETSTATIC
                            && steps.get(j + 1) instanceof FieldInsnNode constant) {
                        AbstractInsnNode key = steps.get(j + 3);
                        names.put(
                                key instanceof IntInsnNode number ? number.operand : key.getOpcode() - Opcodes.ICONST_0,
                                constant.name);
                    }
                }
            }
        }
        return names;
    }

    private static int position(LabelNode label, Map<AbstractInsnNode, Integer> positions) {
        AbstractInsnNode next = label;
        while (next != null && !positions.containsKey(next)) {
            next = next.getNext();
        }
        return positions.getOrDefault(next, -1);
    }

    private static <T> int indexIn(List<T> known, T item) {
        if (!known.contains(item)) {
            known.add(item);
        }
        return known.indexOf(item);
    }

    private static String className(String internalName) {
        return internalName.startsWith("java/") ? internalName : "";
    }

    private void add(String text) {
        add(text.length());
        for (int i = 0; i < text.length(); i++) {
            add(text.charAt(i));
        }
    }

    private void add(int value) {
        for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
            hash = (hash ^ (value >>> shift & 0xff)) * 0x100000001b3L;
        }
    }
}
