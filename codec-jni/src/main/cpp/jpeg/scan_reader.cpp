#include "jpeg/scan_reader.h"

#include <bit>
#include <cstdlib>

#include "jpeg/scan_input.h"

namespace plait::jpeg {
namespace {

static_assert(std::endian::native == std::endian::little);

// A restart marker further away than this is taken to belong to something else.
constexpr size_t kMaxStrayBytes = 1 << 20;
constexpr int kZeroRun = 0xf0;
// Oddities take far more memory than their few bits, so they count as so many visits.
constexpr int64_t kInterruptionVisits = 256;
constexpr int64_t kQuirkVisits = 32;

// The signed value of `size` bits at the top of `bits`.
int extend(uint64_t bits, int size) {
  const int value = static_cast<int>(bits >> 1 >> (63 - size));
  const int negative = static_cast<int>(bits >> 63) - 1;
  return value - (negative & ((1 << size) - 1));
}

class ScanReader {
 public:
  ScanReader(ByteView file, const Grid& grid, Scan& scan, SequentialData* data, const Band* image,
             int64_t& visits)
      : file_(file),
        scan_(scan),
        data_(data),
        image_(image),
        visits_(visits),
        slots_(mcu_slots(grid, scan)),
        per_mcu_(static_cast<int>(slots_.size())) {
    for (const ScanComponent& component : scan.components) {
      dc_tables_.emplace_back(component.dc);
      ac_tables_.emplace_back(component.ac);
    }
  }

  size_t read(size_t offset) {
    const int interval = scan_.restart_interval != 0 ? scan_.restart_interval : scan_.mcus;
    for (bool more = true; more;) {
      stop_ = std::min(scan_.mcus, mcu_ + interval);
      in_.load(file_, offset, data_ != nullptr);
      read_interval();
      more = end_interval(offset);
    }
    scan_.mcus = mcu_;
    keep_needed_quirks();
    return offset;
  }

 private:
  struct FoundQuirk {
    Quirk quirk;
    int previous_run;
  };

  // Stops after the last MCU that was whole, and outside any end-of-band run.
  void read_interval() {
    dc_ = {};
    run_left_ = previous_run_ = 0;
    size_t good_position = 0;
    size_t good_tokens = data_ != nullptr ? data_->tokens.size() : 0;
    size_t good_quirks = quirks_.size();
    int good_mcu = mcu_;
    for (; mcu_ < stop_ && read_mcu(); ++mcu_) {
      if (run_left_ > 0) continue;
      good_position = in_.position;
      good_tokens = data_ != nullptr ? data_->tokens.size() : 0;
      good_quirks = quirks_.size();
      good_mcu = mcu_ + 1;
    }
    in_.position = good_position;
    quirks_.resize(good_quirks);
    mcu_ = good_mcu;
    if (data_ != nullptr) {
      data_->tokens.resize(good_tokens);
      if (!data_->cuts.empty() && data_->cuts.back().mcu == mcu_) data_->cuts.pop_back();
    }
  }

  // Moves `offset` past the interval, and says whether another follows.
  bool end_interval(size_t& offset) {
    const int spare = static_cast<int>((8 - in_.position % 8) % 8);
    Interruption interruption{mcu_, mcu_, mcu_ == stop_, in_.take(spare), {}};
    offset = in_.file_offset(in_.position / 8);
    const size_t marker = next_marker(file_, offset);
    const int64_t missing = int64_t{stop_ - mcu_} * per_mcu_;
    visits_ -= 8 * missing * int{stop_ < scan_.mcus && marker < file_.size()};
    if (stop_ == scan_.mcus || marker == file_.size() || !is_restart(file_[marker + 1]) ||
        marker - offset > kMaxStrayBytes || visits_ < 0) {
      scan_.interruptions.push_back(interruption);
      return false;
    }
    if (spare > 0 && !padding_known_) {
      padding_known_ = true;
      scan_.pads_with_ones = interruption.padding != 0;
    }
    const int number = file_[marker + 1] & 7;
    if (mcu_ != stop_ || marker != offset || number != restart_number_ ||
        interruption.padding != (scan_.pads_with_ones ? (1 << spare) - 1 : 0)) {
      visits_ -= kInterruptionVisits;
      interruption.resume = stop_;
      interruption.bytes.assign(file_.data() + offset, file_.data() + marker + 2);
      scan_.interruptions.push_back(interruption);
      if (data_ != nullptr) data_->tokens.resize(data_->tokens.size() + missing);
    }
    restart_number_ = (number + 1) & 7;
    mcu_ = stop_;
    offset = marker + 2;
    return true;
  }

