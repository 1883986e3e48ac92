#include "jpeg/finder.h"

#include <algorithm>
#include <cstring>

#include "jpeg/headers.h"
#include "jpeg/scan_input.h"

namespace plait::jpeg {
namespace {

constexpr int kMaxNesting = 3;
// Images that start later than this wait for the next search, which bounds the memory of each.
constexpr size_t kEnough = 8 << 20;
constexpr size_t kMaxPartBytes = 2 << 20;
constexpr size_t kMinPartBytes = 96 << 10;
// Setting up a scan's tables and model takes about as long as visiting so many blocks.
constexpr int64_t kScanVisits = 4096;
constexpr int kStartOfImage = 0xd8;
constexpr int kEndOfImage = 0xd9;
constexpr int kStartOfScan = 0xda;

size_t next_image(ByteView file, size_t from) {
  for (; from + 3 < file.size(); ++from) {
    const void* found = std::memchr(file.data() + from, 0xff, file.size() - 3 - from);
    if (found == nullptr) break;
    from = static_cast<const uint8_t*>(found) - file.data();
    if (file[from + 1] == kStartOfImage && file[from + 2] == 0xff && file[from + 3] >= 0xc0) {
      return from;
    }
  }
  return file.size();
}

// How many of the last bytes could be the first of an image.
size_t cut_start(ByteView file) {
  static constexpr std::array<uint8_t, 3> kStart = {0xff, kStartOfImage, 0xff};
  size_t count = file.size() > kStart.size() ? kStart.size() : 0;
  while (!std::equal(kStart.begin(), kStart.begin() + count, file.last(count).begin())) --count;
  return count;
}

// The part of a sequential scan between two cuts.
Scan between(const Scan& whole, const Cut& from, const Cut& to, int blocks_per_mcu) {
  Scan scan;
  scan.components = whole.components;
  scan.columns = whole.columns;
  scan.mcus = to.mcu - from.mcu;
  scan.restart_interval = whole.restart_interval;
  scan.pads_with_ones = whole.pads_with_ones;
  scan.handover = from.handover;
  for (size_t i = from.interruption; i < to.interruption; ++i) {
    Interruption& interruption = scan.interruptions.emplace_back(whole.interruptions[i]);
    interruption.at -= from.mcu;
    interruption.resume -= from.mcu;
  }
  for (size_t i = from.quirk; i < to.quirk; ++i) {
    scan.quirks.emplace_back(whole.quirks[i]).block -= from.mcu * blocks_per_mcu;
  }
  return scan;
}

class Finder {
 public:
  Finder(size_t size, int longest_piece)
      : visits_(max_visits(std::min(size, 2 * kEnough))),
        blocks_(std::min(max_blocks(size), kMaxProgressiveBlocks)),
        longest_piece_(longest_piece) {}

  Findings find(ByteView file, bool more_follows) {
    for (size_t at = 0; (at = next_image(file, at)) < file.size() && visits_ > 0;) {
      const size_t start = at;
      if (start >= kEnough) return {std::move(found_), start};
      const size_t count = found_.size();
      at = read_image(file, at + 2, 0);
      if (more_follows && start > 0 && at + 4 > file.size()) {
        found_.resize(count);
        return {std::move(found_), start};
      }
    }
    size_t end = file.size() - (more_follows ? cut_start(file) : 0);
    if (!found_.empty()) end = std::max(end, found_.back().offset + found_.back().piece.length);
    return {std::move(found_), end};
  }

 private:
  // `file` always starts where the input does, and ends where the search must.
  void search(ByteView file, size_t from, int depth) {
    while ((from = next_image(file, from)) < file.size() && visits_ > 0) {
      from = read_image(file, from + 2, depth);
    }
  }

  size_t read_image(ByteView file, size_t at, int depth) {
    Headers headers;
    Found image;  // Grows scan by scan, if the image is progressive.
    while ((at = next_marker(file, at)) + 4 <= file.size()) {
      const int marker = file[at + 1];
      if (marker == kStartOfImage || marker == kEndOfImage) break;
      at += 2;
      const size_t length = file[at] << 8 | file[at + 1];
      if (is_restart(marker) || length < 2) continue;
      const size_t end = std::min(file.size(), at + length);
      const ByteView body = file.subspan(at + 2, end - at - 2);
      if (end == file.size() && marker < 0xe0) {
        at = end;
      } else if (marker == kStartOfScan) {
        std::optional<Scan> scan = headers.read_scan(body);
        if (!scan || (visits_ -= kScanVisits) < 0) break;
        at = end;
        if (!headers.progressive()) {
          at = add_sequential(file, at, headers.grid(), *scan);
        } else if (!add_progressive(file, at, headers.grid(), *scan, image)) {
          break;
        }
      } else {
        if (!headers.read(marker, body)) break;
        if (marker >= 0xe0 && depth < kMaxNesting && !image.progressive) {
          search(file.first(end), at + 2, depth + 1);
        }
        at = end;
      }
    }
    if (image.progressive) add(std::move(image));
    return at;
  }

