#include "runtime/early_list.h"

#include <chrono>
#include <utility>

namespace consul_sync {

EarlyList::EarlyList(Target& target)
    : target_(target), listed_(std::async([this] {
        auto observed = observe(target_);
        listed_at_ = TimePoint::clock::now();
        return observed;
      })) {}

EarlyList::~EarlyList() {
  if (listed_.valid()) target_.cancel();
}

Result<Observed> EarlyList::finish(const std::vector<Secret>& tokens) {
  constexpr Duration longest_wait = std::chrono::milliseconds{250};
  auto observed = listed_.get();
  if (TimePoint::clock::now() - listed_at_ > longest_wait) return observe(target_, tokens);
  return std::move(observed).and_then(
      [&](Observed&& first) { return observe_further(target_, std::move(first), tokens); });
}

}  // namespace consul_sync
