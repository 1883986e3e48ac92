// The kernel on the processor's vector unit.
#pragma once

namespace plait::rsa {

// Needs AVX-512 IFMA. Returns false for a size with no kernel.
bool run_ifma(unsigned bits, unsigned* words, unsigned jobs, unsigned public_exponent);

// The same on any processor, slowly.
bool emulate_ifma(unsigned bits, unsigned* words, unsigned jobs, unsigned public_exponent);

}  // namespace plait::rsa
