// Checks the RSA kernel against OpenSSL, then times both. bin/plait-gpu-check builds and runs it.
// It is short-lived, and leaves OpenSSL's numbers for the exit to free.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <deque>

#include "launcher.h"
#include "libcrypto.h"

namespace plait::rsa {
namespace {

using Clock = std::chrono::steady_clock;

void require(bool holds, const char* failure) {
  if (!holds) throw std::runtime_error(failure);
}

BIGNUM* number(unsigned value) {
  BIGNUM* result = BN_new();
  BN_set_word(result, value);
  return result;
}

BIGNUM* less_one(const BIGNUM* value) {
  BIGNUM* result = BN_dup(value);
  BN_sub_word(result, 1);
  return result;
}

BIGNUM* power_of_two(unsigned exponent) {
  BIGNUM* result = BN_new();
  BN_set_bit(result, exponent);
  return result;
}

BIGNUM* random_below(const BIGNUM* end) {
  BIGNUM* result = BN_new();
  require(BN_rand_range(result, end) == 1, "OpenSSL has no random numbers.");
  return result;
}

void append(Words& words, const BIGNUM* value, unsigned count, unsigned bits = kLimbBits) {
  for (unsigned i = 0; i < count; ++i) {
    unsigned word = 0;
    for (unsigned bit = 0; bit < bits; ++bit) {
      word |= static_cast<unsigned>(BN_is_bit_set(value, i * bits + bit)) << bit;
    }
    words.push_back(word);
  }
}

template <typename S>
class Check {
 public:
  Check() {
    require(RSA_generate_key_ex(key_, S::kBits, number(kPublicExponent), nullptr) == 1,
            "OpenSSL made no key.");
    const BIGNUM* n = RSA_get0_n(key_);
    std::vector<const BIGNUM*> inputs = {number(0),        number(1),
                                         less_one(n),      RSA_get0_p(key_),
                                         RSA_get0_q(key_), less_one(power_of_two(S::kBits - 1))};
    // An odd count leaves the last warp partly empty.
    while (inputs.size() < (kOnGpu ? 1001 : 7)) inputs.push_back(random_below(n));
    for (const BIGNUM* input : inputs) {
      Words job;
      append(job, input, S::kNumberWords);
      append(job, random_below(n), S::kNumberWords);
      jobs_.push_back(job);
      answers_.emplace_back();
      append(answers_.back(), BN_bin2bn(openssl(input).data(), S::kBits / 8, nullptr),
             S::kNumberWords);
    }
    prepare_key();
  }

  void run() {
    const unsigned count = jobs_.size();
    Launcher<S> sound(batch(count), count);
    sound.start();
    compare(sound.finish(), count);

    Words damaged = batch(1);
    std::copy(jobs_.back().begin(), jobs_.back().end(), damaged.begin() + kJobValue);
    damaged[S::kJobWords + kExponents * S::kNumberWords] ^= 4U;
    Launcher<S> faulty(damaged, 1);
    faulty.start();
    const unsigned* out = faulty.finish();
    require(std::all_of(out + kJobVerified, out + kJobValue + S::kNumberWords,
                        [](unsigned word) { return word == 0; }),
            "The kernel released a faulty result.");
    std::printf("RSA-%u: %u results equal OpenSSL's, and a faulty one is withheld\n", S::kBits,
                count);

    const BIGNUM* input = random_below(RSA_get0_n(key_));
    const double cpu = rate([&] { openssl(input); });
    std::printf("  OpenSSL, one core           %10.0f op/s\n", cpu);
    time(1, 1, cpu);
    if (!kOnGpu) return;
    for (const unsigned jobs : {64, 512, 4096}) time(jobs, 1, cpu);
    time(4096, 4, cpu);
  }

 private:
  std::vector<unsigned char> openssl(const BIGNUM* input) {
    constexpr int kBytes = S::kBits / 8;
    std::vector<unsigned char> from(kBytes);
    std::vector<unsigned char> to(kBytes);
    BN_bn2binpad(input, from.data(), kBytes);
    require(RSA_private_encrypt(kBytes, from.data(), to.data(), key_, kRsaNoPadding) == kBytes,
            "OpenSSL did not sign.");
    return to;
  }

