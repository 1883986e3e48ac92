// What every JNI entry point needs. No C++ exception may reach the JVM.
#pragma once

#include <jni.h>

#include <exception>
#include <type_traits>

#include "common/bytes.h"

namespace plait::jni {

// A Java exception is pending, and is thrown when the native method returns.
class JavaException : public std::exception {};

inline void check(JNIEnv* env) {
  if (env->ExceptionCheck() != JNI_FALSE) throw JavaException();
}

inline void raise(JNIEnv* env, const char* type, const char* message) {
  jclass found = env->FindClass(type);
  if (found != nullptr) env->ThrowNew(found, message);
}

template <typename Body>
std::invoke_result_t<Body> guarded(JNIEnv* env, const Body& body) {
  try {
    return body();
  } catch (const JavaException&) {
    return std::invoke_result_t<Body>();
  } catch (const Malformed& failure) {
    raise(env, "dev/plait/codec/DamagedDataException", failure.what());
  } catch (const std::bad_alloc&) {
    raise(env, "java/io/IOException", "There is not enough memory outside the Java heap.");
  } catch (const std::exception& failure) {
    raise(env, "java/io/IOException", failure.what());
  }
  return std::invoke_result_t<Body>();
}

// Copies, since pinning an array for as long as a codec runs would stall the garbage collector.
inline void append(JNIEnv* env, jbyteArray array, jsize length, Bytes& to) {
  to.resize(to.size() + length);
  env->GetByteArrayRegion(array, 0, length,
                          reinterpret_cast<jbyte*>(to.data() + to.size() - length));
  check(env);
}

inline Bytes from_java(JNIEnv* env, jbyteArray array) {
  Bytes bytes;
  append(env, array, env->GetArrayLength(array), bytes);
  return bytes;
}

inline jbyteArray to_java(JNIEnv* env, ByteView bytes) {
  const auto length = static_cast<jsize>(bytes.size());
  jbyteArray array = env->NewByteArray(length);
  check(env);
  env->SetByteArrayRegion(array, 0, length, reinterpret_cast<const jbyte*>(bytes.data()));
  return array;
}

}  // namespace plait::jni
