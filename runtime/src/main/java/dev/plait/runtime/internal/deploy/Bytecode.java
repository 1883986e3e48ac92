package dev.plait.runtime.internal.deploy;

import dev.plait.runtime.internal.object.Runaways;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** What deployment does with class files. */
final class Bytecode {
    private static final int MAGIC = 0xcafebabe;
    private static final int VERSION_OFFSET = 6;
    private static final int VERSION_OF_JAVA_0 = 44;

    private Bytecode() {}

    /** The release of Java that a class file needs, or -1 if it is none. */
    static int releaseOf(byte[] file) {
        ByteBuffer bytes = ByteBuffer.wrap(file);
        return file.length < VERSION_OFFSET + 2 || bytes.getInt(0) != MAGIC
                ? -1
                : bytes.getChar(VERSION_OFFSET) - VERSION_OF_JAVA_0;
    }

    /** ASM refuses any version newer than it knows, although nothing that is read here has changed. */
    static ClassReader reader(byte[] file) {
        return new ClassReader(withRelease(file.clone(), Math.min(17, releaseOf(file))));
    }

    private static byte[] withRelease(byte[] file, int release) {
        return ByteBuffer.wrap(file)
                .putChar(VERSION_OFFSET, (char) (release + VERSION_OF_JAVA_0))
                .array();
    }

    /** Puts a call of {@link Runaways#check} before every backward jump. It leaves the stack alone, and so the frames. */
    static byte[] stoppable(byte[] file) {
        try {
            ClassReader reader = reader(file);
            ClassWriter writer = new ClassWriter(reader, 0);
            reader.accept(new Loops(writer), 0);
            return withRelease(writer.toByteArray(), releaseOf(file));
        } catch (RuntimeException e) {
            // A method has no room left, or the JVM is about to say what is wrong with the file.
            return file;
        }
    }

    private static final class Loops extends ClassVisitor {
        Loops(ClassVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
            return new MethodVisitor(api, super.visitMethod(access, name, descriptor, signature, thrown)) {
                private final Set<Label> passed = new HashSet<>();

                @Override
                public void visitLabel(Label label) {
                    passed.add(label);
                    super.visitLabel(label);
                }

                @Override
                public void visitJumpInsn(int opcode, Label target) {
                    if (passed.contains(target)) {
                        super.visitMethodInsn(
                                Opcodes.INVOKESTATIC, Type.getInternalName(Runaways.class), "check", "()V", false);
                    }
                    super.visitJumpInsn(opcode, target);
                }
            };
        }
    }
}
