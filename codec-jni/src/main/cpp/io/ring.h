// An io_uring on one disk, for one thread at a time. It uses the kernel's interface directly, so
// that building Plait takes no liburing.
#pragma once

#include <linux/io_uring.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "io/disk.h"

namespace plait::io {

enum class Operation { kRead, kWrite, kSync, kRelease };

struct Completion {
  int32_t tag;
  // The bytes that were transferred, which may be too few, or a negative errno.
  int32_t result;
};

class Ring {
 public:
  // The caller keeps at most `depth` operations unfinished, and reaps them all before the end.
  Ring(const Disk& disk, unsigned depth);

  // It is readable while there is something to reap.
  [[nodiscard]] int fd() const { return fd_.get(); }

  // The memory must stay until the operation has been reaped.
  void prepare(Operation operation, uint64_t offset, void* memory, uint32_t length, int32_t tag);

  // Submits what has been prepared, and returns how many completions it has filled in.
  size_t turn(std::span<Completion> completions, bool wait);

 private:
  class Mapping {
   public:
    Mapping(int fd, size_t bytes, uint64_t offset);
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping();

    template <typename T>
    [[nodiscard]] T* at(size_t offset) const {
      return reinterpret_cast<T*>(static_cast<char*>(start_) + offset);
    }

   private:
    size_t bytes_;
    void* start_;
  };

  void prepare_command(io_uring_sqe* entry, Operation operation, uint64_t offset, void* memory,
                       uint32_t length) const;

  const Disk& disk_;
  // NVMe commands need entries of twice the size.
  size_t scale_;
  io_uring_params layout_{};
  Descriptor fd_;
  Mapping submissions_;
  Mapping entries_;
  Mapping completions_;
  uint32_t tail_ = 0;
  uint32_t unsubmitted_ = 0;
};

}  // namespace plait::io
