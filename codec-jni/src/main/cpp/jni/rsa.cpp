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

#ifdef PLAIT_HAS_IFMA
extern "C" JNIEXPORT void JNICALL Java_dev_plait_codec_internal_rsa_HostDevice_runIfma(
    JNIEnv* env, jclass, jint bits, jobject words, jint jobs, jint public_exponent) {
  plait::jni::guarded(env, [&] {
    if (!plait::rsa::run_ifma(bits, static_cast<unsigned*>(env->GetDirectBufferAddress(words)),
                              jobs, public_exponent)) {
      throw std::invalid_argument("There is no RSA kernel of that size.");
    }
  });
}
#endif
