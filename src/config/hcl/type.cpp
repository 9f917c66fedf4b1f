#include "config/hcl/type.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace consul_sync::hcl {
namespace {

struct KindWords {
  std::string_view keyword;
  std::string_view description;
};

const KindWords& words_for(Kind kind) {
  static constexpr std::array<KindWords, 9> words{{
      {"any", "any value"},
      {"bool", "a bool"},
      {"number", "a number"},
      {"string", "a string"},
      {"list", "a list"},
      {"set", "a set"},
      {"tuple", "a tuple"},
      {"map", "a map"},
      {"object", "an object"},
  }};
  return words.at(static_cast<std::size_t>(kind));
}

}  // namespace

struct Type::Parts {
  std::vector<std::string> names;
  std::vector<Type> members;
  std::size_t size{1};
  std::size_t depth{1};
  bool contains_any{};
};

Type::Type(Kind kind, std::vector<std::string> names, std::vector<Type> members) : kind_(kind) {
  Parts parts{std::move(names), std::move(members)};
  for (const auto& name : parts.names) parts.size += name.size() / sizeof(Type);
  for (const auto& member : parts.members) {
    parts.size += member.size();
    parts.depth = std::max(parts.depth, member.depth() + 1);
    parts.contains_any = parts.contains_any || member.contains_any();
  }
  parts_ = std::make_shared<const Parts>(std::move(parts));
}

Type Type::collection(Kind kind, Type element) { return {kind, {}, {std::move(element)}}; }
Type Type::tuple(std::vector<Type> members) { return {Kind::tuple, {}, std::move(members)}; }

Type Type::object(std::vector<std::string> names, std::vector<Type> members) {
  return {Kind::object, std::move(names), std::move(members)};
}

std::span<const Type> Type::members() const { return parts_ ? parts_->members : std::span<const Type>{}; }
std::span<const std::string> Type::names() const {
  return parts_ ? parts_->names : std::span<const std::string>{};
}
std::size_t Type::size() const { return parts_ ? parts_->size : 1; }
std::size_t Type::depth() const { return parts_ ? parts_->depth : 0; }
bool Type::contains_any() const { return parts_ ? parts_->contains_any : kind_ == Kind::any; }

bool Type::operator==(const Type& other) const {
  if (kind_ != other.kind_) return false;
  return parts_ == other.parts_ || (size() == other.size() && parts_->names == other.parts_->names &&
                                    parts_->members == other.parts_->members);
}

std::string to_string(const Type& type) {
  std::string keyword{words_for(type.kind()).keyword};
  if (type.depth() == 0) return keyword;
  std::string inside;
  for (std::size_t i = 0; i < type.members().size(); ++i) {
    if (i > 0) inside += ", ";
    if (type.kind() == Kind::object) inside += type.names()[i] + " = ";
    inside += to_string(type.members()[i]);
  }
  if (type.kind() == Kind::tuple) inside = '[' + inside + ']';
  if (type.kind() == Kind::object) inside = '{' + inside + '}';
  return keyword + '(' + inside + ')';
}

std::string describe(Kind kind) { return std::string{words_for(kind).description}; }

}  // namespace consul_sync::hcl
