#include "model/model.h"

namespace plait::model {

// Defined in weights.S.
extern "C" const DefaultPrior plait_default_prior;
extern "C" const BestPrior plait_best_prior;

static_assert(sizeof plait_default_prior == PLAIT_DEFAULT_BYTES, "default.weights does not fit");
static_assert(sizeof plait_best_prior == PLAIT_BEST_BYTES, "best.weights does not fit");

const DefaultPrior& default_prior() { return plait_default_prior; }
const BestPrior& best_prior() { return plait_best_prior; }

bool has_avx2() {
#ifdef PLAIT_HAS_AVX2
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#else
  return false;
#endif
}

std::unique_ptr<Coder> make_coder(Settings settings, const jpeg::Grid& grid,
                                  const ByteView* input) {
#ifdef PLAIT_HAS_AVX2
  if (!settings.portable && has_avx2()) return avx2::make_coder(settings.level, grid, input);
#endif
  return portable::make_coder(settings.level, grid, input);
}

}  // namespace plait::model
