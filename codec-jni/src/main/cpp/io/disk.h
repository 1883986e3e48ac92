// An open file, block device or NVMe namespace, locked against other processes.
#pragma once

#include <cstdint>
#include <string>

namespace plait::io {

// No transfer is longer, so no NVMe command has to be split.
inline constexpr uint32_t kMaxTransferBytes = 128 * 1024;

// Throws std::system_error with errno.
[[noreturn]] void fail(const std::string& what);

class Descriptor {
 public:
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_;
};

class Disk {
 public:
  // A character device is taken for an NVMe namespace, such as /dev/ng0n1.
  Disk(const std::string& path, bool direct);

  // Writes on the caller's thread, and returns the bytes that were written, or a negative errno.
  [[nodiscard]] int32_t write_now(uint64_t offset, const void* memory, uint32_t length) const;

  [[nodiscard]] int fd() const { return fd_.get(); }
  [[nodiscard]] uint64_t bytes() const { return bytes_; }
  [[nodiscard]] bool is_nvme() const { return namespace_id_ != 0; }
  [[nodiscard]] uint32_t namespace_id() const { return namespace_id_; }
  [[nodiscard]] unsigned sector_shift() const { return sector_shift_; }

 private:
  void identify();

  Descriptor fd_;
  uint64_t bytes_ = 0;
  uint32_t namespace_id_ = 0;
  unsigned sector_shift_ = 0;
};

}  // namespace plait::io
