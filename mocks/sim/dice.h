#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace consul_sync::mocks {

/// Random choices. The standard distributions differ between libraries, and a seed must give the same run
/// everywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t n) { return below(n) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 random_;
};

}  // namespace consul_sync::mocks
