#include "config/hcl/budget.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

#include "config/hcl/convert.h"
#include "config/hcl/failure.h"
#include "config/hcl/unicode.h"

namespace consul_sync::hcl {
namespace {

// The memory that the allocator and `shared_ptr` add to each string or collection.
constexpr std::size_t overhead_bytes = 64;

[[noreturn]] void over_limit(std::string message) {
  throw Failure{.message = std::move(message),
                .hint = "look for nested loops, or a value that is built from copies of itself",
                .kind = Failure::Kind::limit};
}

[[noreturn]] void out_of_memory() {
  over_limit(fmt::format("evaluation needs more than the limit of {} MiB", limits::evaluation_bytes >> 20));
}

bool mentions(const Type& type, Kind kind) {
  return type.kind() == kind ||
         std::ranges::any_of(type.members(), [&](const Type& member) { return mentions(member, kind); });
}

}  // namespace

void Budget::out_of_steps() {
  over_limit(fmt::format("evaluation needs more than the limit of {} steps", limits::evaluation_steps));
}

void Budget::allocate(std::size_t count, std::size_t size) {
  if (size != 0 && count > bytes_ / size) out_of_memory();
  bytes_ -= count * size;
}

void Budget::walk(const Value& value) {
  const auto extent = value.extent();
  spend(extent.values);
  scan(extent.text_bytes);
}

void Budget::sort(const Value& value) {
  const auto extent = value.extent();
  spend((extent.values + extent.text_bytes / bytes_per_step) * std::bit_width(extent.values));
}

Value Budget::text(std::string content) {
  spend(1);
  allocate(content.size());
  scan(content.size());
  if (!unicode::is_certainly_nfc(content)) spend(content.size());
  return Value::string(std::move(content));
}

Value Budget::charge_collection(Value collection) {
  const auto extent = collection.extent();
  if (extent.depth > limits::nesting) {
    over_limit(fmt::format("this value is nested deeper than the limit of {} levels", limits::nesting));
  }
  if (extent.values > limits::evaluation_bytes / sizeof(Value) ||
      extent.text_bytes > limits::evaluation_bytes) {
    out_of_memory();
  }
  spend(2 + collection.items().size());
  allocate(overhead_bytes + sizeof(Value::Extent));
  allocate(collection.items().size(), sizeof(Value));
  for (const auto& key : collection.keys()) allocate(sizeof(std::string) + key.size());
  spend(collection.keys().size() * std::bit_width(collection.keys().size()) / 2);
  return collection;
}

tl::expected<Value, std::string> Budget::convert(const Value& value, const Type& type) {
  if (type.kind() == Kind::any || (type.kind() == value.kind() && is_primitive(type.kind()))) return value;
  const auto extent = value.extent();
  if (extent.depth > 0) {
    spend(type.size() + 4 * extent.values * (type.contains_any() ? type.depth() : 1));
    if (mentions(type, Kind::set)) sort(value);
  }
  walk(value);
  if (extent.text_bytes > 0 && mentions(type, Kind::number)) spend(8 * extent.values + extent.text_bytes);
  auto converted = hcl::convert(value, type);
  if (converted) walk(*converted);
  if (converted && extent.depth > 0) allocate(converted->extent().values, sizeof(Value));
  return converted;
}

}  // namespace consul_sync::hcl
