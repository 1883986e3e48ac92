// Runs one coefficient's network, and adapts its last layer and linear predictors to the image.
#pragma once

#include "model/channel.h"

namespace plait::model::PLAIT_ISA {

// Everything that is computed for one coefficient. Learning reads it afterwards.
template <typename Network>
struct Pass {
  static constexpr int kFirstUnits = decltype(Network::first)::kUnits;

  std::array<std::array<Lanes, kTaps>, kPredictors> taps{};  // Dequantized, Q4.
  std::array<Lanes, kPredictors> predictions{};              // Dequantized, Q3.
  std::array<Lanes, Network::kInputs / 2> inputs{};
  std::array<Lanes, kFirstUnits / 2> middle{};
  std::array<Lanes, Network::kHidden> hidden{};
  std::array<Lanes, kOutputs> outputs{};
  Lanes mean{};  // Dequantized, Q4.
  Lanes base{};
  int network = 0;
  int step = 1;
};

// What an image has added to a Head: 12 bits finer than its weights.
template <typename Network>
struct Adaptation {
  std::array<uint32_t, Network::kHidden> spread{};
  std::array<std::array<uint32_t, kTaps>, kPredictors> taps{};
  int visits = 0;
};

template <size_t kCount>
std::array<int16_t, kCount> adapted(const std::array<int16_t, kCount>& weights,
                                    const std::array<uint32_t, kCount>& changes) {
  std::array<int16_t, kCount> sums;
  for (size_t i = 0; i < kCount; i += kLanes) {
    store(&sums[i], load(&weights[i]) + narrow(&changes[i]));
  }
  return sums;
}

template <size_t kCount>
Lanes weigh(const std::array<Lanes, kCount>& inputs, const std::array<int16_t, kCount>& weights) {
  Lanes sum{};
  for (size_t i = 0; i < kCount; ++i) sum = sum + scale(inputs[i], splat(weights[i]));
  return sum;
}

// Calls take(unit, sum) for the units in order.
template <typename Layer, typename Take>
void run(const Layer& layer, const std::array<Lanes, Layer::kInputs / 2>& inputs,
         const Take& take) {
  const int16_t* weights = layer.pairs.data();
  for (int first = 0; first < Layer::kUnits; first += 8) {
    std::array<Lanes, 8> sums;
    for (int i = 0; i < 8; ++i) sums[i] = splat(layer.biases[first + i]);
#pragma GCC unroll 2
    for (const Lanes& pair : inputs) {
      for (Lanes& sum : sums) sum = sum + multiply_pairs(pair, splat(*weights++));
    }
    for (int i = 0; i < 8; i += 2)
      take(first + i, max(sums[i], Lanes{}), max(sums[i + 1], Lanes{}));
  }
}

template <typename Network>
void predict(const Network& network, const Adaptation<Network>& adaptation, Pass<Network>& pass) {
  for (int i = 0; i < kPredictors; ++i) {
    pass.predictions[i] = weigh(pass.taps[i], adapted(network.head.taps[i], adaptation.taps[i]));
  }
}

template <typename Network>
void evaluate(const Network& network, const Adaptation<Network>& adaptation, Pass<Network>& pass) {
  const auto to_hidden = [&](int unit, Lanes a, Lanes b) {
    pass.hidden[unit] = a;
    pass.hidden[unit + 1] = b;
  };
  if constexpr (Network::kDeep) {
    run(network.first, pass.inputs, [&](int unit, Lanes a, Lanes b) {
      pass.middle[unit / 2] = min(a >> 6, splat(127)) | min(b >> 6, splat(127)) << 8;
    });
    run(network.second, pass.middle, to_hidden);
  } else {
    run(network.first, pass.inputs, to_hidden);
  }
  pass.hidden.back() = splat(1 << 11);  // Its weights are the biases.
  const auto& weights = network.head.outputs;
  pass.outputs[kSpreadOutput] =
      weigh(pass.hidden, adapted(weights[kSpreadOutput], adaptation.spread));
  for (int i = kTailOutput; i < kOutputs; ++i) pass.outputs[i] = weigh(pass.hidden, weights[i]);
  Lanes mean{};
  for (int i = 0; i < kPredictors; ++i) {
    const Lanes gate = clamp(pass.outputs[kFirstGate + i], -512, 511) << 6;  // Less one.
    mean = mean + pass.predictions[i] + scale(pass.predictions[i], gate);
  }
  pass.mean = add_saturating(mean, mean);
}

// The spread output is in octaves.
template <typename Network>
Lanes spread_of(const Pass<Network>& pass) {
  return clamp((pass.outputs[kSpreadOutput] >> 6) + splat(kUnitSpread), 0,
               kSpreads + 8 * kMaxShift - 1);
}

template <typename Network>
Lanes tail_of(const Pass<Network>& pass) {
  return clamp((pass.outputs[kTailOutput] >> 8) + splat(kTails / 2), 0, kTails - 1);
}

// One step of gradient descent, in ever smaller steps. Taps are measured in spreads and limited,
// so that an edge counts no more than a wall.
template <typename Network>
void learn(const Pass<Network>& pass, Lanes gradients, int step_eighths,
           Adaptation<Network>& adaptation) {
  const int visits = adaptation.visits++;
  const int slower = int{visits >= 256} + int{visits >= 1024};
  const Lanes by_spread = gradients << 8 >> 8;
  for (int i = 0; i < Network::kHidden; i += 8) {
    accumulate(&adaptation.spread[i], &pass.hidden[i], by_spread, 1 + slower);
  }
  const Lanes eighths = clamp(spread_of(pass) + splat(step_eighths + 32 - kUnitSpread), 25, 95);
  const Lanes most = exponential(eighths + splat(24));
  const Lanes by_mean = scale(gradients & splat(0xff00), exponential(splat(144) - eighths));
  for (int i = 0; i < kPredictors; ++i) {
    std::array<Lanes, kTaps> limited;
    for (int j = 0; j < kTaps; ++j) limited[j] = limit(pass.taps[i][j], most);
    for (int j = 0; j < kTaps; j += 8) {
      accumulate(&adaptation.taps[i][j], &limited[j], by_mean, 2 + slower);
    }
  }
}

}  // namespace plait::model::PLAIT_ISA
