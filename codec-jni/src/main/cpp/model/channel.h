// Where the model meets the coder: a forecast goes in, and coefficients go in or come out. The
// model is the same code in both directions.
#pragma once

#include <bit>

#include "model/lanes.h"
#include "model/rans.h"

namespace plait::model::PLAIT_ISA {

// A coefficient x is coded as offset = (x - origin) * sign. Its `shift` low bits go as they are,
// and the rest picks a symbol of the row.
struct Forecast {
  Lanes origin;
  Lanes sign;
  Lanes shift;
  Lanes row;  // The index of its first symbol, unsigned.

  // The mean is in Q4.
  Forecast(Lanes mean, Lanes spread, Lanes tail) {
    const Lanes excess = spread - splat(kUnitSpread);
    shift = max(excess >> 3, Lanes{});
    const Lanes lowest = mean + splat(16) - (power_of_two(shift) << 3);
    origin = lowest >> 4;
    const Lanes fraction = ((lowest & splat(15)) - splat(8)) & greater(splat(1), shift);
    sign = (fraction >> 15) | splat(1);
    row = ((tail * splat(kSpreads) + spread - (shift << 3)) * splat(kFractions) +
           min(abs(fraction), splat(kFractions - 1))) *
          splat(kSymbols);
  }
};

// How many of a step's coefficients are coded, in fours. The rest are zero in all of its blocks.
class ExtentModel {
 public:
  ExtentModel() {
    for (int i = 0; i <= kSymbols; ++i) starts_[i] = i * kCertain / kSymbols;
  }

  Interval interval(int symbol) const {
    return {static_cast<uint16_t>(starts_[symbol]),
            static_cast<uint16_t>(starts_[symbol + 1] - starts_[symbol])};
  }

  int find(int slot) const {
    int symbol = 0;
    for (int i = 1; i < kSymbols; ++i) symbol += int{starts_[i] <= slot};
    return symbol;
  }

  // Moving towards starts that are two apart keeps every interval open, however it rounds.
  void learn(int symbol) {
    const int rate = std::bit_width(seen_ += seen_ < 64 ? 1 : 0);
    for (int i = 1; i < kSymbols; ++i) {
      const int target = i <= symbol ? 2 * i : kCertain - 2 * (kSymbols - i);
      starts_[i] += (target - starts_[i]) >> rate;
    }
  }

 private:
  std::array<int, kSymbols + 1> starts_{};
  unsigned seen_ = 1;
};

struct Coded {
  Lanes coefficients;
  Lanes gradients;  // As in Distributions.
};

inline Interval interval_at(const Distributions& table, size_t index) {
  const int start = table.starts[index];
  return {static_cast<uint16_t>(start),
          static_cast<uint16_t>((table.starts[index + 1] - start) & (kCertain - 1))};
}

inline Numbers numbers(Lanes a) {
  Numbers all;
  store(all.data(), a);
  return all;
}

// Calls visit(i) for each lane of the span in which a comparison held.
template <typename Visit>
void for_each_lane(Lanes mask, Span span, const Visit& visit) {
  uint64_t bits = even_bits(mask) & ((uint64_t{1} << 2 * span.end) - (1U << 2 * span.first));
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits) / 2);
}

class Encoder {
 public:
  static constexpr bool kDecodes = false;
  static constexpr bool kTrains = false;

  int code_extent(const ExtentModel& model, int extent) {
    *out_.append(1) = model.interval(extent);
    return extent;
  }

  Coded code(const Distributions& table, const Forecast& forecast, Span span, Lanes coefficients) {
    const Lanes offset = with_sign(coefficients - forecast.origin, forecast.sign);
    const Lanes plain = min_unsigned(offset + splat(kCentre), splat(kEscape));
    const Numbers offsets = numbers(offset);
    const Numbers shifts = numbers(forecast.shift);
    const Numbers rows = numbers(forecast.row);
    Numbers symbols = numbers(plain);
    for_each_lane(
        greater(forecast.shift, Lanes{}) | greater(plain, splat(kEscape - 1)), span, [&](int i) {
          const int high = offsets[i] >> shifts[i];
          out_.put_bits(offsets[i] & ((1 << shifts[i]) - 1), shifts[i]);
          symbols[i] = static_cast<int16_t>(std::abs(high) <= kCentre ? high + kCentre : kEscape);
          if (symbols[i] == kEscape) put_escaped(high);
        });
    Interval* intervals = out_.append(span.end - span.first);
    Numbers gradients{};
    span.for_each([&](int i) {
      const size_t index = static_cast<uint16_t>(rows[i]) + symbols[i];
      *intervals++ = interval_at(table, index);
      gradients[i] = table.gradients[index];
    });
    return {coefficients, load(gradients.data())};
  }

  Bytes finish() { return out_.finish(); }

 private:
  // A sign, and an exponential Golomb code of order 1.
  void put_escaped(int value) {
    const unsigned rest = std::abs(value) - kCentre + 1;
    const int width = 31 - std::countl_zero(rest);
    out_.put_bits((value < 0 ? 1 : 0) | 1U << width, width + 1);
    out_.put_bits(rest - (1U << width), width);
  }

  RansEncoder out_;
};

class Decoder {
 public:
  static constexpr bool kDecodes = true;
  static constexpr bool kTrains = false;

  explicit Decoder(ByteView input) : in_(input) {}

  int code_extent(const ExtentModel& model, int extent) {
    in_.take({0, 1}, [&](int, int slot) { return model.interval(extent = model.find(slot)); });
    return extent;
  }

  Coded code(const Distributions& table, const Forecast& forecast, Span span,
             Lanes /*coefficients*/) {
    const Numbers rows = numbers(forecast.row);
    Numbers symbols{};
    Numbers gradients{};
    in_.take(span, [&](int i, int slot) {
      const size_t row = static_cast<uint16_t>(rows[i]);
      const int symbol = last_at_most(&table.starts[row], slot);
      symbols[i] = static_cast<int16_t>(symbol);
      gradients[i] = table.gradients[row + symbol];
      return interval_at(table, row + symbol);
    });
    const Lanes symbol = load(symbols.data());
    Lanes offset = symbol - splat(kCentre);
    const Lanes longer = greater(forecast.shift, Lanes{}) | greater(symbol, splat(kEscape - 1));
    if (even_bits(longer) != 0) {
      const Numbers shifts = numbers(forecast.shift);
      Numbers offsets = numbers(offset);
      for_each_lane(longer, span, [&](int i) {
        const uint32_t low = in_.take_bits(shifts[i]);
        const int high = symbols[i] == kEscape ? take_escaped() : offsets[i];
        offsets[i] = static_cast<int16_t>(high << shifts[i] | low);
      });
      offset = load(offsets.data());
    }
    return {forecast.origin + with_sign(offset, forecast.sign), load(gradients.data())};
  }

  Bytes finish() const {
    in_.finish();
    return {};
  }

 private:
  int take_escaped() {
    const bool negative = in_.take_bits(1) != 0;
    int width = 1;
    while (in_.take_bits(1) == 0) require(++width < 16, "a coefficient is out of range");
    const int magnitude = (1 << width) + static_cast<int>(in_.take_bits(width)) + kCentre - 1;
    return negative ? -magnitude : magnitude;
  }

  RansDecoder in_;
};

}  // namespace plait::model::PLAIT_ISA
