package dev.plait.runtime.internal.check;

import dev.plait.runtime.internal.check.Effect.Sort;
import dev.plait.runtime.internal.check.Thing.Role;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import lombok.EqualsAndHashCode;
import lombok.RequiredArgsConstructor;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicInterpreter;
import org.objectweb.asm.tree.analysis.BasicValue;
import org.objectweb.asm.tree.analysis.Frame;
import org.objectweb.asm.tree.analysis.Interpreter;
import org.objectweb.asm.tree.analysis.Value;

/** Interprets one method's instructions over sets of references. */
final class Flow extends Interpreter<Flow.Slot> {
    /** A variable or stack slot. */
    @RequiredArgsConstructor
    @EqualsAndHashCode
    static final class Slot implements Value {
        private final int size;
        private final Set<Ref> refs;

        @Override
        public int getSize() {
            return size;
        }
    }

    /** Supplies the size of each result; it never looks at the operands. */
    private static final BasicInterpreter SIZES = new BasicInterpreter();

    private static final Set<String> COMPILERS_EXCEPTIONS =
            Set.of("java/lang/MatchException", "java/lang/IncompatibleClassChangeError");

    private final Walk walk;
    private final Heap heap;
    private final Code code;
    private final Object caller;
    private final Iterator<Set<Ref>> arguments;
    private Set<Ref> returned = Set.of();

    private Flow(Walk walk, Code code, Object caller, List<Set<Ref>> arguments) {
        super(Opcodes.ASM9);
        this.walk = walk;
        this.heap = walk.heap;
        this.code = code;
        this.caller = caller;
        this.arguments = arguments.iterator();
    }

    /** Notes the method's effects in the walk, and gives what it may return. */
    static Set<Ref> run(Walk walk, Code code, Object caller, List<Set<Ref>> arguments) throws AnalyzerException {
        Flow flow = new Flow(walk, code, caller, arguments);
        new Analyzer<>(flow).analyze(code.file.name, code.node);
        return flow.returned;
    }

    private Site site(AbstractInsnNode at) {
        return new Site(walk, code, at, caller);
    }

    private static @Nullable Slot slot(@Nullable BasicValue size, Set<Ref> refs) {
        return size == null ? null : new Slot(size.getSize(), refs);
    }

    @Override
    public @Nullable Slot newValue(@Nullable Type type) {
        return slot(SIZES.newValue(type), Set.of());
    }

    @Override
    public Slot newParameterValue(boolean isInstanceMethod, int local, Type type) {
        return new Slot(type.getSize(), arguments.hasNext() ? arguments.next() : Set.of());
    }

    @Override
    public Slot newExceptionValue(TryCatchBlockNode block, Frame<Slot> frame, Type type) {
        return new Slot(1, notHandThrown());
    }

    private Set<Ref> notHandThrown() {
        return Set.of(Ref.local(heap.thing(Role.NOT_HAND_THROWN, Role.NOT_HAND_THROWN)));
    }

    @Override
    public @Nullable Slot newOperation(AbstractInsnNode at) throws AnalyzerException {
        Set<Ref> refs = Set.of();
        if (at instanceof TypeInsnNode made) {
            refs = isGeneratedException(made) ? notHandThrown() : site(at).allocate(walk.files.load(made.desc));
        } else if (at instanceof FieldInsnNode access) {
            refs = FieldAccess.readStatic(site(at), access);
        }
        return slot(SIZES.newOperation(at), refs);
    }

    private boolean isGeneratedException(TypeInsnNode made) {
        if (made.desc.equals("java/lang/AssertionError")) {
            for (AbstractInsnNode before = made; before != null; before = before.getPrevious()) {
                if (before instanceof FieldInsnNode flag && flag.name.equals("$assertionsDisabled")) {
                    return true;
                }
            }
        }
        return COMPILERS_EXCEPTIONS.contains(made.desc)
                || Code.isLombokMessage(made.getNext().getNext());
    }

    @Override
    public Slot copyOperation(AbstractInsnNode at, Slot value) {
        return value;
    }

    @Override
    public @Nullable Slot unaryOperation(AbstractInsnNode at, Slot value) throws AnalyzerException {
        Set<Ref> refs = Heap.tainted(value.refs);
        switch (at.getOpcode()) {
            case Opcodes.GETFIELD -> refs = FieldAccess.read(site(at), (FieldInsnNode) at, value.refs);
            case Opcodes.PUTSTATIC -> FieldAccess.writeStatic(site(at), (FieldInsnNode) at, value.refs);
            case Opcodes.NEWARRAY, Opcodes.ANEWARRAY -> refs = site(at).allocate(null);
            case Opcodes.CHECKCAST -> refs = cast(value.refs, walk.files.load(((TypeInsnNode) at).desc));
            case Opcodes.ATHROW -> thrown(at, value.refs);
            default -> {}
        }
        return slot(SIZES.unaryOperation(at, BasicValue.REFERENCE_VALUE), refs);
    }

