#include "hcl/data.h"

#include <array>

#include "hcl/convert.h"

namespace consul_sync::hcl {

std::span<const Member> Data::members() const { return {first_member, member_count}; }

const Data* Data::find(std::string_view key) const {
  const Data* last = nullptr;
  for (const auto& member : members()) {
    if (member.key == key) last = &member.value;
  }
  return last;
}

std::optional<std::int64_t> Data::to_integer() const {
  if (kind != Kind::number) return std::nullopt;
  const auto number = convert(Value::string(std::string{text}), Type::number());
  return number ? number->as_number().to_integer() : std::nullopt;
}

std::string describe(Data::Kind kind) {
  static constexpr std::array words{"null", "a bool", "a number", "a string", "a list", "an object"};
  return words.at(static_cast<std::size_t>(kind));
}

bool looks_like_json(const Source& source) {
  const auto first = source.text().find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && source.text()[first] == '{';
}

}  // namespace consul_sync::hcl
