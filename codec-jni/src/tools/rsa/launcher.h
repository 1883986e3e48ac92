// Runs batches for the check: on the GPU when nvcc compiles it, and on emulated lanes otherwise.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "rsa/layout.h"

#ifdef __CUDACC__
#include "rsa/kernel.cu"
#else
#include "rsa/emulator.h"
#endif

namespace plait::rsa {

using Words = std::vector<unsigned>;
constexpr unsigned kPublicExponent = 65537;

#ifdef __CUDACC__

constexpr bool kOnGpu = true;

inline void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline std::string device_name() {
  cudaDeviceProp device{};
  must(cudaGetDeviceProperties(&device, 0));
  return device.name;
}

// A stream with its pinned buffer. Each batch is copied in and out, as the library does it.
template <typename S>
class Launcher {
 public:
  Launcher(const Words& batch, unsigned jobs)
      : bytes_(batch.size() * sizeof(unsigned)), jobs_(jobs) {
    must(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
    must(cudaMallocHost(&input_, bytes_));
    must(cudaMallocHost(&output_, bytes_));
    must(cudaMalloc(&device_, bytes_));
    std::memcpy(input_, batch.data(), bytes_);
  }
  Launcher(const Launcher&) = delete;

  ~Launcher() {
    cudaFree(device_);
    cudaFreeHost(output_);
    cudaFreeHost(input_);
    cudaStreamDestroy(stream_);
  }

  void start() {
    const auto kernel = S::kBits == 2048   ? plait_rsa_2048
                        : S::kBits == 3072 ? plait_rsa_3072
                                           : plait_rsa_4096;
    const unsigned blocks = (jobs_ * S::kLanes + kBlockLanes - 1) / kBlockLanes;
    must(cudaMemcpyAsync(device_, input_, bytes_, cudaMemcpyHostToDevice, stream_));
    kernel<<<blocks, kBlockLanes, 0, stream_>>>(device_, jobs_, kPublicExponent);
    must(cudaGetLastError());
    must(cudaMemcpyAsync(output_, device_, bytes_, cudaMemcpyDeviceToHost, stream_));
  }

  const unsigned* finish() {
    must(cudaStreamSynchronize(stream_));
    return output_;
  }

 private:
  size_t bytes_;
  unsigned jobs_;
  cudaStream_t stream_{};
  unsigned* input_{};
  unsigned* output_{};
  unsigned* device_{};
};

#else

constexpr bool kOnGpu = false;

inline std::string device_name() { return "emulated lanes, no GPU"; }

template <typename S>
class Launcher {
 public:
  Launcher(Words batch, unsigned jobs) : input_(std::move(batch)), jobs_(jobs) {}

  void start() {
    output_ = input_;
    emulate(S::kBits, output_.data(), jobs_, kPublicExponent, jobs_);
  }

  const unsigned* finish() { return output_.data(); }

 private:
  Words input_;
  Words output_;
  unsigned jobs_;
};

#endif

}  // namespace plait::rsa
