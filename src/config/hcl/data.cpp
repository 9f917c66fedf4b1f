#include "config/hcl/data.h"

#include <array>

namespace consul_sync::hcl {

std::span<const Member> Data::members() const { return {first_member, member_count}; }

const Data* Data::find(std::string_view key) const {
  const Data* last = nullptr;
  for (const auto& member : members()) {
    if (member.key == key) last = &member.value;
  }
  return last;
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
