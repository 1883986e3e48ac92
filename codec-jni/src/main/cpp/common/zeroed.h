#pragma once

#include <cstdlib>
#include <memory>
#include <new>

namespace plait {

// An array of zeros that takes memory only where it is written, so a size that an input merely
// claims costs nothing.
template <typename T>
class Zeroed {
 public:
  explicit Zeroed(size_t count) : items_(static_cast<T*>(std::calloc(count + 1, sizeof(T)))) {
    if (!items_) throw std::bad_alloc();
  }

  T* data() const { return items_.get(); }
  T& operator[](size_t index) const { return items_.get()[index]; }

 private:
  struct Free {
    void operator()(T* items) const { std::free(items); }
  };
  std::unique_ptr<T, Free> items_;
};

}  // namespace plait
