#include "rsa/emulator.h"

#include <stdexcept>

#include "rsa/kernel.h"

namespace plait::rsa {

void emulate(unsigned bits, unsigned* words, unsigned jobs, unsigned public_exponent,
             unsigned warps) {
  for (unsigned warp = 0; warp < warps; ++warp) {
    switch (bits) {
      case Size2048::kBits:
        run_warp<Size2048>(words, jobs, public_exponent, warp);
        break;
      case Size3072::kBits:
        run_warp<Size3072>(words, jobs, public_exponent, warp);
        break;
      case Size4096::kBits:
        run_warp<Size4096>(words, jobs, public_exponent, warp);
        break;
      default:
        throw std::invalid_argument("There is no RSA kernel of that size.");
    }
  }
}

}  // namespace plait::rsa
