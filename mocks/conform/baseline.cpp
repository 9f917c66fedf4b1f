#include "conform/baseline.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

#include <fmt/format.h>

namespace consul_sync::mocks::conform {
namespace {

std::vector<std::string> names_in(const std::vector<Instance>& instances) {
  std::vector<std::string> names;
  names.reserve(instances.size());
  for (const auto& instance : instances) names.push_back(instance.service.name);
  return names;
}

Wanted common_to(const Instance& first, const Instance& second) {
  const auto& other = second.service;
  Wanted wanted{.name = first.service.name,
                .tags = first.service.tags,
                .meta = first.service.meta,
                .checks = std::min(first.checks.size(), second.checks.size()),
                .must_pass = first.is_passing() && second.is_passing()};
  if (first.service.address == other.address) wanted.address = other.address;
  if (first.service.port == other.port) wanted.port = other.port;
  std::erase_if(wanted.tags,
                [&](const std::string& tag) { return std::ranges::count(other.tags, tag) == 0; });
  std::erase_if(wanted.meta, [&](const auto& pair) {
    return !other.meta.contains(pair.first) || other.meta.at(pair.first) != pair.second;
  });
  return wanted;
}

}  // namespace

tl::expected<std::vector<Wanted>, Outcome> find_baseline(const Trial::Setting& setting) {
  std::array<std::vector<Instance>, 2> runs;
  for (auto& instances : runs) {
    auto outcome = Trial::play(setting, [&](Trial& trial) {
      trial.start();
      instances = trial.await_steady_state(2 * setting.settings.settling_time()).instances;
    });
    if (outcome.verdict != Verdict::pass) return tl::unexpected{std::move(outcome)};
    std::ranges::sort(instances, {},
                      [](const Instance& each) { return std::tie(each.service.name, each.service.port); });
  }
  const auto& [first, second] = runs;
  if (names_in(first) != names_in(second)) {
    return tl::unexpected{Outcome{Verdict::inconclusive, "two runs with no fault register the same names",
                                  fmt::format("one registered {}, and the other {}",
                                              quoted_list(names_in(first)), quoted_list(names_in(second)))}};
  }
  std::vector<Wanted> baseline;
  baseline.reserve(first.size());
  for (std::size_t i = 0; i < first.size(); ++i) baseline.push_back(common_to(first[i], second[i]));
  return baseline;
}

}  // namespace consul_sync::mocks::conform
