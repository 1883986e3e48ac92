// What the kernel needs of a warp, on the host. A Word holds the values of all 32 lanes, and each
// operation acts on all of them, as in a warp that never diverges. A Word converts neither to bool
// nor to an index, so a kernel that compiles here cannot branch on a secret.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#define PLAIT_WARP inline
#define PLAIT_WARP_LARGE __attribute__((noinline))
#define PLAIT_UNROLLED
#define PLAIT_ROLLED

namespace plait::rsa {

template <typename T>
struct Lanes {
  std::array<T, 32> at;

  Lanes() = default;
  Lanes(T everywhere) { at.fill(everywhere); }

  template <typename Value>
  static Lanes each(const Value& value) {
    Lanes result;
#pragma GCC unroll 1
    for (unsigned i = 0; i < 32; ++i) result.at[i] = value(i);
    return result;
  }

#define PLAIT_LANEWISE(op)                                       \
  friend Lanes operator op(const Lanes& a, const Lanes& b) {     \
    return each([&](unsigned i) { return a.at[i] op b.at[i]; }); \
  }
  PLAIT_LANEWISE(+)
  PLAIT_LANEWISE(-)
  PLAIT_LANEWISE(*)
  PLAIT_LANEWISE(/)
  PLAIT_LANEWISE(&)
  PLAIT_LANEWISE(|)
  PLAIT_LANEWISE(^)
#undef PLAIT_LANEWISE

  friend Lanes operator>>(const Lanes& a, unsigned bits) {
    return each([&](unsigned i) { return a.at[i] >> bits; });
  }
};

using Word = Lanes<uint32_t>;
using Wide = Lanes<uint64_t>;

inline Word lane_index() {
  return Word::each([](unsigned i) { return i; });
}

// Each lane reads the lane `source` modulo kWidth of its own group of kWidth lanes.
template <unsigned kWidth>
Word shuffle(const Word& value, const Word& source) {
  return Word::each([&](unsigned i) { return value.at[i - i % kWidth + source.at[i] % kWidth]; });
}

inline Word load(const unsigned* words, const Word& index) {
  return Word::each([&](unsigned i) { return words[index.at[i]]; });
}

inline void store(unsigned* words, const Word& index, const Word& value) {
  for (unsigned i = 0; i < 32; ++i) words[index.at[i]] = value.at[i];
}

inline Word smaller(const Word& a, const Word& b) {
  return Word::each([&](unsigned i) { return std::min(a.at[i], b.at[i]); });
}

inline Wide widen(const Word& value) {
  return Wide::each([&](unsigned i) { return value.at[i]; });
}

inline Word narrow(const Wide& value) {
  return Word::each([&](unsigned i) { return static_cast<uint32_t>(value.at[i]); });
}

inline void add_product(Wide& sum, const Word& a, const Word& b) {
#pragma GCC unroll 1
  for (unsigned i = 0; i < 32; ++i) sum.at[i] += uint64_t{a.at[i]} * b.at[i];
}

// Hides a value from the GPU's optimiser.
inline Word opaque(const Word& value) { return value; }

}  // namespace plait::rsa
