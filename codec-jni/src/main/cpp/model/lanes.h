// Sixteen 16-bit integers, worked on together. Every operation is defined for all inputs and gives
// the same result with AVX2 as without, which is what makes the two paths write the same bytes.
//
// The model is compiled once for each instruction set, into the namespace that PLAIT_ISA names.
#pragma once

#ifdef __AVX2__
#define PLAIT_ISA avx2
#define PLAIT_FLATTEN [[gnu::flatten]]
#define PLAIT_PRAGMA(text) _Pragma(#text)
#define PLAIT_UNROLL(times) PLAIT_PRAGMA(GCC unroll times)
#include "model/lanes_avx2.h"
#else
#define PLAIT_ISA portable
// Here every operation is a loop, and spelling them all out would take minutes to compile.
#define PLAIT_FLATTEN
#define PLAIT_UNROLL(times) _Pragma("GCC unroll 1")
#include "model/lanes_portable.h"
#endif

namespace plait::model::PLAIT_ISA {

inline Lanes clamp(Lanes a, int least, int most) { return min(max(a, splat(least)), splat(most)); }
inline Lanes limit(Lanes a, Lanes most) { return max(min(a, most), Lanes{} - most); }
inline Lanes select(Lanes mask, Lanes yes, Lanes no) { return no ^ (mask & (yes ^ no)); }

template <typename... More>
Lanes add_unsigned(Lanes a, Lanes b, Lanes c, More... more) {
  return add_unsigned(add_unsigned(a, b), c, more...);
}

// 2 to the power of 0 to 15.
inline Lanes power_of_two(Lanes exponent) {
  static constexpr ByteTable kLow = {1, 2, 4, 8, 16, 32, 64, 128};
  static constexpr ByteTable kHigh = {0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128};
  return look_up(kLow, exponent) | look_up(kHigh, exponent) << 8;
}

// 2 to the power of eighths / 8, for eighths from 0 to 119.
inline Lanes exponential(Lanes eighths) {
  static constexpr ByteTable kMantissa = {128, 140, 152, 166, 181, 197, 215, 235};
  return multiply_high(look_up(kMantissa, eighths & splat(7)) << 8,
                       power_of_two((eighths >> 3) + splat(1)));
}

// Roughly a logarithm: takes an unsigned number to 0..124.
inline Lanes squash(Lanes a) {
  const Lanes most = splat(31);
  return min_unsigned(a, most) + min(shift_unsigned(a, 2), most) + min(shift_unsigned(a, 4), most) +
         min(shift_unsigned(a, 7), most);
}

// 32 * a / b, from -31 to 31, for a positive b.
inline Lanes ratio(Lanes a, Lanes b) {
  Lanes rest = abs(a);
  Lanes quotient{};
  for (int bit = 0; bit < 5; ++bit) {
    b = b >> 1;
    const Lanes fits = greater(rest, b);
    rest = rest - (fits & b);
    quotient = quotient + quotient - fits;
  }
  return with_sign(quotient, a);
}

}  // namespace plait::model::PLAIT_ISA
