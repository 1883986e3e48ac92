#include "jpeg/scan_writer.h"

#include <bit>
#include <cstdlib>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace plait::jpeg {
namespace {

constexpr int kNoQuirk = -1;

uint64_t nonzero_mask(const Block& block) {
  uint64_t zeros = 0;
#ifdef __SSE2__
  const auto* eights = reinterpret_cast<const __m128i*>(block.data());
  for (int i = 0; i < 8; i += 2) {
    const __m128i both =
        _mm_packs_epi16(_mm_loadu_si128(eights + i), _mm_loadu_si128(eights + i + 1));
    zeros |= static_cast<uint64_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(both, __m128i{}))) << (8 * i);
  }
#else
  for (int k = 0; k < 64; ++k) zeros |= uint64_t{block[k] == 0} << k;
#endif
  return ~zeros;
}

// With a value of 0 this puts a bare code: EOB for no zeros, ZRL for 15.
[[gnu::always_inline]] inline void put_value(BitPacker& out, const CodeBook& book, int zeros,
                                             int value) {
  const int size = std::countl_zero(static_cast<unsigned>(std::abs(value)) * 2 + 1) ^ 31;
  const Code code = book[(zeros << 4 | size) & 255];
  const uint32_t bits = (value + (value >> 31)) & ((1 << size) - 1);
  out.put(uint32_t{code.bits} << size | bits, code.length + size);
}

}  // namespace

ScanWriter::ScanWriter(const Piece& piece, const Scan& scan, ScanOutput& out)
    : scan_(scan),
      progressive_(piece.progressive),
      out_(out),
      slots_(mcu_slots(piece.grid, scan)),
      state_(scan.handover) {
  for (const ScanComponent& component : scan.components) {
    dc_books_.push_back(code_book(component.dc));
    ac_books_.push_back(code_book(component.ac));
  }
  out_.pad_and_copy(0, scan.before);
  out_.bits.put(state_.bits, state_.bit_count);
  interrupt();
}

void ScanWriter::write(const Band& band, int rows) {
  const int64_t end = std::min<int64_t>(scan_.mcus, int64_t{row_ + rows} * scan_.columns);
  while (mcu_ < end) {
    const int column = mcu_ % scan_.columns;
    const int row = mcu_ / scan_.columns - row_;
    block_ = mcu_ * static_cast<int64_t>(slots_.size());
    for (const Slot& slot : slots_) {
      const Block& block = band[slot.plane].at(column * slot.h + slot.x, row * slot.v + slot.y);
      out_.reserve();
      if (!progressive_) {
        put_sequential_block(slot.member, block);
      } else if (scan_.first > 0) {
        put_band(block);
      } else if (scan_.refines) {
        out_.bits.put(block[0] >> scan_.low_bit & 1, 1);
      } else {
        put_dc(slot.member, block[0] >> scan_.low_bit);
      }
      ++block_;
    }
    end_mcu();
  }
  row_ += rows;
}

void ScanWriter::end_mcu() {
  ++mcu_;
  if (++state_.restart_phase == scan_.restart_interval) {
    const auto& all = scan_.interruptions;
    if (interruption_ == all.size() || all[interruption_].at != mcu_ ||
        !all[interruption_].replaces_restart) {
      const std::array<uint8_t, 2> marker = {0xff,
                                             static_cast<uint8_t>(0xd0 + state_.restart_number)};
      restart(scan_.pads_with_ones ? 0xff : 0, marker);
    }
  }
  interrupt();
}

void ScanWriter::interrupt() {
  const auto& all = scan_.interruptions;
  for (; interruption_ < all.size() && all[interruption_].at == mcu_; ++interruption_) {
    restart(all[interruption_].padding, all[interruption_].bytes);
    mcu_ = all[interruption_].resume;
  }
}

void ScanWriter::restart(int padding, ByteView bytes) {
  end_run();
  out_.pad_and_copy(padding, bytes);
  state_ = {};
  if (!bytes.empty()) state_.restart_number = (bytes.back() + 1) & 7;
}

int ScanWriter::take_quirk() {
  const bool here = quirk_ < scan_.quirks.size() && scan_.quirks[quirk_].block == block_;
  return here ? scan_.quirks[quirk_++].zero_runs : kNoQuirk;
}

void ScanWriter::put_dc(int member, int value) {
  put_value(out_.bits, dc_books_[member], 0, static_cast<int16_t>(value - state_.dc[member]));
  state_.dc[member] = static_cast<int16_t>(value);
}

void ScanWriter::put_sequential_block(int member, const Block& block) {
  put_dc(member, block[0]);
  const CodeBook& book = ac_books_[member];
  BitPacker bits = out_.bits;  // A copy stays in registers.
  int previous = 0;
  for (uint64_t mask = nonzero_mask(block) & ~uint64_t{1}; mask != 0; mask &= mask - 1) {
    const int k = std::countr_zero(mask);
    int zeros = k - previous - 1;
    for (; zeros > 15; zeros -= 16) put_value(bits, book, 15, 0);
    put_value(bits, book, zeros, block[k]);
    previous = k;
  }
  for (int runs = take_quirk(); runs > 0; --runs, previous += 16) put_value(bits, book, 15, 0);
  if (previous < 63) put_value(bits, book, 0, 0);
  out_.bits = bits;
}

void ScanWriter::put_band(const Block& block) {
  const CodeBook& book = ac_books_[0];
  const int quirk = take_quirk();
  if (quirk != kNoQuirk) end_run();
  int k = scan_.first;  // The first coefficient that no code has covered.
  int zeros = 0;
  const auto put = [&](int passed, int value) {
    end_run();
    put_value(out_.bits, book, passed, value);
    k = put_corrections(block, k, passed) + 1;
  };
  for (int next = k; next <= scan_.last; ++next) {
    const int magnitude = std::abs(block[next]) >> scan_.low_bit;
    if (magnitude == 0) {
      ++zeros;
    } else if (magnitude == 1 || !scan_.refines) {
      for (; zeros > 15; zeros -= 16) put(15, 0);
      put(zeros, block[next] < 0 ? -magnitude : magnitude);
      zeros = 0;
    }
  }
  for (int runs = quirk; runs > 0; --runs) put(15, 0);
  if (k > scan_.last) return;
  for (; scan_.refines && k <= scan_.last; ++k) {
    const int magnitude = std::abs(block[k]) >> scan_.low_bit;
    if (magnitude > 1) corrections_.push_back(magnitude & 1);
  }
  if (++run_ == scan_.longest_run) end_run();
}

// The counterpart of the reader's pass_zeros.
int ScanWriter::put_corrections(const Block& block, int k, int zeros) {
  if (!scan_.refines) return k + zeros;
  for (; k <= scan_.last; ++k) {
    const int magnitude = std::abs(block[k]) >> scan_.low_bit;
    if (magnitude > 1) {
      out_.bits.put(magnitude & 1, 1);
    } else if (zeros-- == 0) {
      break;
    }
  }
  return k;
}

void ScanWriter::end_run() {
  if (run_ == 0) return;
  const int size = 31 - std::countl_zero(static_cast<unsigned>(run_));
  put_value(out_.bits, ac_books_[0], size, 0);
  out_.bits.put(run_ - (1 << size), size);
  for (const uint8_t bit : corrections_) {
    out_.reserve();
    out_.bits.put(bit, 1);
  }
  out_.reserve();
  corrections_.clear();
  run_ = 0;
}

}  // namespace plait::jpeg
