#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "config/hcl/body.h"
#include "config/hcl/budget.h"
#include "config/hcl/syntax.h"

namespace consul_sync::hcl {

/// An attribute or block of a body. Native syntax says which of the two it is. A JSON property can be read as
/// either.
struct BodyMember {
  std::string_view name;
  Range range;
  const syntax::Node* value{};   ///< Set for an attribute and for a JSON property.
  const syntax::Block* block{};  ///< Set for a native block.
  bool is_json{};

  [[nodiscard]] std::string_view noun() const {
    if (is_json) return "key";
    return block != nullptr ? "block" : "attribute";
  }
  [[nodiscard]] bool is_comment() const { return name == "//"; }
  [[nodiscard]] bool may_be_block() const { return is_json || block != nullptr; }
};

/// Returns the members in the order written.
std::vector<BodyMember> members_of(Body::Syntax body);

/// Appends the blocks that `member` declares: one in native syntax, any number in JSON. Throws `Failure` on
/// an error.
void add_blocks(const BodyMember& member, std::size_t labels, const Scope& scope, std::vector<Block>& blocks,
                Budget& budget);

/// Charges the budget for reading `block`, and returns it. Without this charge, nested `dynamic` blocks could
/// multiply without reaching a limit.
Block charge_block(Block block, Budget& budget);

}  // namespace consul_sync::hcl
