// lanes_portable.h says what each operation does.
#pragma once

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstdint>

namespace plait::model::avx2 {

constexpr int kLanes = 16;
using Numbers = std::array<int16_t, kLanes>;
using ByteTable = std::array<uint8_t, 16>;

struct Lanes {
  __m256i all;
};

inline Lanes load(const void* from) {
  return {_mm256_loadu_si256(static_cast<const __m256i*>(from))};
}
inline void store(void* to, Lanes a) { _mm256_storeu_si256(static_cast<__m256i*>(to), a.all); }
inline Lanes splat(int value) { return {_mm256_set1_epi16(static_cast<int16_t>(value))}; }
inline Lanes operator+(Lanes a, Lanes b) { return {_mm256_add_epi16(a.all, b.all)}; }
inline Lanes operator-(Lanes a, Lanes b) { return {_mm256_sub_epi16(a.all, b.all)}; }
inline Lanes operator*(Lanes a, Lanes b) { return {_mm256_mullo_epi16(a.all, b.all)}; }
inline Lanes operator&(Lanes a, Lanes b) { return {_mm256_and_si256(a.all, b.all)}; }
inline Lanes operator|(Lanes a, Lanes b) { return {_mm256_or_si256(a.all, b.all)}; }
inline Lanes operator^(Lanes a, Lanes b) { return {_mm256_xor_si256(a.all, b.all)}; }
inline Lanes operator<<(Lanes a, int n) { return {_mm256_slli_epi16(a.all, n)}; }
inline Lanes operator>>(Lanes a, int n) { return {_mm256_srai_epi16(a.all, n)}; }
inline Lanes abs(Lanes a) { return {_mm256_abs_epi16(a.all)}; }
inline Lanes min(Lanes a, Lanes b) { return {_mm256_min_epi16(a.all, b.all)}; }
inline Lanes max(Lanes a, Lanes b) { return {_mm256_max_epi16(a.all, b.all)}; }
inline Lanes greater(Lanes a, Lanes b) { return {_mm256_cmpgt_epi16(a.all, b.all)}; }
inline Lanes shift_unsigned(Lanes a, int n) { return {_mm256_srli_epi16(a.all, n)}; }
inline Lanes min_unsigned(Lanes a, Lanes b) { return {_mm256_min_epu16(a.all, b.all)}; }
inline Lanes add_unsigned(Lanes a, Lanes b) { return {_mm256_adds_epu16(a.all, b.all)}; }
inline Lanes add_saturating(Lanes a, Lanes b) { return {_mm256_adds_epi16(a.all, b.all)}; }
inline Lanes average(Lanes a, Lanes b) { return {_mm256_avg_epu16(a.all, b.all)}; }
inline Lanes with_sign(Lanes a, Lanes sign) { return {_mm256_sign_epi16(a.all, sign.all)}; }
inline Lanes multiply_high(Lanes a, Lanes b) { return {_mm256_mulhi_epu16(a.all, b.all)}; }
inline Lanes scale(Lanes a, Lanes b) { return {_mm256_mulhrs_epi16(a.all, b.all)}; }

inline Lanes settled(Lanes a) {
  asm("" : "+x"(a.all));
  return a;
}

inline Lanes multiply_pairs(Lanes inputs, Lanes weights) {
  return {_mm256_maddubs_epi16(inputs.all, weights.all)};
}

inline Lanes look_up(const ByteTable& table, Lanes index) {
  const __m128i half = _mm_loadu_si128(reinterpret_cast<const __m128i*>(table.data()));
  return {_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(half), (index | splat(0x8000)).all)};
}

inline Lanes from_previous_lane(Lanes a, int16_t first) {
  const __m256i before =
      _mm256_inserti128_si256(splat(first).all, _mm256_castsi256_si128(a.all), 1);
  return {_mm256_alignr_epi8(a.all, before, 14)};
}

inline Lanes from_next_lane(Lanes a) {
  return {_mm256_alignr_epi8(_mm256_permute2x128_si256(a.all, a.all, 0x81), a.all, 2)};
}

inline uint32_t even_bits(Lanes mask) { return _mm256_movemask_epi8(mask.all) & 0x55555555U; }

inline int last_at_most(const int16_t* numbers, int value) {
  const uint32_t above = _mm256_movemask_epi8(greater(load(numbers), splat(value)).all);
  return std::countr_zero(above) / 2 - 1;
}

inline void accumulate(uint32_t* sums, const Lanes* inputs, Lanes factor, int shift) {
  const auto two = [&](int j) {
    const __m256i a = _mm256_madd_epi16(inputs[j].all, factor.all);
    const __m256i b = _mm256_madd_epi16(inputs[j + 1].all, factor.all);
    return _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
  };
  const auto four = [&](int j) {
    const __m256i a = two(j);
    const __m256i b = two(j + 2);
    return _mm256_add_epi32(_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b));
  };
  const __m256i a = four(0);
  const __m256i b = four(4);
  const __m256i dots =
      _mm256_add_epi32(_mm256_blend_epi32(a, b, 0xf0), _mm256_permute2x128_si256(a, b, 0x21));
  store(sums, {_mm256_add_epi32(load(sums).all, _mm256_srai_epi32(dots, shift))});
}

inline Lanes narrow(const uint32_t* sums) {
  const auto half = [&](int j) {
    return _mm256_srai_epi32(_mm256_slli_epi32(load(sums + j).all, 4), 16);
  };
  return {_mm256_permute4x64_epi64(_mm256_packs_epi32(half(0), half(8)), 0xd8)};
}

inline void transpose(std::array<Lanes, kLanes>& rows) {
  std::array<Lanes, kLanes> other;
  const auto interleave = [](const auto& from, auto& to) {
    for (int half = 0; half < kLanes; half += 8) {
      for (int i = 0; i < 4; ++i) {
        to[half + 2 * i].all = _mm256_unpacklo_epi16(from[half + i].all, from[half + i + 4].all);
        to[half + 2 * i + 1].all =
            _mm256_unpackhi_epi16(from[half + i].all, from[half + i + 4].all);
      }
    }
  };
  interleave(rows, other);
  interleave(other, rows);
  interleave(rows, other);
  for (int i = 0; i < 8; ++i) {
    rows[i].all = _mm256_permute2x128_si256(other[i].all, other[i + 8].all, 0x20);
    rows[i + 8].all = _mm256_permute2x128_si256(other[i].all, other[i + 8].all, 0x31);
  }
}

}  // namespace plait::model::avx2
