// The native method of dev.plait.codec.internal.rsa.EmulatedDevice.
#include "jni/support.h"
#include "rsa/emulator.h"

extern "C" JNIEXPORT void JNICALL Java_dev_plait_codec_internal_rsa_EmulatedDevice_emulate(
    JNIEnv* env, jclass, jint bits, jobject words, jint jobs, jint public_exponent, jint warps) {
  plait::jni::guarded(env, [&] {
    plait::rsa::emulate(bits, static_cast<unsigned*>(env->GetDirectBufferAddress(words)), jobs,
                        public_exponent, warps);
  });
}
