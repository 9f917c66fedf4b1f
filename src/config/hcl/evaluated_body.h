#pragma once

#include <deque>
#include <string_view>
#include <vector>

#include "config/hcl/arena.h"
#include "config/hcl/body.h"
#include "config/hcl/data.h"

namespace consul_sync::hcl {

/// A native body as the data that HCL1 would give, if each expression were replaced by its value and each
/// `dynamic` block by the blocks that it makes. The body's `Document` must outlive it.
class EvaluatedBody {
 public:
  /// Leaves out the top-level blocks of the types in `skipped`. An error in a block's structure is reported.
  /// An error in an expression becomes that value's `Data::fault`.
  EvaluatedBody(const Body& body, Range range, const std::vector<std::string_view>& skipped,
                Diagnostics& diagnostics);

  [[nodiscard]] const Data& root() const { return root_; }

 private:
  Data from_body(const Body& body, const Schema& schema, Range range, Diagnostics& diagnostics);
  Data from_expression(const Expression& expression);
  Data from_value(const Value& value, Range range);
  Data as_list(const std::vector<Data>& items, Range range);
  Data as_object(const std::vector<Member>& members, Range range, Secrecy of_keys);

  Arena arena_{nullptr};
  std::deque<Diagnostic> faults_;
  Data root_;
};

}  // namespace consul_sync::hcl
