#include "source/snapshot.h"

#include <utility>

#include "source/source_set.h"

namespace consul_sync::source {
namespace {

class SnapshotSink final : public Sink {
 public:
  SnapshotSink(Snapshot& snapshot, const Owner& owner, bool keep_workloads)
      : snapshot_(snapshot), owner_(owner), keep_workloads_(keep_workloads) {}

  Result<> set(Workload workload, const Environment& /*environment*/) override {
    std::vector<Workload> one;
    one.push_back(std::move(workload));
    auto resolved = keep_workloads_ ? resolve_all(one, owner_) : resolve_all(std::exchange(one, {}), owner_);
    if (!resolved) return fail(resolved.error());
    snapshot_.desired.merge(*resolved);
    if (keep_workloads_) snapshot_.workloads.push_back(std::move(one.front()));
    return {};
  }
  void report(CheckReport report) override { snapshot_.reports.push_back(std::move(report)); }
  void restored() override { snapshot_.may_prune = true; }
  void reserve_sources(std::set<std::string> sources) override {
    snapshot_.reserved_sources = std::move(sources);
  }

  // A single poll withdraws no workload, and there is no later edit to wait for.
  void remove(const WorkloadId& /*workload*/) override {}
  void remove_now(const WorkloadId& /*workload*/) override {}
  void hold_removals(Duration /*duration*/) override {}

 private:
  Snapshot& snapshot_;
  const Owner& owner_;
  bool keep_workloads_;
};

}  // namespace

Snapshot take_snapshot(Sources sources, const Owner& owner, bool keep_workloads) {
  Snapshot snapshot;
  SnapshotSink sink{snapshot, owner, keep_workloads};
  SourceSet set{std::move(sources), sink, [&](LogLevel level, const std::string& message) {
                  if (level == LogLevel::warning) snapshot.warnings.push_back(message);
                }};
  set.poll(TimePoint::clock::now());
  snapshot.failures = set.health().errors;
  for (const auto& [unit, omissions] : set.health().omissions)
    snapshot.omissions.insert(snapshot.omissions.end(), omissions.begin(), omissions.end());
  snapshot.any_loaded = set.any_loaded();
  return snapshot;
}

}  // namespace consul_sync::source
