// Sixteen rows of blocks are coded together, each one block behind the row above it:
//
//   lane 0   . . c a #        # is the step's block; l, a and c are the left, above
//   lane 1   . . l #          and corner neighbours of lane 1's, from earlier steps.
//   lane 2   . . #
//
// So a step's blocks do not depend on each other, and every lane does the same work.
#pragma once

#include <algorithm>
#include <vector>

#include "jpeg/blocks.h"
#include "model/channel.h"

namespace plait::model::PLAIT_ISA {

// Coefficients are laid out by frequency, inside a border of zeros that saves bounds checks.
constexpr int kRight = 1;
constexpr int kDown = 10;
constexpr int cell(int u, int v) { return (v + 1) * kDown + u + 1; }
constexpr int kDc = cell(0, 0);
using Spectrum = std::array<Lanes, cell(10, 9) + 1>;

struct Frequency {
  int u, v, cell;
};

constexpr std::array<Frequency, 64> kZigzag = [] {
  std::array<Frequency, 64> all{};
  int k = 0;
  for (int sum = 0; sum < 15; ++sum) {
    for (int i = 0; i <= sum; ++i) {
      const int u = sum % 2 == 0 ? i : sum - i;
      if (u < 8 && sum - u < 8) all[k++] = {u, sum - u, cell(u, sum - u)};
    }
  }
  return all;
}();

// A step's blocks as they are in the file, in zigzag order.
using Quantized = std::array<Lanes, 64>;

// Lane i of a step is at (column - i, top + i).
struct Position {
  int column = 0;
  int top = 0;
  int rows = 0;
  Span span;
  Lanes present{};  // All ones within the span.
  Lanes has_left{};
  Lanes has_above{};
};

// Reads the first `count` coefficients, rounded up to 16, of block_of(lane).
template <typename BlockOf>
void gather(Span span, const BlockOf& block_of, int count, Quantized& to) {
  std::array<const int16_t*, kLanes> blocks;
  static constexpr jpeg::Block kZeros{};
  for (int i = 0; i < kLanes; ++i) {
    blocks[i] = i >= span.first && i < span.end ? block_of(i).data() : kZeros.data();
  }
  for (int k = 0; k < count; k += kLanes) {
    std::array<Lanes, kLanes> rows;
    for (int i = 0; i < kLanes; ++i) rows[i] = load(blocks[i] + k);
    transpose(rows);
    std::ranges::copy(rows, to.begin() + k);
  }
}

// Coefficients from `count` on are zero.
inline void scatter(const Quantized& from, int count, const Position& at, const jpeg::Plane& to) {
  for (int k = 0; k < 64; k += kLanes) {
    std::array<Lanes, kLanes> rows;
    for (int i = 0; i < kLanes; ++i) rows[i] = k + i < count ? from[k + i] : Lanes{};
    if (k < count) transpose(rows);
    for (int i = at.span.first; i < at.span.end; ++i) {
      store(&to.at(at.column - i, at.top + i)[k], rows[i]);
    }
  }
}

// A quantization step, in the forms that the model needs. The model works on dequantized Q4
// values, which it cuts off where no 8-bit image reaches.
struct Quantizer {
  int step = 1;
  int largest = 2047;
  int reciprocal = 65535;
  int log_eighths = 0;

  Quantizer() = default;

  explicit Quantizer(int declared)
      : step(std::clamp(declared, 1, 255)), largest(2047 / step), reciprocal(65535 / step) {
    uint64_t power = static_cast<uint64_t>(step) * step * step * step;
    log_eighths = 63 - std::countl_zero(power * power);
  }

