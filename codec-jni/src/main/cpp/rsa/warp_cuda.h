// What the kernel needs of a warp, on a GPU. warp_emulated.h has the same names for the host.
// NVRTC compiles this without any system header.
#pragma once

#define PLAIT_WARP __device__ __forceinline__
#define PLAIT_WARP_LARGE __device__ __forceinline__
#define PLAIT_UNROLLED _Pragma("unroll")
#define PLAIT_ROLLED _Pragma("unroll 1")

namespace plait::rsa {

using Word = unsigned;
using Wide = unsigned long long;

PLAIT_WARP Word lane_index() { return threadIdx.x % 32; }

template <unsigned kWidth>
PLAIT_WARP Word shuffle(Word value, Word source) {
  return __shfl_sync(0xffffffffU, value, static_cast<int>(source), kWidth);
}

PLAIT_WARP Word load(const unsigned* words, Word index) { return words[index]; }

PLAIT_WARP void store(unsigned* words, Word index, Word value) { words[index] = value; }

PLAIT_WARP Word smaller(Word a, Word b) { return min(a, b); }

PLAIT_WARP Wide widen(Word value) { return value; }

PLAIT_WARP Word narrow(Wide value) { return static_cast<Word>(value); }

PLAIT_WARP void add_product(Wide& sum, Word a, Word b) {
  // Spelled out because the compiler makes longer code of the same thing in C++.
  asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(sum) : "r"(a), "r"(b));
}

PLAIT_WARP Word opaque(Word value) {
  asm("" : "+r"(value));
  return value;
}

}  // namespace plait::rsa
