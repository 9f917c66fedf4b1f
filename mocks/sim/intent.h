#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "agent/api.h"
#include "sim/spec.h"

namespace consul_sync::mocks {

/// A promise that the product has broken, or an expectation that did not hold. It ends the run.
struct Broken : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Orders the events of a run, many of which share one instant.
using Moment = std::uint64_t;

/// What one owner's tasks want on the agent. It outlives the owner's reconcilers, and is what they are judged
/// by.
class Intent {
 public:
  struct Wish {
    ServiceSpec spec;
    std::string workload;
    bool is_sidecar{};
    bool wanted{};
    Moment since{};    ///< When it last came or went.
    Moment changed{};  ///< That, or its last edit.
  };

  explicit Intent(std::string owner) : owner_(std::move(owner)) {}

  [[nodiscard]] const std::string& owner() const { return owner_; }
  [[nodiscard]] const std::map<std::string, std::vector<ServiceSpec>>& workloads() const {
    return workloads_;
  }
  /// Those that are no longer wanted too.
  [[nodiscard]] const std::map<ServiceId, Wish>& wishes() const { return wishes_; }
  [[nodiscard]] const Wish* wanted(const ServiceId& id) const;
  [[nodiscard]] Moment last_change(const ServiceId& id) const;
  [[nodiscard]] bool owns(const Service& registered) const;

  /// Whether a reconciler should take this: it is valid, and shares no chosen ID with another workload.
  [[nodiscard]] bool admits(const std::string& workload, const std::vector<ServiceSpec>& services) const;
  /// With no services, it removes the workload.
  void declare(const std::string& workload, const std::vector<ServiceSpec>& services, Moment now);

 private:
  std::string owner_;
  std::map<std::string, std::vector<ServiceSpec>> workloads_;
  std::map<ServiceId, Wish> wishes_;
};

Workload to_workload(const std::string& id, const std::vector<ServiceSpec>& services);

bool is_at_same_place(const auto& a, const auto& b) { return a.port == b.port && a.address == b.address; }
bool is_same_instance(const auto& a, const auto& b) { return is_at_same_place(a, b) && a.name == b.name; }

inline bool is_maintenance(const CheckId& id) { return id.str().starts_with("_service_maintenance:"); }

inline bool in_maintenance(const LocalState& local, const ServiceId& id) {
  return local.find_check("_service_maintenance:" + id.str()) != nullptr;
}

/// Each owner has a token of its own, so the agent knows who made a check without trusting the product's
/// marks.
inline bool is_operators(const HeldCheck& check, const Node& node) {
  return check.token == node.options.management_token;
}

}  // namespace consul_sync::mocks
