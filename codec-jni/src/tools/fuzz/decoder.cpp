// Whatever a record holds, decoding it gives exactly its length or throws Malformed. No checksum
// stands in the way here. An input is a level, a length, a description, and the payload.
#include <cstdlib>

#include "jpeg/codec.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace plait;
  try {
    ByteReader in({data, size});
    const int mode = in.number(0, 3);
    const model::Settings settings{mode % 2 == 1 ? model::Level::kBest : model::Level::kDefault,
                                   mode >= 2};
    const int length = in.number(0, INT32_MAX);
    const ByteView description = in.bytes();
    const ByteView payload(description.data() + description.size(), data + size);
    size_t written = 0;
    jpeg::decode(jpeg::read_description(description, length), payload, settings, 1,
                 [&](ByteView bytes) { written += bytes.size(); });
    if (written != static_cast<size_t>(length)) std::abort();
  } catch (const Malformed&) {
    return 0;
  }
  return 0;
}
