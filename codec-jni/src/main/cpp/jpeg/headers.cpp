#include "jpeg/headers.h"

#include <algorithm>
#include <numeric>

namespace plait::jpeg {
namespace {

int word(ByteView body, size_t at) { return body[at] << 8 | body[at + 1]; }

int divide_up(int value, int by) { return (value + by - 1) / by; }

}  // namespace

Headers::Headers() {
  for (int kind = 0; kind < 2; ++kind) {
    for (int id = 0; id < 2; ++id) huffman_[kind][id] = standard_table(kind == 1, id == 1);
  }
}

bool Headers::read(int marker, ByteView body) {
  switch (marker) {
    case 0xc0:
    case 0xc1:
    case 0xc2:
      progressive_ = marker == 0xc2;
      return members_.empty() && read_frame(body);
    case 0xc4:
      read_huffman_tables(body);
      return true;
    case 0xdb:
      read_quant_tables(body);
      return true;
    case 0xdd:
      if (body.size() >= 2) restart_interval_ = word(body, 0);
      return true;
    default:
      return marker > 0xcf;  // The others are lossless, hierarchical or arithmetic.
  }
}

bool Headers::read_frame(ByteView body) {
  if (body.size() < 6 || body[0] != 8) return false;
  // A height of 0 is given after the scan, which then reads like one that was cut short.
  height_ = word(body, 1) != 0 ? word(body, 1) : 65535;
  width_ = word(body, 3);
  const size_t count = body[5];
  if (width_ == 0 || count == 0 || count > kMaxComponents || body.size() < 6 + 3 * count) {
    return false;
  }
  for (size_t at = 6; at < 6 + 3 * count; at += 3) {
    Member member{body[at], body[at + 1] >> 4, body[at + 1] & 15, body[at + 2] & 3, {}};
    if (member.h < 1 || member.h > 4 || member.v < 1 || member.v > 4) return false;
    if (count == 1) member.h = member.v = 1;
    member.low_bit.fill(-1);
    max_h_ = std::max(max_h_, member.h);
    max_v_ = std::max(max_v_, member.v);
    members_.push_back(member);
  }
  return true;
}

void Headers::read_huffman_tables(ByteView body) {
  while (body.size() >= 17) {
    const size_t size = std::accumulate(body.begin() + 1, body.begin() + 17, size_t{16});
    if (body.size() <= size) return;
    const HuffmanSpec spec(body.data() + 1, body.data() + 1 + size);
    huffman_[body[0] >> 4 & 1][body[0] & 3] = is_valid(spec) ? spec : HuffmanSpec{};
    body = body.subspan(1 + size);
  }
}

void Headers::read_quant_tables(ByteView body) {
  while (!body.empty()) {
    const size_t width = body[0] >> 4 == 0 ? 1 : 2;
    if (body.size() <= 64 * width) return;
    for (size_t k = 0; k < 64; ++k) {
      quant_[body[0] & 3][k] = width == 1 ? body[1 + k] : word(body, 1 + 2 * k);
    }
    body = body.subspan(1 + 64 * width);
  }
}

Grid Headers::grid() const {
  Grid grid{divide_up(width_, 8 * max_h_), divide_up(height_, 8 * max_v_), {}};
  for (const Member& member : members_) {
    grid.components.push_back({member.h, member.v, quant_[member.quant_table]});
  }
  return grid;
}

std::optional<Scan> Headers::read_scan(ByteView body) {
  const size_t count = body.empty() ? 0 : body[0];
  if (count == 0 || count > members_.size() || body.size() < 4 + 2 * count) return {};
  Scan scan;
  scan.restart_interval = restart_interval_;
  const ByteView selection = body.subspan(1 + 2 * count);
  const int high_bit = selection[2] >> 4;
  // Sequential decoders ignore these fields, and some encoders leave them zero.
  if (progressive_) {
    scan.first = selection[0];
    scan.last = selection[1];
    scan.low_bit = selection[2] & 15;
    scan.refines = high_bit != 0;
  }
  unsigned taken = 0;  // Some encoders give all components the same id.
  for (size_t at = 1; at < 1 + 2 * count; at += 2) {
    size_t index = 0;
    while (index < members_.size() && (members_[index].id != body[at] || (taken >> index & 1))) {
      ++index;
    }
    if (index == members_.size()) return {};
    taken |= 1U << index;
    ScanComponent& component = scan.components.emplace_back();
    component.index = static_cast<int>(index);
    if (scan.first == 0 && !scan.refines) component.dc = huffman_[0][body[at + 1] >> 4 & 3];
    if (scan.last > 0) component.ac = huffman_[1][body[at + 1] & 3];
  }
  if (progressive_ && !advance_progression(scan, high_bit)) return {};
  const Member& first = members_[scan.components[0].index];
  scan.columns = divide_up(width_ * (count == 1 ? first.h : 1), 8 * max_h_);
  scan.mcus = scan.columns * divide_up(height_ * (count == 1 ? first.v : 1), 8 * max_v_);
  return scan;
}

// The writer derives every scan from the final coefficients, so no bit may be sent twice.
bool Headers::advance_progression(const Scan& scan, int high_bit) {
  const bool band_valid =
      scan.first == 0 ? scan.last == 0
                      : scan.first <= scan.last && scan.last < 64 && scan.components.size() == 1;
  if (!band_valid || scan.low_bit > 13 || (scan.refines && high_bit != scan.low_bit + 1)) {
    return false;
  }
  for (const ScanComponent& component : scan.components) {
    for (int k = scan.first; k <= scan.last; ++k) {
      int& low_bit = members_[component.index].low_bit[k];
      if (low_bit != (scan.refines ? high_bit : -1)) return false;
      low_bit = scan.low_bit;
    }
  }
  return true;
}

}  // namespace plait::jpeg
