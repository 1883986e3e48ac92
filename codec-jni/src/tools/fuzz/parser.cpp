// Any bytes may be searched, and every piece that is found has to come back exactly. Given
// PLAIT_SEEDS=DIR, it also saves the pieces there as inputs for the decoder's fuzzer.
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string>

#include "jpeg/codec.h"

namespace plait {
namespace {

void save_seed(const jpeg::Piece& piece, ByteView payload, model::Level level) {
  static const char* const directory = std::getenv("PLAIT_SEEDS");  // NOLINT(concurrency-mt-unsafe)
  static int count = 0;
  if (directory == nullptr) return;
  ByteWriter out;
  out.number(level == model::Level::kBest ? 1 : 0);
  out.number(piece.length);
  out.bytes(jpeg::describe(piece));
  Bytes seed = out.take();
  seed.insert(seed.end(), payload.begin(), payload.end());
  std::ofstream(std::string(directory) + "/" + std::to_string(count++), std::ios::binary)
      .write(reinterpret_cast<const char*>(seed.data()), std::ssize(seed));
}

void check(ByteView file) {
  const model::Settings settings{file.size() % 8 == 0 ? model::Level::kBest
                                                      : model::Level::kDefault};
  const jpeg::Search search{file.size() % 5 == 0 ? 700 : jpeg::kMaxLength, file.size() % 7 == 0};
  const jpeg::Findings findings = jpeg::find_pieces(file, search);
  if (findings.end > file.size() || (findings.end == 0 && !file.empty())) std::abort();
  size_t done = 0;
  for (const jpeg::Found& found : findings.pieces) {
    if (found.offset < done || found.piece.length > search.longest_piece) std::abort();
    done = found.offset + found.piece.length;
    if (done > findings.end) std::abort();
    const Bytes payload = jpeg::encode(found, settings, 1);
    save_seed(found.piece, payload, settings.level);
    Bytes restored;
    jpeg::decode(
        jpeg::read_description(jpeg::describe(found.piece), found.piece.length), payload, settings,
        1, [&](ByteView bytes) { restored.insert(restored.end(), bytes.begin(), bytes.end()); });
    if (!std::ranges::equal(restored, file.subspan(found.offset, found.piece.length))) std::abort();
  }
}

}  // namespace
}  // namespace plait

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  plait::check({data, size});
  return 0;
}
