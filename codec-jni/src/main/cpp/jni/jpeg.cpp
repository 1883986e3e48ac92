// The native methods of dev.plait.codec.internal.NativeJpeg.
#include "jni/support.h"
#include "jpeg/codec.h"

namespace plait::jni {
namespace {

struct Window {
  Bytes bytes;
  jpeg::Findings findings;
};

Window& window_of(jlong handle) {
  return *reinterpret_cast<Window*>(handle);  // NOLINT(performance-no-int-to-ptr)
}

model::Settings settings(jboolean best, jboolean portable) {
  return {best != JNI_FALSE ? model::Level::kBest : model::Level::kDefault, portable != JNI_FALSE};
}

}  // namespace

#define METHOD(type, name) \
  extern "C" JNIEXPORT type JNICALL Java_dev_plait_codec_internal_NativeJpeg_##name

METHOD(jlong, open)(JNIEnv* env, jclass) {
  return guarded(env, [] { return reinterpret_cast<jlong>(new Window()); });
}

METHOD(void, close)(JNIEnv*, jclass, jlong handle) { delete &window_of(handle); }

METHOD(void, append)(JNIEnv* env, jclass, jlong handle, jbyteArray bytes, jint length) {
  guarded(env, [&] { append(env, bytes, length, window_of(handle).bytes); });
}

METHOD(jbyteArray, read)(JNIEnv* env, jclass, jlong handle, jint offset, jint length) {
  return guarded(env, [&] {
    const ByteView bytes = window_of(handle).bytes;
    if (offset < 0 || length < 0 || int64_t{offset} + length > std::ssize(bytes)) {
      throw std::out_of_range("A read lies outside the window.");
    }
    return to_java(env, bytes.subspan(offset, length));
  });
}

METHOD(jintArray, search)(JNIEnv* env, jclass, jlong handle, jint longest, jboolean more) {
  return guarded(env, [&] {
    Window& window = window_of(handle);
    window.findings = jpeg::find_pieces(window.bytes, {longest, more != JNI_FALSE});
    std::vector<jint> bounds;
    for (const jpeg::Found& found : window.findings.pieces) {
      bounds.push_back(static_cast<jint>(found.offset));
      bounds.push_back(static_cast<jint>(found.offset) + found.piece.length);
    }
    bounds.push_back(static_cast<jint>(window.findings.end));
    jintArray array = env->NewIntArray(static_cast<jsize>(bounds.size()));
    check(env);
    env->SetIntArrayRegion(array, 0, static_cast<jsize>(bounds.size()), bounds.data());
    return array;
  });
}

METHOD(void, advance)(JNIEnv*, jclass, jlong handle) {
  Window& window = window_of(handle);
  const auto begin = window.bytes.begin();
  window.bytes.erase(begin, begin + static_cast<ptrdiff_t>(window.findings.end));
  window.findings = {};
}

METHOD(jbyteArray, describe)(JNIEnv* env, jclass, jlong handle, jint piece) {
  return guarded(env, [&] {
    return to_java(env, jpeg::describe(window_of(handle).findings.pieces.at(piece).piece));
  });
}

METHOD(jbyteArray, encode)
(JNIEnv* env, jclass, jlong handle, jint piece, jboolean best, jboolean portable, jint threads) {
  return guarded(env, [&] {
    const jpeg::Found& found = window_of(handle).findings.pieces.at(piece);
    return to_java(env, jpeg::encode(found, settings(best, portable), threads));
  });
}

METHOD(void, decode)
(JNIEnv* env, jclass, jbyteArray description, jbyteArray payload, jint length, jboolean best,
 jboolean portable, jint threads, jobject sink) {
  guarded(env, [&] {
    jmethodID accept =
        env->GetMethodID(env->GetObjectClass(sink), "accept", "(Ljava/lang/Object;)V");
    check(env);
    const jpeg::Piece piece = jpeg::read_description(from_java(env, description), length);
    jpeg::decode(piece, from_java(env, payload), settings(best, portable), threads,
                 [&](ByteView bytes) {
                   jbyteArray array = to_java(env, bytes);
                   env->CallVoidMethod(sink, accept, array);
                   env->DeleteLocalRef(array);
                   check(env);
                 });
  });
}

}  // namespace plait::jni
