#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace plait {

// Runs task(0) to task(count - 1) on at most `threads` threads, this one included. A failure is
// rethrown once all threads have stopped.
inline void parallel_for(int count, int threads, const std::function<void(int)>& task) {
  std::atomic<int> next = 0;
  const auto work = [&] {
    for (int i = next++; i < count; i = next++) task(i);
  };
  std::vector<std::future<void>> others;
  for (int i = 1; i < std::min(count, threads); ++i) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& other : others) other.get();
}

}  // namespace plait
