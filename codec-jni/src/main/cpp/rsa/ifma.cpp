#include "rsa/ifma.h"

// The emulator has other inline functions of the same names, and the linker must not mix the two.
#define rsa rsa_ifma
#define PLAIT_IFMA
#include "rsa/kernel.h"
#undef rsa

namespace plait::rsa {
namespace {

template <typename S>
bool run_if(unsigned bits, unsigned* words, unsigned jobs, unsigned public_exponent) {
  if (bits != S::kBits) return false;
  for (unsigned warp = 0; warp * S::kWarpJobs < jobs; ++warp) {
    rsa_ifma::run_warp<S>(words, jobs, public_exponent, warp);
  }
  return true;
}

}  // namespace

bool run_ifma(unsigned bits, unsigned* words, unsigned jobs, unsigned public_exponent) {
  return run_if<rsa_ifma::Size2048>(bits, words, jobs, public_exponent) ||
         run_if<rsa_ifma::Size3072>(bits, words, jobs, public_exponent) ||
         run_if<rsa_ifma::Size4096>(bits, words, jobs, public_exponent);
}

}  // namespace plait::rsa