  Lanes dequantize(Lanes x) const { return limit(x, splat(largest)) * splat(16 * step); }
};

using Quantizers = std::array<Quantizer, 64>;

inline Quantizers quantizers(const jpeg::Component& component) {
  Quantizers all;
  for (int k = 0; k < 64; ++k) all[k] = Quantizer(component.quant[k]);
  return all;
}

// What is remembered of a step's blocks.
struct Blocks {
  Spectrum value{};     // Its DC is relative to the neighbours'.
  Spectrum residual{};  // The value less its prediction.
  Lanes dc{};           // As in the file.
  std::array<Lanes, 4> notes{};
  int count = 0;  // The coefficients from this one on are zero.
};

// A component's current blocks and their neighbours.
class Wavefront {
 public:
  explicit Wavefront(int width) : bottom_row_(width) {}

  Blocks& current() { return all_[turn_]; }
  const Blocks& current() const { return all_[turn_]; }
  const Blocks& left() const { return all_[turn_ ^ 1]; }
  const Blocks& above() const { return all_[2 + turn_]; }
  const Blocks& corner() const { return all_[2 + (turn_ ^ 1)]; }

  // The DC coefficient to which the current block's is relative.
  Lanes base() const { return base_; }

  // Moves on, to blocks that are all zero. The neighbours' DC values become their differences.
  void begin(const Position& at, const Quantizer& dc_step) {
    if (at.column == 0) {
      for (Blocks& blocks : all_) clear(blocks, 0);
    }
    turn_ ^= 1;
    Blocks& left = all_[turn_ ^ 1];
    Blocks& above = all_[2 + turn_];
    Blocks& corner = all_[2 + (turn_ ^ 1)];
    const Saved& saved = bottom_row_[std::min<size_t>(at.column, bottom_row_.size() - 1)];
    clear(current(), 0);
    clear(above, std::max(left.count, saved.count));
    size_t next = 0;
    for_each_field(left, above, above.count, [&](Lanes from, Lanes& to) {
      to = from_previous_lane(from, saved.fields[next++]);
    });
    const Lanes above_dc = select(at.has_above, above.dc, left.dc);
    const Lanes left_dc = select(at.has_left, left.dc, above_dc);
    base_ = (above_dc + left_dc) >> 1;
    above.value[kDc] = dc_step.dequantize(above_dc - base_);
    left.value[kDc] = dc_step.dequantize(left_dc - base_);
    corner.value[kDc] = dc_step.dequantize(corner.dc - base_) & at.has_left & at.has_above;
  }

  // Keeps the lowest lane for the rows that follow.
  void end(const Position& at) {
    const int lane = at.rows - 1;
    if (at.column < lane) return;
    Saved& saved = bottom_row_[at.column - lane];
    saved = {{}, current().count};
    size_t next = 0;
    for_each_field(current(), current(), saved.count, [&](const Lanes& from, Lanes&) {
      std::memcpy(&saved.fields[next++], reinterpret_cast<const char*>(&from) + 2 * lane, 2);
    });
  }

 private:
  struct Saved {
    std::array<int16_t, 5 + 2 * 64> fields{};
    int count = 0;
  };

  template <typename Visit>
  static void for_each_field(const Blocks& from, Blocks& to, int count, const Visit& visit) {
    visit(from.dc, to.dc);
    for (size_t i = 0; i < from.notes.size(); ++i) visit(from.notes[i], to.notes[i]);
    for (int k = 0; k < count; ++k) {
      const int at = kZigzag[k].cell;
      visit(from.value[at], to.value[at]);
      visit(from.residual[at], to.residual[at]);
    }
  }

  // Leaves the first `count` coefficients for the caller to overwrite.
  static void clear(Blocks& blocks, int count) {
    for (int k = count; k < std::max(blocks.count, 1); ++k) {
      blocks.value[kZigzag[k].cell] = blocks.residual[kZigzag[k].cell] = Lanes{};
    }
    blocks.dc = Lanes{};
    blocks.notes = {};
    blocks.count = count;
  }

  std::array<Blocks, 4> all_;
  Lanes base_{};
  std::vector<Saved> bottom_row_;
  int turn_ = 0;
};

}  // namespace plait::model::PLAIT_ISA