  bool add_progressive(ByteView file, size_t& at, const Grid& grid, Scan& scan, Found& image) {
    Piece& piece = image.piece;
    if (!image.progressive) {
      if (grid.blocks() > blocks_) return false;
      blocks_ -= grid.blocks();
      image.offset = at;
      image.progressive = std::make_shared<Coefficients>(grid);
      piece.progressive = true;
    }
    file = file.first(std::min(file.size(), image.offset + longest_piece_));
    if (piece.scans.size() == kMaxScans || at > file.size()) return false;
    piece.grid = grid;  // Quantization tables may come late.
    scan.before.assign(file.data() + image.offset + piece.length, file.data() + at);
    at = read_progressive(file, at, grid, scan, image.progressive->band(0, grid.rows), visits_);
    piece.length = static_cast<int>(at - image.offset);
    piece.scans.push_back(std::move(scan));
    return true;
  }

  // Each sequential scan is an image of its own, so that none needs more than a band of memory.
  size_t add_sequential(ByteView file, size_t start, const Grid& image, Scan& scan) {
    Grid grid{scan.columns, 0, {}};
    for (ScanComponent& member : scan.components) {
      Component& component = grid.components.emplace_back(image.components[member.index]);
      if (scan.components.size() == 1) component.h = component.v = 1;
      member.index = static_cast<int>(grid.components.size()) - 1;
    }
    const auto data = std::make_shared<SequentialData>();
    const size_t end = read_sequential(file, start, grid, scan, *data, visits_);
    const Cut last{scan.mcus,          end, data->tokens.size(), scan.interruptions.size(),
                   scan.quirks.size(), {}};
    // The pieces must not keep these: a narrow image has 256 bytes of them for each of its own.
    const std::vector<Cut> cuts = std::move(data->cuts);
    const int parts = part_count(end - start);
    Cut from{0, start, 0, 0, 0, {}};
    for (int part = 1; part <= parts; ++part) {
      const size_t target = start + (end - start) * part / parts;
      const auto next = std::partition_point(cuts.begin(), cuts.end(),
                                             [&](const Cut& cut) { return cut.offset < target; });
      const Cut& to = part == parts || next == cuts.end() ? last : *next;
      if (to.mcu == from.mcu) continue;
      grid.rows = (to.mcu - from.mcu + grid.columns - 1) / grid.columns;
      Piece piece{false, static_cast<int>(to.offset - from.offset), grid, {}};
      piece.scans.push_back(between(scan, from, to, grid.blocks_per_mcu()));
      const auto tokens = std::span(data->tokens).subspan(from.token, to.token - from.token);
      add({from.offset, std::move(piece), data, tokens, nullptr});
      from = to;
    }
    return end;
  }

  void add(Found found) {
    const Piece& piece = found.piece;
    if (piece.length > 0 && piece.length <= longest_piece_ && is_in_proportion(piece)) {
      found_.push_back(std::move(found));
    }
  }

  int64_t visits_;
  int64_t blocks_;
  int longest_piece_;
  std::vector<Found> found_;
};

}  // namespace

Findings find_pieces(ByteView file, Search search) {
  require(file.size() <= kMaxLength, "too many bytes at once");
  return Finder(file.size(), search.longest_piece).find(file, search.more_follows);
}

// An even number, so that two threads finish together.
int part_count(size_t bytes) {
  return bytes < 2 * kMinPartBytes ? 1 : 2 * static_cast<int>(1 + bytes / (2 * kMaxPartBytes));
}

std::span<const Token> expand(std::span<const Token> tokens, const Piece& piece, const Band& band,
                              int rows) {
  const std::vector<Slot> slots = mcu_slots(piece.grid, piece.scans[0]);
  size_t next = 0;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < piece.grid.columns; ++column) {
      for (const Slot& slot : slots) {
        Block& block = band[slot.plane].at(column * slot.h + slot.x, row * slot.v + slot.y);
        block = {};
        if (next == tokens.size()) continue;
        do {
          block[tokens[next].position] = tokens[next].value;
        } while (++next < tokens.size() && tokens[next].position != 0);
      }
    }
  }
  return tokens.subspan(next);
}

}  // namespace plait::jpeg
