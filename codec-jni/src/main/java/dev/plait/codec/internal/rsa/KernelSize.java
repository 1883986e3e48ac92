package dev.plait.codec.internal.rsa;

/** The kernel's three sizes, as in rsa/layout.h. */
enum KernelSize {
    RSA_2048(2048, 8, 9),
    RSA_3072(3072, 16, 7),
    RSA_4096(4096, 16, 9);

    static final int LIMB_BITS = 29;
    static final int BLOCK_LANES = 128;
    static final int JOB_HEADER_WORDS = 2;
    static final int KEY_PARTS = 7;

    final int bits;
    final int jobLanes;
    final int numberWords;

    KernelSize(int bits, int jobLanes, int limbs) {
        this.bits = bits;
        this.jobLanes = jobLanes;
        this.numberWords = jobLanes * limbs;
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
