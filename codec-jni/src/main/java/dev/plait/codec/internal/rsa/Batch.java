package dev.plait.codec.internal.rsa;

import static java.util.Objects.requireNonNull;

import dev.plait.codec.RsaException;
import java.nio.IntBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Jobs of one shape, and their trip through a stream. The keys travel with them, so the device keeps no state. */
final class Batch {
    private static final SecureRandom SEEDS = new SecureRandom();

    record Job(KernelKey key, byte[] block, CompletableFuture<byte[]> result) {}

    private final KernelKey.Shape shape;
    private final List<Job> jobs = new ArrayList<>();
    private final IdentityHashMap<KernelKey, Integer> keyIndex = new IdentityHashMap<>();

    Batch(KernelKey.Shape shape) {
        this.shape = shape;
    }

    /** Room for this many jobs of any size, and a key for every eight of them. */
    static int wordsFor(int jobs) {
        return jobs * KernelSize.VECTOR_4096.jobWords() + (jobs + 7) / 8 * KernelSize.VECTOR_4096.keyWords();
    }

    int size() {
        return jobs.size();
    }

    /** Adds the job, unless the batch would outgrow the buffer. */
    boolean offer(Job job, int capacityWords) {
        int keys = keyIndex.size() + (keyIndex.containsKey(job.key) ? 0 : 1);
        if ((jobs.size() + 1) * shape.size().jobWords() + keys * shape.size().keyWords() > capacityWords) {
            return false;
        }
        keyIndex.putIfAbsent(job.key, keyIndex.size());
        jobs.add(job);
        return true;
    }

    void run(Device.Stream stream) throws GeneralSecurityException {
        KernelSize size = shape.size();
        IntBuffer words = stream.words();
        int keysAt = jobs.size() * size.jobWords();
        Cipher randomness = keystream();
        byte[] zeros = new byte[size.bits / 8];
        for (Job job : jobs) {
            words.put(keysAt + requireNonNull(keyIndex.get(job.key)) * size.keyWords())
                    .put(0);
            Limbs.put(words, job.block, size.numberWords, size.wordBits);
            Limbs.put(words, randomness.update(zeros), size.numberWords, size.wordBits);
        }
        keyIndex.forEach((key, index) -> words.put(keysAt + index * size.keyWords(), key.words));
        try {
            stream.run(shape, jobs.size(), keysAt + keyIndex.size() * size.keyWords());
        } finally {
            words.put(keysAt, new int[keyIndex.size() * size.keyWords()]);
        }
        for (int i = 0; i < jobs.size(); i++) {
            Job job = jobs.get(i);
            int at = i * size.jobWords();
            if (words.get(at + 1) == 1) {
                job.result.complete(
                        Limbs.get(words, at + KernelSize.JOB_HEADER_WORDS, job.key.modulusBytes(), size.wordBits));
            } else {
                job.result.completeExceptionally(
                        new RsaException(
                                "An RSA result failed its check and was withheld. The key is damaged or the device is faulty."));
            }
        }
    }

    void fail(RsaException cause) {
        jobs.forEach(job -> job.result.completeExceptionally(cause));
    }

    /** SecureRandom alone is slower than a GPU uses blinding factors up. */
    private static Cipher keystream() throws GeneralSecurityException {
        byte[] seed = new byte[32];
        SEEDS.nextBytes(seed);
        Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(seed, "AES"), new IvParameterSpec(new byte[16]));
        return cipher;
    }
}
