#include "daemon/file_claims.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "model/ids.h"
#include "model/registration.h"

namespace consul_sync::daemon {
namespace {

class Holders {
 public:
  /// The first to take a claim holds it.
  void take(std::string_view file, const FileClaim& claim) { by_what_.try_emplace(claim.what, file, &claim); }

  void take_all(std::string_view file, std::span<const FileClaim> claims) {
    for (const auto& claim : claims) take(file, claim);
  }

  /// A message about the first of the claims that another file holds, or "".
  [[nodiscard]] std::string clash(std::string_view file, std::span<const FileClaim> claims) const {
    for (const auto& claim : claims) {
      const auto found = by_what_.find(claim.what);
      if (found == by_what_.end() || found->second.first == file) continue;
      const auto& [other_file, other] = found->second;
      return fmt::format("{}: error: {} is used twice; it is also declared in {}", where(file, claim),
                         claim.what, where(other_file, *other));
    }
    return {};
  }

 private:
  static std::string where(std::string_view file, const FileClaim& claim) {
    return printable(claim.origin.empty() ? file : claim.origin);
  }

  std::unordered_map<std::string_view, std::pair<std::string_view, const FileClaim*>> by_what_;
};

Holders holders_that_stay(const ClaimsByFile& held, const ClaimsByFile& wanted) {
  Holders holders;
  for (const auto& [file, claims] : held) {
    const auto wish = wanted.find(file);
    for (const auto& claim : claims) {
      if (wish == wanted.end() ||
          std::ranges::binary_search(wish->second, claim.what, std::greater{}, &FileClaim::what))
        holders.take(file, claim);
    }
  }
  return holders;
}

}  // namespace

std::vector<FileClaim> claims_of(const std::vector<Workload>& workloads) {
  std::vector<FileClaim> claims;
  // The catalog ignores the case of an ID.
  const auto add = [&](std::string_view kind, const std::string& id, const Service& service) {
    if (!id.empty())
      claims.push_back({fmt::format("the {} ID {}", kind, in_quotes(lowercase(id))), service.origin});
  };
  for (const auto& workload : workloads) {
    claims.push_back({"the workload " + in_quotes(workload.id.str()), {}});
    for (const auto& service : workload.services) {
      add("service", service.id.str(), service);
      if (service.sidecar && !service.id.empty()) add("service", sidecar_id(service.id).str(), service);
      for (const auto* part : with_sidecar(service)) {
        for (const auto& check : part->checks) add("check", check.id.str(), service);
      }
    }
  }
  std::ranges::sort(claims, std::greater{}, &FileClaim::what);
  claims.shrink_to_fit();
  return claims;
}

std::map<std::string, std::string> find_clashes(const ClaimsByFile& held, const ClaimsByFile& wanted) {
  std::map<std::string, std::string> clashes;
  auto hopeful = wanted;
  // A file that is refused lets go of nothing, which may in turn refuse one that counted on it.
  do {
    auto holders = holders_that_stay(held, hopeful);
    for (const auto& [file, claims] : hopeful) {
      if (auto message = holders.clash(file, claims); !message.empty()) {
        clashes.emplace(file, std::move(message));
      } else {
        holders.take_all(file, claims);
      }
    }
  } while (std::erase_if(hopeful, [&](const auto& wish) { return clashes.contains(wish.first); }) > 0);
  return clashes;
}

std::vector<std::string> find_givers(const ClaimsByFile& held, const ClaimsByFile& granted) {
  Holders holders;
  for (const auto& [file, claims] : granted) holders.take_all(file, claims);
  std::vector<std::string> givers;
  for (const auto& [file, claims] : held) {
    if (!holders.clash(file, claims).empty()) givers.push_back(file);
  }
  return givers;
}

}  // namespace consul_sync::daemon
