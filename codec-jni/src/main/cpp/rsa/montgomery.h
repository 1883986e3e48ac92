// Montgomery arithmetic on numbers that are spread over a group of lanes.
//
// Limbs have 29 bits and sums have 64, so the inner loop is nothing but multiply-adds: no carry
// flag, and no carry between lanes until the end. R exceeds the modulus by many bits, so a product
// of numbers below a few times the modulus is below twice the modulus, and is never reduced
// further. That leaves no step that depends on the data. Full 32-bit limbs would save a fifth of
// the multiplications, but need carry chains in assembly, which the host could not check.
// AVX-512 IFMA multiplies limbs of 52 bits, and brings an inner loop of its own.
#pragma once

#ifdef __CUDACC__
#include "rsa/warp_cuda.h"
#elif defined(PLAIT_IFMA)
#include "rsa/warp_ifma.h"
#else
#include "rsa/warp_emulated.h"
#endif
#include "rsa/layout.h"

namespace plait::rsa {

// One lane's share of a number. Its lowest limb may exceed 29 bits by a small carry.
template <unsigned kLimbs>
struct Number {
  Word limb[kLimbs];
};

// All ones where a value below 2^31 is zero, and zero elsewhere.
PLAIT_WARP Word mask_if_zero(const Word& value) { return opaque(0U - (((value - 1U) >> 31) & 1U)); }

template <unsigned kWidth, unsigned kLimbs>
class Montgomery {
 public:
  using Value = Number<kLimbs>;

  PLAIT_WARP explicit Montgomery(const Value& modulus) : modulus_(modulus) {
    // An odd number is its own inverse to 3 bits, and each Newton step doubles that.
    const Word lowest = shuffle<kWidth>(modulus.limb[0], 0U);
    Word inverse = lowest;
    for (unsigned bits = 3; bits < kLimbBits; bits *= 2)
      inverse = inverse * (2U - lowest * inverse);
    negated_inverse_ = 0U - inverse;
  }

  PLAIT_WARP static Value one() {
    Value result{};
    result.limb[0] = mask_if_zero(lane_index() & (kWidth - 1)) & 1U;
    return result;
  }

  // a * b / R.
  PLAIT_WARP_LARGE Value multiply(const Value& a, const Value& b) const {
#ifdef PLAIT_IFMA
    Wide sum[kLimbs];
    multiply_limbs<kWidth>(sum, a.limb, b.limb, modulus_.limb, negated_inverse_,
                           std::make_integer_sequence<unsigned, kLimbs>(),
                           std::make_integer_sequence<unsigned, kLimbs - 1>());
#else
    Wide sum[kLimbs] = {};
    const Word above = lane_index() + 1U;
    PLAIT_ROLLED
    for (unsigned owner = 0; owner < kWidth; ++owner) {
      PLAIT_UNROLLED
      for (unsigned i = 0; i < kLimbs; ++i) {
        // The sums form a ring that starts at i, so dividing by 2^29 moves no register.
        const Word digit = shuffle<kWidth>(b.limb[i], owner);
        add_row(sum, i, a, digit);
        const Word quotient = shuffle<kWidth>((narrow(sum[i]) * negated_inverse_) & kLimbMask, 0U);
        add_row(sum, i, modulus_, quotient);
        Wide& next = sum[(i + 1) % kLimbs];
        next = next + (sum[i] >> kLimbBits);
        // The top lane reads the bottom one, whose limb the quotient has just made zero.
        sum[i] = widen(shuffle<kWidth>(narrow(sum[i]) & kLimbMask, above));
      }
    }
#endif
    return carry(sum);
  }

  PLAIT_WARP static Value add(const Value& a, const Value& b) {
    Wide sum[kLimbs];
    PLAIT_UNROLLED
    for (unsigned i = 0; i < kLimbs; ++i) sum[i] = widen(a.limb[i] + b.limb[i]);
    return carry(sum);
  }

  // Leaves Montgomery form. The result is at most the modulus, and every limb has 29 bits.
  PLAIT_WARP Value exact(const Value& a) const {
    Value result = multiply(a, one());
    PLAIT_ROLLED
    for (unsigned pass = 1; pass < kWidth; ++pass) result = add(result, Value{});
    return result;
  }

  // The exponent is above zero, and its bits are no secret.
  PLAIT_WARP Value public_power(const Value& base, unsigned exponent) const {
    unsigned bit = 1;
    while (bit <= exponent / 2) bit *= 2;
    Value result = base;
    for (bit /= 2; bit != 0; bit /= 2) {
      result = multiply(result, result);
      if ((exponent & bit) != 0) result = multiply(result, base);
    }
    return result;
  }

  // Fixed windows: the same multiplications and the same memory accesses for every exponent. The
  // exponent has `bits` bits, from words[at] on. `unit` is R modulo the modulus.
  PLAIT_WARP Value secret_power(const Value& base, const Value& unit, const unsigned* words,
                                const Word& at, unsigned bits) const {
    Value powers[kPowers];
    powers[0] = unit;
    PLAIT_ROLLED
    for (unsigned i = 1; i < kPowers; ++i) powers[i] = multiply(powers[i - 1], base);
    Value result = unit;
    PLAIT_ROLLED
    for (unsigned bit = bits; bit != 0;) {
      bit -= kWindowBits;
      PLAIT_ROLLED
      for (unsigned i = 0; i < kWindowBits; ++i) result = multiply(result, result);
      const Word window = (load(words, at + bit / 32) >> (bit % 32)) & (kPowers - 1);
      result = multiply(result, select(powers, window));
    }
    return result;
  }

 private:
  static constexpr unsigned kWindowBits = 4;
  static constexpr unsigned kPowers = 1U << kWindowBits;

  PLAIT_WARP static void add_row(Wide* sum, unsigned start, const Value& row, const Word& digit) {
    PLAIT_UNROLLED
    for (unsigned i = 0; i < kLimbs; ++i)
      add_product(sum[(start + i) % kLimbs], row.limb[i], digit);
  }

  // Carries within each lane, then one lane up. The number is below R, so the top lane hands the
  // bottom one nothing.
  PLAIT_WARP static Value carry(const Wide* sum) {
    Value result;
    Wide rest = 0U;
    PLAIT_UNROLLED
    for (unsigned i = 0; i < kLimbs; ++i) {
      rest = rest + sum[i];
      result.limb[i] = narrow(rest) & kLimbMask;
      rest = rest >> kLimbBits;
    }
    rest = widen(shuffle<kWidth>(narrow(rest), lane_index() + (kWidth - 1)));
#ifdef PLAIT_IFMA
    // The multiplier ignores what exceeds a limb. A number has two lanes at most, so this ends it.
    if constexpr (kWidth > 1) {
      for (Word& limb : result.limb) {
        rest = rest + limb;
        limb = rest & kLimbMask;
        rest = rest >> kLimbBits;
      }
    }
#else
    result.limb[0] = result.limb[0] + narrow(rest);
#endif
    return result;
  }

  PLAIT_WARP static Value select(const Value* powers, const Word& wanted) {
    Value result{};
    PLAIT_ROLLED
    for (unsigned power = 0; power < kPowers; ++power) {
      const Word mask = mask_if_zero(wanted ^ power);
      PLAIT_UNROLLED
      for (unsigned i = 0; i < kLimbs; ++i) {
        result.limb[i] = result.limb[i] | (powers[power].limb[i] & mask);
      }
    }
    return result;
  }

  Value modulus_;
  Word negated_inverse_;
};

}  // namespace plait::rsa
