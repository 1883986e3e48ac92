// The native methods of dev.plait.codec.internal.rsa.HostDevice.
#include <stdexcept>

#include "jni/support.h"
#include "rsa/emulator.h"
#include "rsa/ifma.h"

extern "C" JNIEXPORT void JNICALL Java_dev_plait_codec_internal_rsa_HostDevice_emulate(
    JNIEnv* env, jclass, jint bits, jobject words, jint jobs, jint public_exponent, jint warps) {
  plait::jni::guarded(env, [&] {
    plait::rsa::emulate(bits, static_cast<unsigned*>(env->GetDirectBufferAddress(words)), jobs,
                        public_exponent, warps);
  });
}

extern "C" JNIEXPORT jboolean JNICALL Java_dev_plait_codec_internal_rsa_HostDevice_hasIfma(JNIEnv*,
                                                                                           jclass) {
#ifdef PLAIT_HAS_IFMA
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512ifma");
#else
  return false;
#endif
}

extern "C" JNIEXPORT void JNICALL Java_dev_plait_codec_internal_rsa_HostDevice_runIfma(
    JNIEnv* env, jclass, jint bits, jobject words, jint jobs, jint public_exponent,
    [[maybe_unused]] jboolean emulated) {
#ifdef PLAIT_HAS_IFMA
  const auto run = emulated != JNI_FALSE ? plait::rsa::emulate_ifma : plait::rsa::run_ifma;
#else
  const auto run = plait::rsa::emulate_ifma;
#endif
  plait::jni::guarded(env, [&] {
    if (!run(bits, static_cast<unsigned*>(env->GetDirectBufferAddress(words)), jobs,
             public_exponent)) {
      throw std::invalid_argument("There is no RSA kernel of that size.");
    }
  });
}