    private static Set<Ref> cast(Set<Ref> refs, @Nullable Class<?> type) {
        Set<Ref> fitting = new LinkedHashSet<>();
        for (Ref ref : refs) {
            if (type == null || ref.thing.type == null || type.isAssignableFrom(ref.thing.type)) {
                fitting.add(ref);
            }
        }
        return type == String.class ? Heap.tainted(refs) : fitting;
    }

    private void thrown(AbstractInsnNode at, Set<Ref> exceptions) {
        boolean handWritten = exceptions.isEmpty();
        for (Ref exception : exceptions) {
            handWritten |= exception.thing.role != Role.NOT_HAND_THROWN && !isCaught(at, exception.thing.type);
        }
        if (handWritten) {
            site(at).note(Sort.THROWS, "");
        }
    }

    private boolean isCaught(AbstractInsnNode at, @Nullable Class<?> exception) {
        int index = code.node.instructions.indexOf(at);
        for (TryCatchBlockNode block : code.node.tryCatchBlocks) {
            // A handler of Throwable is usually javac's own, for try-with-resources, and throws again.
            Class<?> caught = block.type == null ? null : walk.files.load(block.type);
            if (caught != null
                    && caught != Throwable.class
                    && exception != null
                    && caught.isAssignableFrom(exception)
                    && code.node.instructions.indexOf(block.start) < index
                    && index < code.node.instructions.indexOf(block.end)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public @Nullable Slot binaryOperation(AbstractInsnNode at, Slot first, Slot second) throws AnalyzerException {
        Set<Ref> refs = Heap.union(Heap.tainted(first.refs), Heap.tainted(second.refs));
        if (at instanceof FieldInsnNode access) {
            FieldAccess.write(site(at), access, first.refs, second.refs);
        } else if (at.getOpcode() == Opcodes.AALOAD) {
            refs = heap.elements(first.refs);
        }
        return slot(SIZES.binaryOperation(at, BasicValue.REFERENCE_VALUE, BasicValue.REFERENCE_VALUE), refs);
    }

    @Override
    public @Nullable Slot ternaryOperation(AbstractInsnNode at, Slot array, Slot index, Slot value) {
        site(at).mutate(array.refs, true);
        heap.store(array.refs, Thing.ELEMENTS, value.refs);
        return null;
    }

    @Override
    public @Nullable Slot naryOperation(AbstractInsnNode at, List<? extends Slot> values) throws AnalyzerException {
        List<Set<Ref>> operands = new ArrayList<>();
        for (Slot value : values) {
            operands.add(value.refs);
        }
        Set<Ref> refs;
        if (at instanceof MethodInsnNode call) {
            if (call.name.equals("<init>")
                    && call.desc.endsWith("IFZ)V")
                    && at.getPrevious().getOpcode() == Opcodes.ICONST_1) {
                for (Ref map : operands.get(0)) {
                    map.thing.accessOrdered =
                            map.thing.type != null && LinkedHashMap.class.isAssignableFrom(map.thing.type);
                }
            }
            refs = walk.call(site(at), Call.of(at.getOpcode(), call.owner, call.name, call.desc, operands));
        } else if (at instanceof InvokeDynamicInsnNode dynamic) {
            refs = dynamic(dynamic, operands);
        } else {
            refs = site(at).allocate(null);
        }
        return slot(SIZES.naryOperation(at, List.of()), refs);
    }

    private Set<Ref> dynamic(InvokeDynamicInsnNode at, List<Set<Ref>> operands) {
        if (!at.bsm.getOwner().endsWith("/LambdaMetafactory")) {
            Set<Ref> tainted = Set.of();
            for (Set<Ref> operand : operands) {
                tainted = Heap.union(tainted, Heap.tainted(operand));
            }
            return tainted;
        }
        Thing lambda = site(at).thing("lambda");
        lambda.lambda = (Handle) at.bsmArgs[1];
        lambda.label = at.name;
        lambda.captures = operands.size();
        for (int i = 0; i < operands.size(); i++) {
            heap.add(lambda, i, operands.get(i));
        }
        return Set.of(Ref.local(lambda));
    }

    @Override
    public void returnOperation(AbstractInsnNode at, Slot value, Slot expected) {
        returned = Heap.union(returned, value.refs);
    }

    @Override
    public Slot merge(Slot known, Slot other) {
        return new Slot(Math.min(known.size, other.size), Heap.union(known.refs, other.refs));
    }
}
