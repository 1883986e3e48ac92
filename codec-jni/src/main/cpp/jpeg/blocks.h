// Quantized DCT coefficients: what the JPEG side and the model hand to each other.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/zeroed.h"

namespace plait::jpeg {

constexpr int kMaxComponents = 4;

// In zigzag order.
using Block = std::array<int16_t, 64>;

struct Component {
  int h = 1;  // Blocks across an MCU.
  int v = 1;  // Blocks down an MCU.
  std::array<uint16_t, 64> quant{};
};

// A rectangle of MCUs.
struct Grid {
  int columns = 0;
  int rows = 0;
  std::vector<Component> components;

  int blocks_per_mcu() const {
    int count = 0;
    for (const Component& component : components) count += component.h * component.v;
    return count;
  }

  int64_t blocks() const { return int64_t{columns} * rows * blocks_per_mcu(); }
};

// One component's blocks, row after row.
struct Plane {
  Block* blocks = nullptr;
  int width = 0;
  int height = 0;

  Block& at(int x, int y) const { return blocks[static_cast<ptrdiff_t>(y) * width + x]; }
};

// Consecutive MCU rows, as a plane for each component.
using Band = std::vector<Plane>;

// Owns the blocks of a grid. They start as zeros.
class Coefficients {
 public:
  explicit Coefficients(const Grid& grid) : grid_(grid), blocks_(grid.blocks()) {}

  Band band(int first_row, int rows) const {
    Band band;
    Block* start = blocks_.data();
    for (const Component& component : grid_.components) {
      const int width = grid_.columns * component.h;
      const ptrdiff_t per_row = static_cast<ptrdiff_t>(width) * component.v;
      band.push_back({start + first_row * per_row, width, rows * component.v});
      start += grid_.rows * per_row;
    }
    return band;
  }

 private:
  Grid grid_;
  Zeroed<Block> blocks_;
};

}  // namespace plait::jpeg
