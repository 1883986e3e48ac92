// The native methods of dev.plait.codec.internal.io.Ring.
#include <stdexcept>

#include "io/ring.h"
#include "jni/support.h"

namespace {

using plait::io::Completion;
using plait::io::Disk;
using plait::io::Ring;
using plait::jni::guarded;

template <typename T>
T* from_handle(jlong handle) {
  return reinterpret_cast<T*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

char* memory_of(JNIEnv* env, jobject buffer, jint start) {
  if (buffer == nullptr) return nullptr;
  auto* memory = static_cast<char*>(env->GetDirectBufferAddress(buffer));
  if (memory == nullptr) throw std::invalid_argument("The buffer is not direct");
  return memory + start;
}

}  // namespace

extern "C" {

JNIEXPORT jint JNICALL Java_dev_plait_codec_internal_io_Ring_writeDisk(JNIEnv* env, jclass,
                                                                       jlong disk, jlong offset,
                                                                       jobject buffer, jint start,
                                                                       jint length) {
  return guarded(env, [&] {
    return from_handle<Disk>(disk)->write_now(offset, memory_of(env, buffer, start), length);
  });
}

JNIEXPORT jlong JNICALL Java_dev_plait_codec_internal_io_Ring_openDisk(JNIEnv* env, jclass,
                                                                       jbyteArray path,
                                                                       jboolean direct) {
  return guarded(env, [&] {
    const plait::Bytes name = plait::jni::from_java(env, path);
    return reinterpret_cast<jlong>(new Disk({name.begin(), name.end()}, direct != JNI_FALSE));
  });
}

JNIEXPORT jlong JNICALL Java_dev_plait_codec_internal_io_Ring_diskBytes(JNIEnv*, jclass,
                                                                        jlong disk) {
  return static_cast<jlong>(from_handle<Disk>(disk)->bytes());
}

JNIEXPORT void JNICALL Java_dev_plait_codec_internal_io_Ring_closeDisk(JNIEnv*, jclass,
                                                                       jlong disk) {
  delete from_handle<Disk>(disk);
}

JNIEXPORT jlong JNICALL Java_dev_plait_codec_internal_io_Ring_openRing(JNIEnv* env, jclass,
                                                                       jlong disk, jint depth) {
  return guarded(
      env, [&] { return reinterpret_cast<jlong>(new Ring(*from_handle<Disk>(disk), depth)); });
}

JNIEXPORT jint JNICALL Java_dev_plait_codec_internal_io_Ring_descriptor(JNIEnv*, jclass,
                                                                        jlong ring) {
  return from_handle<Ring>(ring)->fd();
}

JNIEXPORT void JNICALL Java_dev_plait_codec_internal_io_Ring_prepare(JNIEnv* env, jclass,
                                                                     jlong ring, jint operation,
                                                                     jlong offset, jobject buffer,
                                                                     jint start, jint length,
                                                                     jint tag) {
  guarded(env, [&] {
    char* memory = memory_of(env, buffer, start);
    from_handle<Ring>(ring)->prepare(static_cast<plait::io::Operation>(operation), offset, memory,
                                     length, tag);
  });
}

JNIEXPORT jint JNICALL Java_dev_plait_codec_internal_io_Ring_turn(JNIEnv* env, jclass, jlong ring,
                                                                  jobject completions, jint room,
                                                                  jboolean wait) {
  return guarded(env, [&] {
    auto* first = static_cast<Completion*>(env->GetDirectBufferAddress(completions));
    return static_cast<jint>(
        from_handle<Ring>(ring)->turn({first, static_cast<size_t>(room)}, wait != JNI_FALSE));
  });
}

JNIEXPORT void JNICALL Java_dev_plait_codec_internal_io_Ring_closeRing(JNIEnv*, jclass,
                                                                       jlong ring) {
  delete from_handle<Ring>(ring);
}

}  // extern "C"