  BIGNUM* product(const BIGNUM* a, const BIGNUM* b, const BIGNUM* modulus) {
    BIGNUM* result = BN_new();
    BN_mod_mul(result, a, b, modulus, context_);
    return result;
  }

  void prepare_key() {
    constexpr unsigned kHalf = S::kNumberWords / 2;
    const BIGNUM* n = RSA_get0_n(key_);
    const BIGNUM* p = RSA_get0_p(key_);
    const BIGNUM* q = RSA_get0_q(key_);
    const BIGNUM* r = power_of_two(S::kNumberWords * kLimbBits);
    const BIGNUM* h = power_of_two(kHalf * kLimbBits);
    const BIGNUM* square = product(r, r, n);
    const auto weight = [&](const BIGNUM* one, const BIGNUM* zero) -> const BIGNUM* {
      return product(product(zero, BN_mod_inverse(nullptr, zero, one, context_), n), square, n);
    };
    for (const BIGNUM* part : {n, square, weight(p, q), weight(q, p)})
      append(key_words_, part, S::kNumberWords);
    for (const BIGNUM* prime : {p, q}) append(key_words_, prime, kHalf);
    for (const BIGNUM* prime : {p, q}) append(key_words_, product(h, h, prime), kHalf);
    for (const BIGNUM* d : {RSA_get0_dmp1(key_), RSA_get0_dmq1(key_)})
      append(key_words_, less_one(d), kHalf, 32);
  }

  Words batch(unsigned count) const {
    const unsigned key_at = count * S::kJobWords;
    Words words(key_at + S::kKeyWords);
    for (unsigned i = 0; i < count; ++i) {
      const Words& job = jobs_[i % jobs_.size()];
      words[i * S::kJobWords + kJobKey] = key_at;
      std::copy(job.begin(), job.end(), &words[i * S::kJobWords + kJobValue]);
    }
    std::copy(key_words_.begin(), key_words_.end(), &words[key_at]);
    return words;
  }

  void compare(const unsigned* out, unsigned count) const {
    for (unsigned i = 0; i < count; ++i, out += S::kJobWords) {
      const Words& answer = answers_[i % answers_.size()];
      require(out[kJobVerified] == 1, "The kernel could not verify one of its results.");
      require(std::equal(answer.begin(), answer.end(), out + kJobValue),
              "A result differs from OpenSSL's.");
    }
  }

  template <typename Step>
  static double rate(const Step& step) {
    step();
    const Clock::time_point start = Clock::now();
    std::chrono::duration<double> elapsed{};
    unsigned steps = 0;
    for (; elapsed.count() < (kOnGpu ? 2.0 : 0.1); ++steps) {
      step();
      elapsed = Clock::now() - start;
    }
    return steps / elapsed.count();
  }

  void time(unsigned jobs, unsigned streams, double cpu) const {
    std::deque<Launcher<S>> launchers;
    for (unsigned i = 0; i < streams; ++i) launchers.emplace_back(batch(jobs), jobs).start();
    const double rounds = rate([&] {
      for (Launcher<S>& launcher : launchers) {
        launcher.finish();
        launcher.start();
      }
    });
    for (Launcher<S>& launcher : launchers) compare(launcher.finish(), jobs);
    const double throughput = rounds * streams * jobs;
    std::printf(
        "  kernel, %u x %4u in flight  %10.0f op/s  %7.2f times OpenSSL  %7.2f ms a batch\n",
        streams, jobs, throughput, throughput / cpu, 1000 / rounds);
  }

  BN_CTX* context_ = BN_CTX_new();
  RSA* key_ = RSA_new();
  Words key_words_;
  std::vector<Words> jobs_;
  std::vector<Words> answers_;
};

}  // namespace
}  // namespace plait::rsa

int main() {
  using namespace plait::rsa;
  try {
    std::printf("%s, beside %s\n", device_name().c_str(), OpenSSL_version(0));
    Check<Size2048>().run();
    Check<Size3072>().run();
    Check<Size4096>().run();
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "plait-gpu-check: %s\n", failure.what());
    return 1;
  }
}
