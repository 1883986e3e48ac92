// The GPU's entry points. Launch them with blocks of kBlockLanes threads, and a thread per lane.
#include "rsa/kernel.h"

#define PLAIT_KERNEL(bits)                                                                  \
  extern "C" __global__ void __launch_bounds__(plait::rsa::kBlockLanes, 4)                  \
      plait_rsa_##bits(unsigned* words, unsigned jobs, unsigned public_exponent) {          \
    const unsigned warp = (blockIdx.x * blockDim.x + threadIdx.x) / plait::rsa::kWarpLanes; \
    plait::rsa::run_warp<plait::rsa::Size##bits>(words, jobs, public_exponent, warp);       \
  }

PLAIT_KERNEL(2048)
PLAIT_KERNEL(3072)
PLAIT_KERNEL(4096)
