// The kernel on the host, one emulated warp after another.
#pragma once

namespace plait::rsa {

// Runs the first `warps` warps of a launch. Throws std::invalid_argument for a size with no kernel.
void emulate(unsigned bits, unsigned* words, unsigned jobs, unsigned public_exponent,
             unsigned warps);

}  // namespace plait::rsa
