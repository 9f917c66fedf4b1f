#pragma once

#include <cstddef>
#include <span>

#include "config/container/keys.h"
#include "consul_sync/workload.h"

namespace consul_sync::container {

/// Each port gets a copy of the keys that apply to it, so a small container can declare gigabytes. This
/// counts what reading a container would take, before that is done.
class SizeLimit {
 public:
  /// Counts the work of finding each port's keys.
  void add_search(std::span<const Key> all, std::size_t ports);
  void add_service(const Keys& keys, const Tags& further_tags);

  [[nodiscard]] bool is_exceeded() const;
  [[nodiscard]] static tl::unexpected<hcl::Diagnostic> error(const Container& container);

 private:
  std::size_t bytes_{};
};

}  // namespace consul_sync::container
