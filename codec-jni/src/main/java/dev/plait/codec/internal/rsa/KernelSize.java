package dev.plait.codec.internal.rsa;

import java.util.Arrays;
import java.util.List;

/** The kernel's sizes, as in rsa/layout.h: three for a GPU's warp, and three for the vector unit. */
enum KernelSize {
    RSA_2048(2048, 8, 9, false),
    RSA_3072(3072, 16, 7, false),
    RSA_4096(4096, 16, 9, false),
    VECTOR_2048(2048, 2, 40, true),
    VECTOR_3072(3072, 2, 60, true),
    VECTOR_4096(4096, 2, 80, true);

    static final int BLOCK_LANES = 128;
    static final int JOB_HEADER_WORDS = 2;
    static final int KEY_PARTS = 7;

    final int bits;
    final int jobLanes;
    final int numberWords;

    /** How many of a number's bits each word holds. */
    final int wordBits;

    private final boolean vector;

    KernelSize(int bits, int jobLanes, int laneWords, boolean vector) {
        this.bits = bits;
        this.jobLanes = jobLanes;
        this.numberWords = jobLanes * laneWords;
        this.wordBits = vector ? 26 : 29;
        this.vector = vector;
    }

    /** The smallest first. */
    static List<KernelSize> of(boolean vector) {
        return Arrays.stream(values()).filter(size -> size.vector == vector).toList();
    }

    int jobWords() {
        return JOB_HEADER_WORDS + 2 * numberWords;
    }

    int keyWords() {
        return KEY_PARTS * numberWords;
    }

    int blocksFor(int jobs) {
        return (jobs * jobLanes + BLOCK_LANES - 1) / BLOCK_LANES;
    }
}
