#include "jpeg/piece.h"

namespace plait::jpeg {
namespace {

constexpr int kMaxSide = 8192;
constexpr int kOwnTable = 4;

void write_table(ByteWriter& out, const HuffmanSpec& spec) {
  int choice = 0;
  while (choice < kOwnTable && spec != standard_table(choice >= 2, choice % 2 == 1)) ++choice;
  out.number(choice);
  if (choice == kOwnTable) out.bytes(spec);
}

Bytes copy(ByteView view) { return {view.begin(), view.end()}; }

HuffmanSpec read_table(ByteReader& in) {
  const int choice = in.number(0, kOwnTable);
  if (choice < kOwnTable) return standard_table(choice >= 2, choice % 2 == 1);
  HuffmanSpec spec = copy(in.bytes());
  require(spec.empty() || is_valid(spec), "a Huffman table is invalid");
  return spec;
}

void write_scan(ByteWriter& out, const Scan& scan) {
  out.bytes(scan.before);
  out.number(scan.components.size());
  for (const ScanComponent& component : scan.components) {
    out.number(component.index);
    write_table(out, component.dc);
    write_table(out, component.ac);
  }
  const Handover& handover = scan.handover;
  for (const int field :
       {scan.columns, scan.mcus, scan.first, scan.last, scan.low_bit, int{scan.refines},
        scan.restart_interval, int{scan.pads_with_ones}, scan.longest_run, handover.bit_count,
        handover.bits, handover.restart_phase, handover.restart_number}) {
    out.number(field);
  }
  for (const int16_t dc : handover.dc) out.number(static_cast<uint16_t>(dc));
  out.number(scan.interruptions.size());
  int mcu = 0;
  for (const Interruption& interruption : scan.interruptions) {
    out.number(interruption.at - mcu);
    out.number(interruption.resume - interruption.at);
    out.number(interruption.padding * 2 + int{interruption.replaces_restart});
    out.bytes(interruption.bytes);
    mcu = interruption.resume;
  }
  out.number(scan.quirks.size());
  int block = 0;
  for (const Quirk& quirk : scan.quirks) {
    out.number(quirk.block - block);
    out.number(quirk.zero_runs);
    block = quirk.block;
  }
}

void read_oddities(ByteReader& in, Scan& scan) {
  int mcu = 0;
  for (int count = in.number(0, scan.mcus + 1); count > 0; --count) {
    Interruption& interruption = scan.interruptions.emplace_back();
    interruption.at = mcu + in.number(0, scan.mcus - mcu);
    interruption.resume = mcu = interruption.at + in.number(0, scan.mcus - interruption.at);
    const int packed = in.number(0, 255);
    interruption.padding = packed / 2;
    interruption.replaces_restart = packed % 2 == 1;
    interruption.bytes = copy(in.bytes());
  }
  int block = 0;
  for (int count = in.number(0, INT32_MAX); count > 0; --count) {
    block += in.number(0, INT32_MAX - block);
    scan.quirks.push_back({block, in.number(0, 3)});
  }
}

Scan read_scan(ByteReader& in, const Piece& piece) {
  const Grid& grid = piece.grid;
  const int planes = static_cast<int>(grid.components.size());
  Scan scan;
  scan.before = copy(in.bytes());
  scan.components.resize(in.number(piece.progressive ? 1 : planes, planes));
  for (ScanComponent& component : scan.components) {
    component.index = in.number(0, planes - 1);
    component.dc = read_table(in);
    component.ac = read_table(in);
  }
  const bool alone = scan.components.size() == 1;
  const Component& first = grid.components[scan.components[0].index];
  require(piece.progressive || !alone || first.h * first.v == 1, "a lone component is subsampled");
  scan.columns =
      in.number(piece.progressive ? 1 : grid.columns, grid.columns * (alone ? first.h : 1));
  scan.mcus = in.number(0, scan.columns * grid.rows * (alone ? first.v : 1));
  scan.first = in.number(0, 63);
  scan.last = in.number(scan.first, 63);
  scan.low_bit = in.number(0, 13);
  scan.refines = in.number(0, 1) == 1;
  scan.restart_interval = in.number(0, 65535);
  scan.pads_with_ones = in.number(0, 1) == 1;
  scan.longest_run = in.number(1, 32767);
  scan.handover.bit_count = in.number(0, 7);
  scan.handover.bits = in.number(0, (1 << scan.handover.bit_count) - 1);
  scan.handover.restart_phase = in.number(0, scan.restart_interval);
  scan.handover.restart_number = in.number(0, 7);
  for (int16_t& dc : scan.handover.dc) dc = static_cast<int16_t>(in.number(0, 65535));
  read_oddities(in, scan);
  return scan;
}

}  // namespace

std::vector<Slot> mcu_slots(const Grid& grid, const Scan& scan) {
  if (scan.components.size() == 1) return {{0, scan.components[0].index, 1, 1, 0, 0}};
  std::vector<Slot> slots;
  int member = 0;
  for (const ScanComponent& each : scan.components) {
    const Component& component = grid.components[each.index];
    for (int y = 0; y < component.v; ++y) {
      for (int x = 0; x < component.h; ++x) {
        slots.push_back({member, each.index, component.h, component.v, x, y});
      }
    }
    ++member;
  }
  return slots;
}

bool is_in_proportion(const Piece& piece) {
  int64_t visits = 0;
  for (const Scan& scan : piece.scans) {
    visits += scan.mcus * static_cast<int64_t>(mcu_slots(piece.grid, scan).size());
  }
  const int64_t blocks = piece.grid.blocks();
  return blocks <= max_blocks(piece.length) && visits <= max_visits(piece.length) &&
         (!piece.progressive || blocks <= kMaxProgressiveBlocks);
}

Bytes describe(const Piece& piece) {
  ByteWriter out;
  out.number(int{piece.progressive});
  out.number(piece.grid.columns);
  out.number(piece.grid.rows);
  out.number(piece.grid.components.size());
  for (const Component& component : piece.grid.components) {
    out.number(component.h);
    out.number(component.v);
    for (const uint16_t step : component.quant) out.number(step);
  }
  out.number(piece.scans.size());
  for (const Scan& scan : piece.scans) write_scan(out, scan);
  return out.take();
}

Piece read_description(ByteView description, int length) {
  require(length > 0 && length <= kMaxLength, "a piece's length is out of range");
  ByteReader in(description);
  Piece piece;
  piece.length = length;
  piece.progressive = in.number(0, 1) == 1;
  piece.grid.columns = in.number(1, kMaxSide);
  piece.grid.rows = in.number(1, kMaxSide);
  piece.grid.components.resize(in.number(1, kMaxComponents));
  for (Component& component : piece.grid.components) {
    component.h = in.number(1, 4);
    component.v = in.number(1, 4);
    require(piece.grid.columns * component.h < kMaxSide + 4, "an image is too wide");
    for (uint16_t& step : component.quant) step = static_cast<uint16_t>(in.number(0, 65535));
  }
  for (int count = in.number(1, piece.progressive ? kMaxScans : 1); count > 0; --count) {
    piece.scans.push_back(read_scan(in, piece));
  }
  require(in.done(), "bytes follow a description");
  require(is_in_proportion(piece), "a piece claims more blocks than its length can hold");
  return piece;
}

}  // namespace plait::jpeg