  // The writer ends a run by itself once it is as long as the scan's longest.
  void keep_needed_quirks() {
    for (const FoundQuirk& found : quirks_) {
      if (found.previous_run != scan_.longest_run) scan_.quirks.push_back(found.quirk);
    }
    visits_ -= kQuirkVisits * std::ssize(scan_.quirks);
  }

  void note_cut() {
    const int used = static_cast<int>(in_.position % 8);
    const int bits = static_cast<int>(in_.peek(in_.position - used) >> 56) >> (8 - used);
    const int phase = scan_.restart_interval != 0 ? mcu_ % scan_.restart_interval : 0;
    data_->cuts.push_back({mcu_, in_.file_offset(in_.position / 8), data_->tokens.size(),
                           scan_.interruptions.size(), quirks_.size(),
                           Handover{used, bits, phase, restart_number_, dc_}});
  }

  bool read_mcu() {
    const int column = mcu_ % scan_.columns;
    const int row = mcu_ / scan_.columns;
    if (data_ != nullptr && column == 0) note_cut();
    if ((visits_ -= per_mcu_) < 0 || mcu_ >= INT32_MAX / per_mcu_) return false;
    block_ = mcu_ * per_mcu_;
    for (const Slot& slot : slots_) {
      bool whole = false;
      if (data_ != nullptr) {
        whole = read_sequential_block(slot.member);
      } else {
        Block& block = (*image_)[slot.plane].at(column * slot.h + slot.x, row * slot.v + slot.y);
        whole = scan_.first == 0 ? read_progressive_dc(slot.member, block) : read_band(block);
      }
      if (!whole || in_.overran()) return false;
      ++block_;
    }
    return true;
  }

  bool read_dc(int member) {
    const uint64_t bits = in_.peek(in_.position);
    const Code code = dc_tables_[member].match(bits);
    if (code.length == 0 || code.symbol > 15) return false;
    in_.position += code.length + code.symbol;
    dc_[member] = static_cast<int16_t>(dc_[member] + extend(bits << code.length, code.symbol));
    return true;
  }

  bool read_sequential_block(int member) {
    if (!read_dc(member)) return false;
    std::array<Token, 64> tokens;
    tokens[0] = {0, dc_[member]};
    int count = 1;
    const HuffmanDecoder& table = ac_tables_[member];
    size_t position = in_.position;
    int k = 1;
    while (k < 64) {
      const uint64_t bits = in_.peek(position);
      const Code code = table.match(bits);
      const int size = code.symbol & 15;
      position += code.length + size;
      if (size != 0) {
        k += code.symbol >> 4;
        if (k > 63) return false;
        tokens[count++] = {static_cast<int16_t>(k++),
                           static_cast<int16_t>(extend(bits << code.length, size))};
      } else if (code.symbol == kZeroRun && k <= 48) {
        k += 16;
      } else if (code.symbol == 0 && code.length != 0) {
        break;
      } else {
        return false;
      }
    }
    in_.position = position;
    note_zero_runs((k - 1 - tokens[count - 1].position) / 16);
    data_->tokens.insert(data_->tokens.end(), tokens.begin(), tokens.begin() + count);
    return true;
  }

