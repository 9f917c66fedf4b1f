#pragma once

#include <cstddef>
#include <string>

#include <tl/expected.hpp>

#include "config/hcl/bounds.h"
#include "config/hcl/value.h"

namespace consul_sync::hcl {

/// The work and memory that an evaluation may still use. Callers charge the budget before they do anything
/// that could be large, and a charge that exceeds it throws `Failure`. Work is counted in steps: one step is
/// about the cost of evaluating one small expression.
class Budget {
 public:
  void spend(std::size_t steps) {
    if (steps > steps_) out_of_steps();
    steps_ -= steps;
  }

  /// Charges for the memory of `count` objects of `size` bytes each.
  void allocate(std::size_t count, std::size_t size = 1);
  /// Charges for copying, comparing or searching `bytes` of text.
  void scan(std::size_t bytes) { spend(bytes / bytes_per_step); }
  /// Charges for visiting every part of `value`.
  void walk(const Value& value);
  /// Charges for sorting the items of `value`.
  void sort(const Value& value);

  /// Charges for a new string, and returns it as a value.
  Value text(std::string content);
  /// Charges for the top level of a new collection, and returns it. Throws if the collection as a whole is
  /// too large or too deep.
  Value charge_collection(Value collection);
  /// Charges for a conversion, and returns its result or error message.
  tl::expected<Value, std::string> convert(const Value& value, const Type& type);

 private:
  static constexpr std::size_t bytes_per_step = 16;

  [[noreturn]] static void out_of_steps();

  std::size_t steps_{limits::evaluation_steps};
  std::size_t bytes_{limits::evaluation_bytes};
};

}  // namespace consul_sync::hcl
