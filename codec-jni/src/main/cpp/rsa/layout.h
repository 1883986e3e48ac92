// A batch, as the kernel finds it in one array of 32-bit words. KernelKey.java and Batch.java write
// the same layout.
//
//   batch   job 0, job 1, ..., then the keys, anywhere
//   job     offset of its key | verified (0 going in) | value (the result coming out) | random
//   key     the numbers of KeyPart, in order
//
// Every number takes Size::kNumberWords limbs of 29 bits, the lowest first. A pair has the number
// for p in its lower half and that for q in its upper half. R is 2^29 to the power of a number's
// limbs, and H is the same for half a number.
#pragma once

namespace plait::rsa {

constexpr unsigned kLimbBits = 29;
constexpr unsigned kLimbMask = (1U << kLimbBits) - 1;
constexpr unsigned kWarpLanes = 32;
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
  static constexpr unsigned kNumberWords = kLanes * limbs;
  static constexpr unsigned kJobWords = kJobValue + 2 * kNumberWords;
  static constexpr unsigned kKeyWords = kKeyParts * kNumberWords;
  static constexpr unsigned kWarpJobs = kWarpLanes / kLanes;

  static_assert(half_lanes * limbs * kLimbBits >= bits / 2 + 8, "Products must need no reduction.");
  static_assert(2 * limbs < 1U << (63 - 2 * kLimbBits), "A lane's sums must fit 64 bits.");
};

using Size2048 = Size<2048, 4, 9>;
using Size3072 = Size<3072, 8, 7>;
using Size4096 = Size<4096, 8, 9>;

}  // namespace plait::rsa