  void note_zero_runs(int count) {
    if (count == 0) return;
    visits_ -= kQuirkVisits;
    quirks_.push_back({{block_, count}, 0});
  }

  bool read_progressive_dc(int member, Block& block) {
    if (scan_.refines) {
      block[0] = static_cast<int16_t>(block[0] | in_.take(1) << scan_.low_bit);
      return true;
    }
    if (!read_dc(member)) return false;
    const int value = dc_[member] * (1 << scan_.low_bit);
    if (std::abs(value) >= 1 << 14) return false;
    block[0] = static_cast<int16_t>(value);
    return true;
  }

  bool read_band(Block& block) {
    int k = scan_.first;
    int zero_runs = 0;
    while (run_left_ == 0 && k <= scan_.last) {
      const Code code = ac_tables_[0].match(in_.peek(in_.position));
      if (code.length == 0) return false;
      in_.position += code.length;
      const int zeros = code.symbol >> 4;
      const int size = code.symbol & 15;
      if (size == 0 && code.symbol != kZeroRun) {
        if (!start_run(zeros, k == scan_.first)) return false;
        break;
      }
      if (size + scan_.low_bit > 15 || (scan_.refines && size > 1)) return false;
      const int value = extend(in_.peek(in_.position), size);
      in_.position += size;
      k = pass_zeros(block, k, zeros);
      if (k > scan_.last) return false;
      block[k++] = static_cast<int16_t>(value * (1 << scan_.low_bit));
      zero_runs = size == 0 ? zero_runs + 1 : 0;
      previous_run_ = 0;
    }
    note_zero_runs(zero_runs);
    if (run_left_ > 0) {
      pass_zeros(block, k, 64);
      --run_left_;
    }
    return true;
  }

  bool start_run(int size, bool at_block_start) {
    const int run = (1 << size) + in_.take(size);
    if (run > stop_ - mcu_) return false;
    if (at_block_start && previous_run_ > 0) quirks_.push_back({{block_, 0}, previous_run_});
    run_left_ = previous_run_ = run;
    scan_.longest_run = std::max(scan_.longest_run, run);
    return true;
  }

  // Finds the zero that has `zeros` zeros before it, refining the coefficients on the way.
  int pass_zeros(Block& block, int k, int zeros) {
    if (!scan_.refines) return k + zeros;
    for (; k <= scan_.last; ++k) {
      if (block[k] != 0) {
        const int step = in_.take(1) << scan_.low_bit;
        block[k] = static_cast<int16_t>(block[k] + (block[k] > 0 ? step : -step));
      } else if (zeros-- == 0) {
        break;
      }
    }
    return k;
  }

  ByteView file_;
  Scan& scan_;
  SequentialData* data_;  // Null for a progressive scan,
  const Band* image_;     // and this for a sequential one.
  int64_t& visits_;
  std::vector<Slot> slots_;
  int per_mcu_;
  std::vector<HuffmanDecoder> dc_tables_;
  std::vector<HuffmanDecoder> ac_tables_;
  ScanInput in_;
  std::vector<FoundQuirk> quirks_;
  std::array<int16_t, kMaxComponents> dc_{};
  int mcu_ = 0;
  int stop_ = 0;
  int block_ = 0;
  int run_left_ = 0;
  int previous_run_ = 0;  // Its length, if the last code read was an end-of-band run.
  int restart_number_ = 0;
  bool padding_known_ = false;
};

}  // namespace

size_t read_sequential(ByteView file, size_t start, const Grid& grid, Scan& scan,
                       SequentialData& data, int64_t& visits) {
  return ScanReader(file, grid, scan, &data, nullptr, visits).read(start);
}

size_t read_progressive(ByteView file, size_t start, const Grid& grid, Scan& scan,
                        const Band& image, int64_t& visits) {
  return ScanReader(file, grid, scan, nullptr, &image, visits).read(start);
}

}  // namespace plait::jpeg
