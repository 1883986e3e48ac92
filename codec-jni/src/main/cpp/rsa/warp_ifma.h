// What the kernel needs of a warp, on a processor with AVX-512 IFMA. A warp is the eight lanes of
// one register, so it takes four jobs with a lane for each prime. As in warp_emulated.h, a Word
// converts neither to bool nor to an index. With PLAIT_IFMA_EMULATED, loops stand in for the four
// instructions, so that any processor can check all the rest.
#pragma once

#ifndef PLAIT_IFMA_EMULATED
#include <immintrin.h>
#endif

#include <cstdint>
#include <utility>

#include "rsa/layout.h"

#define PLAIT_WARP inline __attribute__((always_inline))
#define PLAIT_WARP_LARGE __attribute__((noinline))
#define PLAIT_UNROLLED _Pragma("GCC unroll 4")
#define PLAIT_ROLLED _Pragma("GCC unroll 1")

namespace plait::rsa {

struct Word {
  using Lanes = uint64_t __attribute__((vector_size(64)));
  Lanes at;

  Word() = default;
  PLAIT_WARP Word(uint64_t everywhere) : at(Lanes{} + everywhere) {}
  PLAIT_WARP explicit Word(Lanes lanes) : at(lanes) {}
#ifndef PLAIT_IFMA_EMULATED
  PLAIT_WARP explicit Word(__m512i lanes) : at(reinterpret_cast<Lanes>(lanes)) {}
  PLAIT_WARP __m512i bits() const { return reinterpret_cast<__m512i>(at); }
#endif
};

using Wide = Word;

#ifndef PLAIT_IFMA_EMULATED
// These two add the lower and the upper 52 bits of a product.
PLAIT_WARP Wide plus_lower(const Wide& sum, const Word& a, const Word& b) {
  return Word(_mm512_madd52lo_epu64(sum.bits(), a.bits(), b.bits()));
}

PLAIT_WARP Wide plus_upper(const Wide& sum, const Word& a, const Word& b) {
  return Word(_mm512_madd52hi_epu64(sum.bits(), a.bits(), b.bits()));
}

PLAIT_WARP Word permute(const Word& value, const Word& lanes) {
  return Word(_mm512_maskz_permutexvar_epi64(0xff, lanes.bits(), value.bits()));
}

PLAIT_WARP Word smaller(const Word& a, const Word& b) {
  return Word(_mm512_maskz_min_epu64(0xff, a.bits(), b.bits()));
}

PLAIT_WARP Word opaque(Word value) {
  asm("" : "+v"(value.at));
  return value;
}
#else
template <unsigned kShift>
PLAIT_WARP_LARGE Wide plus_part(const Wide& sum, const Word& a, const Word& b) {
  Wide result = 0U;
#pragma GCC unroll 8
  for (unsigned i = 0; i < 8; ++i) {
    const __uint128_t product = __uint128_t{a.at[i] & kLimbMask} * (b.at[i] & kLimbMask);
    result.at[i] = sum.at[i] + (static_cast<uint64_t>(product >> kShift) & kLimbMask);
  }
  return result;
}

PLAIT_WARP Wide plus_lower(const Wide& sum, const Word& a, const Word& b) {
  return plus_part<0>(sum, a, b);
}

PLAIT_WARP Wide plus_upper(const Wide& sum, const Word& a, const Word& b) {
  return plus_part<kLimbBits>(sum, a, b);
}

PLAIT_WARP_LARGE inline Word permute(const Word& value, const Word& lanes) {
  Word result = 0U;
  for (unsigned i = 0; i < 8; ++i) result.at[i] = value.at[lanes.at[i] % 8];
  return result;
}

PLAIT_WARP_LARGE inline Word smaller(const Word& a, const Word& b) {
  Word result = 0U;
  for (unsigned i = 0; i < 8; ++i) result.at[i] = a.at[i] < b.at[i] ? a.at[i] : b.at[i];
  return result;
}

PLAIT_WARP Word opaque(const Word& value) { return value; }
#endif

PLAIT_WARP Word operator+(const Word& a, const Word& b) { return Word(a.at + b.at); }
PLAIT_WARP Word operator-(const Word& a, const Word& b) { return Word(a.at - b.at); }
PLAIT_WARP Word operator&(const Word& a, const Word& b) { return Word(a.at & b.at); }
PLAIT_WARP Word operator|(const Word& a, const Word& b) { return Word(a.at | b.at); }
PLAIT_WARP Word operator^(const Word& a, const Word& b) { return Word(a.at ^ b.at); }
PLAIT_WARP Word operator/(const Word& a, unsigned b) { return Word(a.at / b); }
PLAIT_WARP Word operator>>(const Word& a, unsigned bits) { return Word(a.at >> bits); }

// Modulo 2^52.
PLAIT_WARP Word operator*(const Word& a, const Word& b) { return plus_lower(0U, a, b); }

PLAIT_WARP Word lane_index() { return Word(Word::Lanes{0, 1, 2, 3, 4, 5, 6, 7}); }

template <unsigned kWidth>
PLAIT_WARP Word shuffle(const Word& value, const Word& source) {
  if constexpr (kWidth == 1) return value;
  return permute(value, (lane_index() & (8 - kWidth)) | (source & (kWidth - 1)));
}

PLAIT_WARP_LARGE inline Word load(const unsigned* words, const Word& index) {
  Word result = 0U;
  for (unsigned i = 0; i < 8; ++i) result.at[i] = words[index.at[i]];
  return result;
}

PLAIT_WARP_LARGE inline void store(unsigned* words, const Word& index, const Word& value) {
  for (unsigned i = 0; i < 8; ++i) words[index.at[i]] = static_cast<unsigned>(value.at[i]);
}

PLAIT_WARP Wide widen(const Word& value) { return value; }

PLAIT_WARP Word narrow(const Wide& value) { return value; }

// The sums of a * b / R, a digit of b at a time. The upper half of a product belongs a limb higher,
// where the division by 2^52 brings it back. Folds keep the sums in registers, and loops did not.
template <unsigned kWidth, unsigned... kAll, unsigned... kButLast>
PLAIT_WARP void multiply_limbs(Wide* result, const Word* a, const Word* b, const Word* modulus,
                               const Word& negated_inverse,
                               std::integer_sequence<unsigned, kAll...>,
                               std::integer_sequence<unsigned, kButLast...>) {
  constexpr unsigned kLimbs = sizeof...(kAll);
  Wide sum[kLimbs] = {(void(kAll), 0U)...};
  PLAIT_ROLLED
  for (unsigned i = 0; i < kWidth * kLimbs; ++i) {
    // Hidden, or the compiler would copy both numbers to the stack first.
    asm("" : "+r"(a), "+r"(modulus));
    const Word digit = shuffle<kWidth>(b[i % kLimbs], i / kLimbs);
    ((sum[kAll] = plus_lower(sum[kAll], a[kAll], digit)), ...);
    const Word quotient = shuffle<kWidth>(sum[0] * negated_inverse, 0U);
    const Wide lowest = plus_lower(sum[0], modulus[0], quotient);
    ((sum[kButLast] = plus_lower(sum[kButLast + 1], modulus[kButLast + 1], quotient)), ...);
    sum[0] = sum[0] + (lowest >> kLimbBits);
    sum[kLimbs - 1] = shuffle<kWidth>(lowest & kLimbMask, lane_index() + 1U);
    ((sum[kAll] = plus_upper(plus_upper(sum[kAll], a[kAll], digit), modulus[kAll], quotient)), ...);
  }
  ((result[kAll] = sum[kAll]), ...);
}

}  // namespace plait::rsa
