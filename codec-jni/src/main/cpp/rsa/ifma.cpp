// Compiled twice: for AVX-512, and with PLAIT_IFMA_EMULATED for any processor.
#include "rsa/ifma.h"

#ifdef PLAIT_IFMA_EMULATED
#define PLAIT_KERNEL rsa_ifma_emulated
#define PLAIT_ENTRY emulate_ifma
#else
#define PLAIT_KERNEL rsa_ifma
#define PLAIT_ENTRY run_ifma
#endif

// Each build has inline functions of the same names, and the linker must not mix them.
#define rsa PLAIT_KERNEL
#define PLAIT_IFMA
#include "rsa/kernel.h"
#undef rsa

namespace plait::rsa {
namespace {

template <typename S>
bool run_if(unsigned bits, unsigned* words, unsigned jobs, unsigned public_exponent) {
  if (bits != S::kBits) return false;
  for (unsigned warp = 0; warp * S::kWarpJobs < jobs; ++warp) {
    PLAIT_KERNEL::run_warp<S>(words, jobs, public_exponent, warp);
  }
  return true;
}

}  // namespace

bool PLAIT_ENTRY(unsigned bits, unsigned* words, unsigned jobs, unsigned public_exponent) {
  return run_if<PLAIT_KERNEL::Size2048>(bits, words, jobs, public_exponent) ||
         run_if<PLAIT_KERNEL::Size3072>(bits, words, jobs, public_exponent) ||
         run_if<PLAIT_KERNEL::Size4096>(bits, words, jobs, public_exponent);
}

}  // namespace plait::rsa
