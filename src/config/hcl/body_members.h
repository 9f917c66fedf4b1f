#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "config/hcl/body.h"
#include "config/hcl/budget.h"
#include "config/hcl/syntax.h"

namespace consul_sync::hcl {

/// One name in a body, in either syntax. Native syntax says which it is; a JSON property can be read as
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

/// In the order written.
std::vector<BodyMember> members_of(Body::Syntax body);

/// Adds the blocks that `member` stands for: one in native syntax, any number in JSON. Faults throw
/// `Failure`.
void add_blocks(const BodyMember& member, std::size_t labels, const Scope& scope, std::vector<Block>& blocks,
                Budget& budget);

/// Charges what a reader is likely to spend on a block, so that nested `dynamic` blocks meet the limits.
Block paid_for(Block block, Budget& budget);

}  // namespace consul_sync::hcl
