// A libcuda.so.1 for tests, with emulated lanes behind it, so that the Java side of a launch runs
// through the real JCuda without a GPU. It refuses what the real driver would: a thread without a
// context, and a copy outside a buffer. A stream's work is done only when it is waited for.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "rsa/emulator.h"
#include "rsa/layout.h"

namespace {

enum Status : int {
  kSuccess = 0,
  kInvalidValue = 1,
  kInvalidImage = 200,
  kInvalidContext = 201,
  kNotFound = 500
};
constexpr int kComputeCapabilityMajor = 75;

using Stream = std::vector<std::function<void()>>;
using Buffers = std::map<const void*, std::vector<char>>;

struct Context {
  std::mutex lock;
  Buffers pinned;
  Buffers device;
};

thread_local Context* current = nullptr;

Status allocate(Buffers Context::*kind, void** result, size_t bytes) {
  if (current == nullptr) return kInvalidContext;
  const std::lock_guard guard(current->lock);
  std::vector<char> buffer(bytes, 0x5a);
  *result = buffer.data();
  (current->*kind)[*result] = std::move(buffer);
  return kSuccess;
}

Status copy(Stream* stream, void* to, const void* from, size_t bytes, bool to_device) {
  if (current == nullptr) return kInvalidContext;
  const std::lock_guard guard(current->lock);
  if (current->device[to_device ? to : from].size() < bytes ||
      current->pinned[to_device ? from : to].size() < bytes) {
    return kInvalidValue;
  }
  stream->emplace_back([=] { std::memcpy(to, from, bytes); });
  return kSuccess;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

Status cuInit(unsigned) { return kSuccess; }

Status cuDeviceGet(int* device, int) {
  *device = 0;
  return kSuccess;
}

Status cuDeviceGetName(char* name, int length, int) {
  std::strncpy(name, "stand-in", length);
  return kSuccess;
}

// sm_120, which is newer than NVRTC 12.6.
Status cuDeviceGetAttribute(int* value, int attribute, int) {
  *value = attribute == kComputeCapabilityMajor ? 12 : 0;
  return kSuccess;
}

Status cuCtxCreate_v2(Context** context, unsigned, int) {
  *context = current = new Context();
  return kSuccess;
}

Status cuCtxSetCurrent(Context* context) {
  current = context;
  return kSuccess;
}

Status cuCtxDestroy_v2(Context* context) {
  delete context;
  return kSuccess;
}

Status cuModuleLoadData(std::string** module, const char* image) {
  *module = new std::string(image);
  return (*module)->find(".target sm_") == std::string::npos ? kInvalidImage : kSuccess;
}

Status cuModuleGetFunction(unsigned** bits, const std::string* module, const char* name) {
  if (module->find(std::string(".entry ") + name + "(") == std::string::npos) return kNotFound;
  *bits = new unsigned(std::stoul(std::strrchr(name, '_') + 1));
  return kSuccess;
}

Status cuStreamCreate(Stream** stream, unsigned) {
  *stream = new Stream();
  return kSuccess;
}

Status cuMemAllocHost_v2(void** result, size_t bytes) {
  return allocate(&Context::pinned, result, bytes);
}

Status cuMemAlloc_v2(void** result, size_t bytes) {
  return allocate(&Context::device, result, bytes);
}

Status cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  return copy(stream, to, from, bytes, true);
}

Status cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, Stream* stream) {
  return copy(stream, to, from, bytes, false);
}

Status cuMemsetD8Async(void* to, unsigned char value, size_t bytes, Stream* stream) {
  stream->emplace_back([=] { std::memset(to, value, bytes); });
  return kSuccess;
}

Status cuLaunchKernel(const unsigned* bits, unsigned blocks, unsigned, unsigned, unsigned lanes,
                      unsigned, unsigned, unsigned, Stream* stream, void** arguments, void**) {
  if (current == nullptr) return kInvalidContext;
  if (lanes != plait::rsa::kBlockLanes) return kInvalidValue;
  unsigned* words = *static_cast<unsigned**>(arguments[0]);
  const unsigned jobs = *static_cast<unsigned*>(arguments[1]);
  const unsigned exponent = *static_cast<unsigned*>(arguments[2]);
  stream->emplace_back([=] {
    plait::rsa::emulate(*bits, words, jobs, exponent, blocks * lanes / plait::rsa::kWarpLanes);
  });
  return kSuccess;
}

Status cuStreamSynchronize(Stream* stream) {
  for (const auto& work : *stream) work();
  stream->clear();
  return kSuccess;
}
}
#pragma GCC visibility pop
