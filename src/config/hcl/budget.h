#pragma once

#include <cstddef>
#include <string>

#include <tl/expected.hpp>

#include "config/hcl/bounds.h"
#include "config/hcl/value.h"

namespace consul_sync::hcl {

/// The work and memory left to an evaluation. Charge before doing what could be large; an overdraft throws
/// `Failure`. A step is about as much work as evaluating one small expression.
class Budget {
 public:
  void spend(std::size_t steps) {
    if (steps > steps_) out_of_steps();
    steps_ -= steps;
  }

  /// Memory for `count` things of `size` bytes.
  void allocate(std::size_t count, std::size_t size = 1);
  /// The work of copying, comparing or searching `bytes` of text.
  void scan(std::size_t bytes) { spend(bytes / bytes_per_step); }
  /// The work of visiting all of `value`.
  void walk(const Value& value);
  /// The work of sorting `value`'s items.
  void sort(const Value& value);

  /// Pays for a new string.
  Value text(std::string content);
  /// Pays for the top level of a new collection, and refuses one that is too large or deep as a whole.
  Value admit(Value collection);
  /// Pays for a conversion, and gives its result or fault.
  tl::expected<Value, std::string> convert(const Value& value, const Type& type);

 private:
  static constexpr std::size_t bytes_per_step = 16;

  [[noreturn]] static void out_of_steps();

  std::size_t steps_{limits::evaluation_steps};
  std::size_t bytes_{limits::evaluation_bytes};
};

}  // namespace consul_sync::hcl
