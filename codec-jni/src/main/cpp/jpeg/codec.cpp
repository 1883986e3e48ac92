#include "jpeg/codec.h"

#include <algorithm>

#include "common/parallel.h"
#include "jpeg/scan_writer.h"

namespace plait::jpeg {
namespace {

constexpr int64_t kMaxBandBlocks = (8 << 20) / sizeof(Block);

// The MCU rows in each band of a grid: a stripe's worth, unless the image is very wide.
int band_rows(const Grid& grid) {
  const int64_t fitting = kMaxBandBlocks / std::max(1, grid.columns * grid.blocks_per_mcu());
  return static_cast<int>(std::clamp<int64_t>(fitting, 1, std::min(grid.rows, model::kStripeRows)));
}

// Calls visit(band, rows) for each band of a sequential piece, all in the same memory.
template <typename Visit>
void for_each_band(const Grid& grid, const Visit& visit) {
  const int step = band_rows(grid);
  const Coefficients memory({grid.columns, step, grid.components});
  for (int row = 0; row < grid.rows; row += step) {
    const int rows = std::min(step, grid.rows - row);
    visit(memory.band(0, rows), rows);
  }
}

// A progressive image whose last scans are missing has zeros in its coefficients' low bits. The
// model sees it as an image that was quantized more coarsely.
class UnsentBits {
 public:
  explicit UnsentBits(const Piece& piece) : grid_(piece.grid) {
    for (const Scan& scan : piece.scans) {
      for (const ScanComponent& component : scan.components) {
        for (int k = scan.first; k <= scan.last; ++k) counts_[component.index][k] = scan.low_bit;
      }
    }
    for (size_t c = 0; c < grid_.components.size(); ++c) {
      for (int k = 0; k < 64; ++k) {
        uint16_t& step = grid_.components[c].quant[k];
        step = static_cast<uint16_t>(std::min(step << counts_[c][k], 65535));
      }
    }
  }

  const Grid& coarser_grid() const { return grid_; }

  void shift(const Band& band, bool restore) const {
    for (size_t c = 0; c < band.size(); ++c) {
      const std::array<int, 64>& counts = counts_[c];
      if (counts == std::array<int, 64>{}) continue;
      for (Block& block : std::span(band[c].blocks, &band[c].at(0, band[c].height))) {
        for (int k = 0; k < 64; ++k) {
          block[k] = static_cast<int16_t>(restore ? block[k] << counts[k] : block[k] >> counts[k]);
        }
      }
    }
  }

 private:
  Grid grid_;
  std::array<std::array<int, 64>, kMaxComponents> counts_{};
};

int slice_count(const Piece& piece) { return std::min(part_count(piece.length), piece.grid.rows); }

// A progressive image is held whole, so its payload is padded to this size: a few bytes must not be
// able to claim much memory. Only a large, blank image needs any padding.
size_t least_payload(const Piece& piece) {
  return std::max<int64_t>(0, piece.grid.blocks() - (32 << 20) / int{sizeof(Block)}) / 64;
}

// Codes one of the horizontal slices of a progressive image; it decodes if there is an input.
Bytes code_slice(const Piece& piece, const Coefficients& image, int slice, model::Settings settings,
                 const ByteView* input) {
  const UnsentBits unsent(piece);
  Grid grid = unsent.coarser_grid();
  const int first = piece.grid.rows * slice / slice_count(piece);
  grid.rows = piece.grid.rows * (slice + 1) / slice_count(piece) - first;
  const auto coder = model::make_coder(settings, grid, input);
  const int step = band_rows(grid);
  for (int row = 0; row < grid.rows; row += step) {
    const Band band = image.band(first + row, std::min(step, grid.rows - row));
    if (input == nullptr) unsent.shift(band, false);
    coder->code(band);
    if (input != nullptr) unsent.shift(band, true);
  }
  return coder->finish();
}

}  // namespace

Bytes encode(const Found& found, model::Settings settings, int threads) {
  const Piece& piece = found.piece;
  if (piece.progressive) {
    std::vector<Bytes> slices(slice_count(piece));
    parallel_for(slice_count(piece), threads, [&](int slice) {
      slices[slice] = code_slice(piece, *found.progressive, slice, settings, nullptr);
    });
    ByteWriter out;
    for (const Bytes& slice : slices) out.bytes(slice);
    Bytes payload = out.take();
    payload.resize(std::max(payload.size(), least_payload(piece)));
    return payload;
  }
  const auto coder = model::make_coder(settings, piece.grid, nullptr);
  std::span<const Token> tokens = found.tokens;
  for_each_band(piece.grid, [&](const Band& band, int rows) {
    tokens = expand(tokens, piece, band, rows);
    coder->code(band);
  });
  return coder->finish();
}

void decode(const Piece& piece, ByteView payload, model::Settings settings, int threads,
            const Sink& sink) {
  ScanOutput out(piece.length, sink);
  if (piece.progressive) {
    require(payload.size() >= least_payload(piece), "a piece is too short for its image");
    ByteReader in(payload);
    std::vector<ByteView> slices(slice_count(piece));
    for (ByteView& slice : slices) slice = in.bytes();
    require(in.done() || payload.size() == least_payload(piece), "bytes follow the last slice");
    const Coefficients image(piece.grid);
    parallel_for(slice_count(piece), threads,
                 [&](int slice) { code_slice(piece, image, slice, settings, &slices[slice]); });
    for (const Scan& scan : piece.scans) {
      const int rows = (scan.mcus + scan.columns - 1) / scan.columns;
      ScanWriter(piece, scan, out).write(image.band(0, piece.grid.rows), rows);
    }
  } else {
    const auto coder = model::make_coder(settings, piece.grid, &payload);
    ScanWriter writer(piece, piece.scans[0], out);
    for_each_band(piece.grid, [&](const Band& band, int rows) {
      coder->code(band);
      writer.write(band, rows);
      out.flush();
    });
    coder->finish();
  }
  out.finish();
}

}  // namespace plait::jpeg
