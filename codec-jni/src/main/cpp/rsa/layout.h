// A batch, as the kernel finds it in one array of 32-bit words. KernelKey.java and Batch.java write
// the same layout.
//
//   batch   job 0, job 1, ..., then the keys, anywhere
//   job     offset of its key | verified (0 going in) | value (the result coming out) | random
//   key     the numbers of KeyPart, in order
//
// Every number takes Size::kNumberWords limbs of 29 bits, the lowest first. A pair has the number
// for p in its lower half and that for q in its upper half. R is 2^29 to the power of a number's
// limbs, and H is the same for half a number. For AVX-512 a limb has 52 bits instead, and takes two
// words of 26.
#pragma once

namespace plait::rsa {

#ifdef PLAIT_IFMA
constexpr unsigned kLimbBits = 52;
constexpr unsigned kLimbWords = 2;
constexpr unsigned kWarpLanes = 8;
constexpr unsigned long long kLimbMask = (1ULL << kLimbBits) - 1;
#else
constexpr unsigned kLimbBits = 29;
constexpr unsigned kLimbWords = 1;
constexpr unsigned kWarpLanes = 32;
constexpr unsigned kLimbMask = (1U << kLimbBits) - 1;
#endif
constexpr unsigned kBlockLanes = 128;

enum JobField : unsigned { kJobKey, kJobVerified, kJobValue };

enum KeyPart : unsigned {
  kModulus,
  kModulusSquare,  // R^2 mod n
  kWeightP,        // R^2 mod n, times the number that is 1 mod p and 0 mod q
  kWeightQ,        // R^2 mod n, times the number that is 0 mod p and 1 mod q
  kPrimes,         // a pair
  kPrimeSquares,   // a pair: H^2 mod the prime
  kExponents,      // a pair, in whole 32-bit words: the private exponent mod (prime - 1), less 1
  kKeyParts
};

// A prime is spread over `half_lanes` lanes with `limbs` limbs each, and a job has twice the lanes.
template <unsigned bits, unsigned half_lanes, unsigned limbs>
struct Size {
  static constexpr unsigned kBits = bits;
  static constexpr unsigned kHalfLanes = half_lanes;
  static constexpr unsigned kLanes = 2 * half_lanes;
  static constexpr unsigned kLimbs = limbs;
  static constexpr unsigned kNumberWords = kLanes * limbs * kLimbWords;
  static constexpr unsigned kJobWords = kJobValue + 2 * kNumberWords;
  static constexpr unsigned kKeyWords = kKeyParts * kNumberWords;
  static constexpr unsigned kWarpJobs = kWarpLanes / kLanes;

  static_assert(half_lanes * limbs * kLimbBits >= bits / 2 + 8, "Products must need no reduction.");
  static_assert(2 * limbs * kLimbWords < 1U << (63 - 2 * kLimbBits / kLimbWords),
                "A lane's sums must fit 64 bits.");
};

#ifdef PLAIT_IFMA
using Size2048 = Size<2048, 1, 20>;
using Size3072 = Size<3072, 1, 30>;
using Size4096 = Size<4096, 1, 40>;
#else
using Size2048 = Size<2048, 4, 9>;
using Size3072 = Size<3072, 8, 7>;
using Size4096 = Size<4096, 8, 9>;
#endif

}  // namespace plait::rsa
