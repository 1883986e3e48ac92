// The definition of each operation on lanes. Arithmetic wraps unless its name says otherwise.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace plait::model::portable {

constexpr int kLanes = 16;
using Numbers = std::array<int16_t, kLanes>;
using ByteTable = std::array<uint8_t, 16>;

struct Lanes {
  Numbers all;
};

template <typename Operation>
Lanes each(Lanes a, Lanes b, Operation operation) {
  Lanes result;
  // Compilers vectorize this loop only if they have not unrolled it first.
#pragma GCC unroll 1
  for (int i = 0; i < kLanes; ++i) {
    result.all[i] = static_cast<int16_t>(operation(a.all[i], b.all[i]));
  }
  return result;
}

inline Lanes load(const void* from) {
  Lanes result;
  std::memcpy(&result, from, sizeof result);
  return result;
}

inline void store(void* to, Lanes a) { std::memcpy(to, &a, sizeof a); }

inline Lanes splat(int value) {
  return each({}, {}, [=](int, int) { return value; });
}

// clang-format off
inline Lanes operator+(Lanes a, Lanes b) { return each(a, b, [](int x, int y) { return x + y; }); }
inline Lanes operator-(Lanes a, Lanes b) { return each(a, b, [](int x, int y) { return x - y; }); }
inline Lanes operator*(Lanes a, Lanes b) { return each(a, b, [](int x, int y) { return x * y; }); }
inline Lanes operator&(Lanes a, Lanes b) { return each(a, b, [](int x, int y) { return x & y; }); }
inline Lanes operator|(Lanes a, Lanes b) { return each(a, b, [](int x, int y) { return x | y; }); }
inline Lanes operator^(Lanes a, Lanes b) { return each(a, b, [](int x, int y) { return x ^ y; }); }
inline Lanes operator<<(Lanes a, int n) { return each(a, a, [=](int x, int) { return x << n; }); }
inline Lanes operator>>(Lanes a, int n) { return each(a, a, [=](int x, int) { return x >> n; }); }
inline Lanes abs(Lanes a) { return each(a, a, [](int x, int) { return std::abs(x); }); }
inline Lanes min(Lanes a, Lanes b) { return each(a, b, [](int x, int y) { return x < y ? x : y; }); }
inline Lanes max(Lanes a, Lanes b) { return each(a, b, [](int x, int y) { return x > y ? x : y; }); }
inline Lanes greater(Lanes a, Lanes b) { return each(a, b, [](int x, int y) { return x > y ? -1 : 0; }); }
// clang-format on

inline Lanes shift_unsigned(Lanes a, int n) {
  return each(a, a, [=](uint16_t x, int) { return x >> n; });
}

inline Lanes min_unsigned(Lanes a, Lanes b) {
  return each(a, b, [](uint16_t x, uint16_t y) { return x < y ? x : y; });
}

// Saturates.
inline Lanes add_unsigned(Lanes a, Lanes b) { return a + min_unsigned(b, a ^ splat(-1)); }

inline Lanes add_saturating(Lanes a, Lanes b) {
  return each(a, b, [](int x, int y) { return std::clamp(x + y, -32768, 32767); });
}

inline Lanes average(Lanes a, Lanes b) {
  return each(a, b, [](uint16_t x, uint16_t y) { return (x + y + 1) >> 1; });
}

inline Lanes with_sign(Lanes a, Lanes sign) { return a * (greater({}, sign) - greater(sign, {})); }

inline Lanes multiply_high(Lanes a, Lanes b) {
  return each(a, b, [](uint16_t x, uint16_t y) { return uint32_t{x} * y >> 16; });
}

// a * b / 32768, rounded.
inline Lanes scale(Lanes a, Lanes b) {
  return each(a, b, [](int x, int y) { return (x * y + 16384) >> 15; });
}

// Keeps a compiler from reordering a running sum, which would cost it more registers than exist.
inline Lanes settled(Lanes a) { return a; }

// Each lane of `inputs` holds two bytes below 128, and each of `weights` two signed bytes.
inline Lanes multiply_pairs(Lanes inputs, Lanes weights) {
  return (inputs & splat(255)) * (weights << 8 >> 8) + (inputs >> 8) * (weights >> 8);
}

// Indexes are from 0 to 15.
inline Lanes look_up(const ByteTable& table, Lanes index) {
  return each(index, index, [&](int x, int) { return table[x]; });
}

// Lane i takes the value of lane i - 1.
inline Lanes from_previous_lane(Lanes a, int16_t first) {
  Lanes result{{first}};
  std::copy_n(a.all.begin(), kLanes - 1, result.all.begin() + 1);
  return result;
}

inline Lanes from_next_lane(Lanes a) {
  Lanes result{};
  std::copy_n(a.all.begin() + 1, kLanes - 1, result.all.begin());
  return result;
}

// Bit 2 * i is set where lane i of a comparison's result is.
inline uint32_t even_bits(Lanes mask) {
  uint32_t bits = 0;
  for (int i = 0; i < kLanes; ++i) bits |= (mask.all[i] & 1U) << 2 * i;
  return bits;
}

// The last of 16 ascending numbers that is at most `value`. The first is 0.
inline int last_at_most(const int16_t* numbers, int value) {
  int count = 0;
  for (int i = 1; i < kLanes; ++i) count += int{numbers[i] <= value};
  return count;
}

// Adds to each of 8 sums the dot product of its input and `factor`, shifted right.
inline void accumulate(uint32_t* sums, const Lanes* inputs, Lanes factor, int shift) {
  for (int j = 0; j < 8; ++j) {
    uint32_t dot = 0;
    for (int i = 0; i < kLanes; ++i) dot += inputs[j].all[i] * factor.all[i];
    sums[j] += static_cast<int32_t>(dot) >> shift;
  }
}

// Bits 12 to 27 of 16 sums.
inline Lanes narrow(const uint32_t* sums) {
  Lanes result;
  for (int i = 0; i < kLanes; ++i) result.all[i] = static_cast<int16_t>(sums[i] >> 12);
  return result;
}

inline void transpose(std::array<Lanes, kLanes>& rows) {
  for (int i = 0; i < kLanes; ++i) {
    for (int j = 0; j < i; ++j) std::swap(rows[i].all[j], rows[j].all[i]);
  }
}

}  // namespace plait::model::portable
