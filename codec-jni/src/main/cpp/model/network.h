// Runs one coefficient's network, and adapts its last layer and linear predictors to the image.
#pragma once

#include "model/channel.h"

namespace plait::model::PLAIT_ISA {

// Everything that is computed for one coefficient. Learning reads it afterwards.
template <typename Network>
struct Pass {
  std::array<std::array<Lanes, kTaps>, kPredictors> taps{};  // Dequantized, Q4.
  std::array<Lanes, kPredictors> predictions{};              // Dequantized, Q3.
  std::array<Lanes, Network::kInputs / 2> inputs{};
  std::array<Lanes, Network::kMiddle / 2> middle{};
  std::array<Lanes, Network::kHidden> hidden{};
  std::array<Lanes, kOutputs> outputs{};
  Lanes mean{};  // Dequantized, Q4.
};

// What an image has added to a network: 12 bits finer than its weights.
template <typename Network>
struct Adaptation {
  std::array<uint32_t, std::max(Network::kHidden, kLanes)> spread{};
  std::array<std::array<uint32_t, kTaps>, kPredictors> taps{};
  int visits = 0;
};

template <size_t kCount>
Lanes weigh(const std::array<Lanes, kCount>& inputs, const int16_t* weights) {
  std::array<Lanes, 2> sums{};
  PLAIT_UNROLL(16)
  for (size_t i = 0; i < kCount; ++i)
    sums[i % 2] = sums[i % 2] + scale(inputs[i], splat(weights[i]));
  return sums[0] + sums[1];
}

template <size_t kCount>
Lanes weigh(const std::array<Lanes, kCount>& inputs, const int16_t* weights,
            const uint32_t* changes) {
  alignas(Lanes) std::array<int16_t, std::max<size_t>(kCount, kLanes)> adapted;
  for (size_t i = 0; i < kCount; i += kLanes) {
    store(&adapted[i], load(weights + i) + narrow(changes + i));
  }
  // Spreading a weight over the lanes is cheap from memory and dear from a register.
  asm("" : "+m"(adapted));
  return weigh(inputs, adapted.data());
}

// Calls take(unit, sum) for the units in order.
template <typename Layer, typename Take>
void run(const Layer& layer, const std::array<Lanes, Layer::kInputs / 2>& inputs,
         const Take& take) {
  const int16_t* weights = layer.pairs.data();
  for (int first = 0; first < Layer::kUnits; first += 8) {
    std::array<Lanes, 8> sums;
    for (int i = 0; i < 8; ++i) sums[i] = splat(layer.biases[first + i]);
    PLAIT_UNROLL(2)
    for (const Lanes& pair : inputs) {
      PLAIT_UNROLL(8)
      for (int i = 0; i < 8; ++i)
        sums[i] = settled(sums[i] + multiply_pairs(pair, splat(*weights++)));
    }
    for (int i = 0; i < 8; i += 2)
      take(first + i, max(sums[i], Lanes{}), max(sums[i + 1], Lanes{}));
  }
}

template <typename Network>
void predict(const Network& network, const Adaptation<Network>& adaptation, Pass<Network>& pass) {
  for (int i = 0; i < kPredictors; ++i) {
    pass.predictions[i] = weigh(pass.taps[i], network.taps[i].data(), adaptation.taps[i].data());
  }
}

template <typename Network>
void evaluate(const Network& network, const Adaptation<Network>& adaptation, Pass<Network>& pass) {
  const auto to_hidden = [&](int unit, Lanes a, Lanes b) {
    pass.hidden[unit] = a;
    pass.hidden[unit + 1] = b;
  };
  if constexpr (Network::kMiddle > 0) {
    run(network.first, pass.inputs, [&](int unit, Lanes a, Lanes b) {
      pass.middle[unit / 2] = min(a >> 6, splat(127)) | min(b >> 6, splat(127)) << 8;
    });
    run(network.second, pass.middle, to_hidden);
  } else {
    run(network.first, pass.inputs, to_hidden);
  }
  pass.hidden.back() = splat(1 << 11);  // Its weights are the biases.
  const auto& weights = network.outputs;
  pass.outputs[kSpreadOutput] =
      weigh(pass.hidden, weights[kSpreadOutput].data(), adaptation.spread.data());
  for (int i = kTailOutput; i < (Network::kPredicts ? kOutputs : kFirstGate); ++i) {
    pass.outputs[i] = weigh(pass.hidden, weights[i].data());
  }
  if constexpr (!Network::kPredicts) return;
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
    accumulate(&adaptation.spread[i], &pass.hidden[i], by_spread, slower);
  }
  // Taps learn slowly anyway, so one visit in four does nearly as well as all.
  if (!Network::kPredicts || (Network::kSight != Sight::kAll && visits % 4 != 0)) return;
  const int rate = (Network::kSight == Sight::kAll ? 5 : 4) + slower;
  const Lanes eighths = clamp(spread_of(pass) + splat(step_eighths + 32 - kUnitSpread), 25, 95);
  const Lanes most = exponential(eighths + splat(24));
  const Lanes by_mean = scale(gradients & splat(0xff00), exponential(splat(144) - eighths));
  for (int i = 0; i < kPredictors; ++i) {
    std::array<Lanes, kTaps> limited;
    for (int j = 0; j < kTaps; ++j) limited[j] = limit(pass.taps[i][j], most);
    for (int j = 0; j < kTaps; j += 8) {
      accumulate(&adaptation.taps[i][j], &limited[j], by_mean, rate);
    }
  }
}

}  // namespace plait::model::PLAIT_ISA
