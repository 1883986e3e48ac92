// RSA's private operation for the jobs of one warp, after SSLShader (Jang et al., NSDI 2011).
//
// A job's lanes work modulo n together, and split into halves for the two exponentiations of the
// Chinese remainder theorem. With a fresh random r, they compute
//
//   a = m * r^(e-1)      b = a * r = m * r^e      s = b^(d-1) * a = m^d
//
// so the secret exponent meets only the blinded b, and nothing has to be inverted. A fault in one
// half would let s reveal a prime, so s leaves the lanes only if s^e is m.
#pragma once

#include "rsa/montgomery.h"

namespace plait::rsa {

PLAIT_WARP Word load_limb(const unsigned* words, const Word& at) {
  Word limb = load(words, at);
  if constexpr (kLimbWords == 2) limb = limb + load(words, at + 1U) * (1U << (kLimbBits / 2));
  return limb;
}

PLAIT_WARP void store_limb(unsigned* words, const Word& at, const Word& limb) {
  constexpr unsigned kWordBits = kLimbBits / kLimbWords;
  PLAIT_UNROLLED
  for (unsigned i = 0; i < kLimbWords; ++i) {
    store(words, at + i, (limb >> (i * kWordBits)) & ((1U << kWordBits) - 1));
  }
}

template <typename S>
class Job {
 public:
  PLAIT_WARP Job(unsigned* words, const Word& index)
      : words_(words),
        job_(index * S::kJobWords),
        key_(load(words, job_ + kJobKey)),
        lane_(lane_index() & (S::kLanes - 1)) {}

  PLAIT_WARP void run(unsigned public_exponent) const {
    const Whole n(key_part(kModulus));
    const Value random =
        n.multiply(read(job_ + (kJobValue + S::kNumberWords)), key_part(kModulusSquare));
    const Value a = n.multiply(read(job_ + kJobValue), n.public_power(random, public_exponent - 1));
    const Value halves = power_by_primes(n.multiply(a, random));

    const Word lower = mask_if_zero(lane_ / S::kHalfLanes);
    const Value joined = Whole::add(n.multiply(masked(halves, lower), key_part(kWeightP)),
                                    n.multiply(masked(half(halves, 1), lower), key_part(kWeightQ)));
    const Value result = n.exact(n.multiply(n.multiply(joined, a), key_part(kModulusSquare)));

    const Value back = n.multiply(result, key_part(kModulusSquare));
    const Word verified =
        equal(n.exact(n.public_power(back, public_exponent)), read(job_ + kJobValue));
    PLAIT_UNROLLED
    for (unsigned i = 0; i < S::kLimbs; ++i) {
      store_limb(words_, limb_of(job_ + kJobValue, i), result.limb[i] & verified);
    }
    store(words_, job_ + kJobVerified, verified & 1U);
  }

 private:
  using Value = Number<S::kLimbs>;
  using Whole = Montgomery<S::kLanes, S::kLimbs>;
  using Half = Montgomery<S::kHalfLanes, S::kLimbs>;

  // The pair of blinded^(d-1) modulo each prime.
  PLAIT_WARP Value power_by_primes(const Value& blinded) const {
    const Half prime(key_part(kPrimes));
    const Value square = key_part(kPrimeSquares);
    const Value base = Half::add(prime.multiply(half(blinded, 0), square),
                                 prime.multiply(half(blinded, 1), prime.multiply(square, square)));
    const Word exponent =
        key_ + kExponents * S::kNumberWords + lane_ / S::kHalfLanes * (S::kNumberWords / 2);
    const Value unit = prime.multiply(square, Half::one());
    return prime.multiply(prime.secret_power(base, unit, words_, exponent, S::kBits / 2),
                          Half::one());
  }

  // Both halves of the lanes get the lower (0) or the upper (1) half of the number.
  PLAIT_WARP Value half(const Value& number, unsigned which) const {
    const Word source = (lane_ & (S::kHalfLanes - 1)) + which * S::kHalfLanes;
    Value result;
    PLAIT_UNROLLED
    for (unsigned i = 0; i < S::kLimbs; ++i)
      result.limb[i] = shuffle<S::kLanes>(number.limb[i], source);
    return result;
  }

  PLAIT_WARP static Value masked(Value number, const Word& mask) {
    PLAIT_UNROLLED
    for (unsigned i = 0; i < S::kLimbs; ++i) number.limb[i] = number.limb[i] & mask;
    return number;
  }

  PLAIT_WARP Word equal(const Value& a, const Value& b) const {
    Word difference = 0U;
    PLAIT_UNROLLED
    for (unsigned i = 0; i < S::kLimbs; ++i) difference = difference | (a.limb[i] ^ b.limb[i]);
    PLAIT_UNROLLED
    for (unsigned step = 1; step < S::kLanes; step *= 2) {
      difference = difference | shuffle<S::kLanes>(difference, lane_ ^ step);
    }
    return mask_if_zero(smaller(difference, 1U));
  }

  PLAIT_WARP Value key_part(KeyPart part) const { return read(key_ + part * S::kNumberWords); }

  PLAIT_WARP Value read(const Word& at) const {
    Value result;
    PLAIT_UNROLLED
    for (unsigned i = 0; i < S::kLimbs; ++i) result.limb[i] = load_limb(words_, limb_of(at, i));
    return result;
  }

  PLAIT_WARP Word limb_of(const Word& number, unsigned i) const {
    return number + (lane_ * S::kLimbs + i) * kLimbWords;
  }

  unsigned* words_;
  Word job_;
  Word key_;
  Word lane_;
};

// Lanes beyond the last job repeat it, since a shuffle needs every lane of the warp.
template <typename S>
PLAIT_WARP void run_warp(unsigned* words, unsigned jobs, unsigned public_exponent, unsigned warp) {
  const unsigned first = warp * S::kWarpJobs;
  if (first >= jobs) return;
  Job<S>(words, smaller(lane_index() / S::kLanes + first, jobs - 1)).run(public_exponent);
}

}  // namespace plait::rsa
