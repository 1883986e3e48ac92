#include "io/ring.h"

#include <linux/falloc.h>
#include <linux/nvme_ioctl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>

namespace plait::io {
namespace {

int set_up(unsigned depth, bool nvme, io_uring_params& layout) {
#ifdef NVME_URING_CMD_IO
  if (nvme) layout.flags = IORING_SETUP_SQE128 | IORING_SETUP_CQE32;
#else
  if (nvme) throw std::runtime_error("NVMe needs a build with the headers of Linux 5.19 or later");
#endif
  const auto fd = static_cast<int>(syscall(SYS_io_uring_setup, depth, &layout));
  if (fd < 0) fail("The kernel gives no io_uring");
  return fd;
}

}  // namespace

Ring::Mapping::Mapping(int fd, size_t bytes, uint64_t offset)
    : bytes_(bytes),
      start_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, fd,
                  static_cast<off_t>(offset))) {
  if (start_ == MAP_FAILED) fail("The io_uring cannot be mapped");
}

Ring::Mapping::~Mapping() { munmap(start_, bytes_); }

Ring::Ring(const Disk& disk, unsigned depth)
    : disk_(disk),
      scale_(disk.is_nvme() ? 2 : 1),
      fd_(set_up(depth, disk.is_nvme(), layout_)),
      submissions_(fd(), layout_.sq_off.array + layout_.sq_entries * sizeof(uint32_t),
                   IORING_OFF_SQ_RING),
      entries_(fd(), layout_.sq_entries * sizeof(io_uring_sqe) * scale_, IORING_OFF_SQES),
      completions_(fd(), layout_.cq_off.cqes + layout_.cq_entries * sizeof(io_uring_cqe) * scale_,
                   IORING_OFF_CQ_RING) {
  for (uint32_t i = 0; i < layout_.sq_entries; i++) {
    submissions_.at<uint32_t>(layout_.sq_off.array)[i] = i;
  }
}

void Ring::prepare(Operation operation, uint64_t offset, void* memory, uint32_t length,
                   int32_t tag) {
  const bool transfers = operation == Operation::kRead || operation == Operation::kWrite;
  if (unsubmitted_ == layout_.sq_entries || offset > disk_.bytes() ||
      length > disk_.bytes() - offset ||
      (transfers && (length == 0 || length > kMaxTransferBytes))) {
    throw std::out_of_range("The ring is full, or the operation does not fit the disk");
  }
  const size_t size = sizeof(io_uring_sqe) * scale_;
  auto* entry = entries_.at<io_uring_sqe>((tail_ & (layout_.sq_entries - 1)) * size);
  std::memset(entry, 0, size);
  entry->fd = disk_.fd();
  entry->user_data = uint64_t{transfers ? length : 0} << 32 | static_cast<uint32_t>(tag);
  if (disk_.is_nvme()) {
    prepare_command(entry, operation, offset, memory, length);
  } else if (transfers) {
    entry->opcode = operation == Operation::kRead ? IORING_OP_READ : IORING_OP_WRITE;
    entry->off = offset;
    entry->addr = reinterpret_cast<uintptr_t>(memory);
    entry->len = length;
  } else if (operation == Operation::kSync) {
    entry->opcode = IORING_OP_FSYNC;
    entry->fsync_flags = IORING_FSYNC_DATASYNC;
  } else {
    // This one has its length in `addr`, and its mode in `len`.
    entry->opcode = IORING_OP_FALLOCATE;
    entry->off = offset;
    entry->addr = length;
    entry->len = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
  }
  tail_++;
  unsubmitted_++;
}

#ifdef NVME_URING_CMD_IO
void Ring::prepare_command(io_uring_sqe* entry, Operation operation, uint64_t offset, void* memory,
                           uint32_t length) const {
  // Opcode 0 is Flush.
  nvme_uring_cmd command{};
  command.nsid = disk_.namespace_id();
  if (operation != Operation::kSync) {
    const uint64_t sector = offset >> disk_.sector_shift();
    command.cdw10 = static_cast<uint32_t>(sector);
    command.cdw11 = static_cast<uint32_t>(sector >> 32);
    command.cdw12 = (length >> disk_.sector_shift()) - 1;
  }
  if (operation == Operation::kRelease) {
    // Write Zeroes, with Deallocate.
    command.opcode = 0x08;
    command.cdw12 |= 1U << 25;
  } else if (operation != Operation::kSync) {
    command.opcode = operation == Operation::kRead ? 0x02 : 0x01;
    command.addr = reinterpret_cast<uintptr_t>(memory);
    command.data_len = length;
  }
  entry->opcode = IORING_OP_URING_CMD;
  entry->cmd_op = NVME_URING_CMD_IO;
  std::memcpy(reinterpret_cast<char*>(entry) + offsetof(io_uring_sqe, cmd), &command,
              sizeof command);
}
#else
void Ring::prepare_command(io_uring_sqe*, Operation, uint64_t, void*, uint32_t) const {}
#endif

size_t Ring::turn(std::span<Completion> completions, bool wait) {
  __atomic_store_n(submissions_.at<uint32_t>(layout_.sq_off.tail), tail_, __ATOMIC_RELEASE);
  while (unsubmitted_ > 0 || wait) {
    const auto taken = syscall(SYS_io_uring_enter, fd(), unsubmitted_, wait ? 1 : 0,
                               wait ? IORING_ENTER_GETEVENTS : 0, nullptr, 0);
    if (taken >= 0) {
      unsubmitted_ -= taken;
      wait = false;
    } else if (errno != EINTR && errno != EAGAIN) {
      fail("The io_uring takes no work");
    }
  }

  auto* head = completions_.at<uint32_t>(layout_.cq_off.head);
  const uint32_t end =
      __atomic_load_n(completions_.at<uint32_t>(layout_.cq_off.tail), __ATOMIC_ACQUIRE);
  uint32_t next = *head;
  size_t count = 0;
  for (; next != end && count < completions.size(); next++) {
    const size_t place = (next & (layout_.cq_entries - 1)) * sizeof(io_uring_cqe) * scale_;
    const auto* done = completions_.at<io_uring_cqe>(layout_.cq_off.cqes + place);
    int32_t result = done->res;
    // A controller answers with a status, and transfers all or nothing.
    if (disk_.is_nvme() && result >= 0) {
      result = result == 0 ? static_cast<int32_t>(done->user_data >> 32) : -EIO;
    }
    completions[count++] = {static_cast<int32_t>(done->user_data), result};
  }
  __atomic_store_n(head, next, __ATOMIC_RELEASE);
  return count;
}

}  // namespace plait::io
