#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <prometheus/metric_family.h>

#include "runtime/event_queue.h"

namespace consul_sync::metrics {

using prometheus::MetricFamily;
using prometheus::MetricType;

/// A syncer's state at one moment.
struct Snapshot {
  std::span<const ServiceStatus> services{};
  std::optional<Error> agent_error{};
  std::optional<WriterStatus> election{};  ///< It is set if the target is the catalog.
  EventTally events{};
};

/// Returns a syncer's metrics, and then the further ones, in Prometheus's text format.
std::string text_of(const Snapshot& snapshot, const std::vector<MetricFamily>& further = {});

inline MetricFamily family(const std::string& name, std::string help, MetricType type = MetricType::Gauge) {
  return {"consul_sync_" + name, std::move(help), type, {}};
}

template <class Number>
void add_sample(MetricFamily& to, Number value, std::vector<prometheus::ClientMetric::Label> labels = {}) {
  auto& sample = to.metric.emplace_back();
  sample.label = std::move(labels);
  sample.gauge.value = sample.counter.value = static_cast<double>(value);
}

template <class Number>
MetricFamily gauge(const std::string& name, std::string help, Number value) {
  auto single = family(name, std::move(help));
  add_sample(single, value);
  return single;
}

}  // namespace consul_sync::metrics
