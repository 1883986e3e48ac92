#include "io/disk.h"

#include <fcntl.h>
#include <linux/nvme_ioctl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace plait::io {
namespace {

using Identity = std::array<uint8_t, 4096>;

int open_disk(const std::string& path, bool direct) {
  struct stat about {};
  if (stat(path.c_str(), &about) != 0) fail("It cannot be found");
  int flags = O_RDWR | O_CLOEXEC;
  if (direct && !S_ISCHR(about.st_mode)) flags |= O_DIRECT;
  // The kernel then refuses a block device that is mounted.
  if (S_ISBLK(about.st_mode)) flags |= O_EXCL;
  const int fd = open(path.c_str(), flags);
  if (fd < 0) fail(direct ? "It cannot be opened for direct I/O" : "It cannot be opened");
  return fd;
}

// The admin command Identify. Subject 0 is a namespace, and 1 the controller.
Identity ask(int fd, uint32_t namespace_id, uint32_t subject) {
  Identity answer{};
  nvme_passthru_cmd command{};
  command.opcode = 0x06;
  command.nsid = namespace_id;
  command.addr = reinterpret_cast<uintptr_t>(answer.data());
  command.data_len = answer.size();
  command.cdw10 = subject;
  const int status = ioctl(fd, NVME_IOCTL_ADMIN_CMD, &command);
  if (status > 0) errno = EIO;
  if (status != 0) fail("Its controller does not identify it");
  return answer;
}

}  // namespace

void fail(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

Descriptor::~Descriptor() { close(fd_); }

Disk::Disk(const std::string& path, bool direct) : fd_(open_disk(path, direct)) {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  if (fcntl(fd(), F_OFD_SETLK, &lock) != 0) fail("Another gateway has it open");
  struct stat about {};
  if (fstat(fd(), &about) != 0) fail("It cannot be examined");
  if (S_ISCHR(about.st_mode)) {
    identify();
    return;
  }
  const off_t end = lseek(fd(), 0, SEEK_END);
  if (end < 0) fail("It has no size");
  bytes_ = end;
}

int32_t Disk::write_now(uint64_t offset, const void* memory, uint32_t length) const {
  const ssize_t written = pwrite(fd(), memory, length, static_cast<off_t>(offset));
  return written < 0 ? -errno : static_cast<int32_t>(written);
}

void Disk::identify() {
  const int id = ioctl(fd(), NVME_IOCTL_ID);
  if (id <= 0) fail("It is a character device, but no NVMe namespace");
  namespace_id_ = id;

  // FLBAS, byte 26, picks one of the formats at byte 128. Each is MS (2 bytes), LBADS and RP.
  const Identity space = ask(fd(), namespace_id_, 0);
  const size_t format = 128 + 4 * ((space[26] & 0x0F) | (space[26] & 0x60) >> 1);
  sector_shift_ = space[format + 2];
  if (space[format] != 0 || space[format + 1] != 0 || sector_shift_ < 9 || sector_shift_ > 12) {
    throw std::runtime_error("Its sectors must have 512 to 4,096 bytes and no metadata");
  }
  uint64_t sectors = 0;
  std::memcpy(&sectors, space.data(), sizeof sectors);
  bytes_ = sectors << sector_shift_;

  // MDTS is a power of two, in pages of at least 4 KiB. Zero means no limit.
  const unsigned limit = ask(fd(), 0, 1)[77];
  if (limit != 0 && limit < 16 && (4096U << limit) < kMaxTransferBytes) {
    throw std::runtime_error("Its controller cannot transfer 128 KiB at once");
  }
}

}  // namespace plait::io
