#include "runtime/metrics.h"

#include "base/text.h"
#include "daemon/report.h"

namespace consul_sync::daemon {
namespace {

using namespace metrics;

MetricFamily restarting_containers(const Report& report) {
  auto each = family("container_restarting",
                     "1 for each container that gets no traffic because it keeps restarting.");
  for (const auto& [unit, omissions] : report.inputs.omissions) {
    for (const auto& omission : omissions) {
      if (omission.kind == Omission::Kind::restarting) {
        add_sample(each, 1,
                   {{"container", printable(omission.container)}, {"service", printable(omission.service)}});
      }
    }
  }
  return each;
}

MetricFamily dropped_log_lines(const Report& report) {
  auto count = family("log_lines_dropped_total", "Log lines that could not be written to standard error.",
                      MetricType::Counter);
  add_sample(count, report.dropped_log_lines);
  return count;
}

}  // namespace

std::string metrics_text(const Report& report) {
  const std::vector own{
      gauge("ready", "1 while /readyz answers 200.", !why_not_ready(report)),
      gauge("input_errors", "Inputs that do not load, and keep their last good services.",
            report.inputs.errors.size()),
      restarting_containers(report),
      dropped_log_lines(report),
  };
  return metrics::text_of({report.services, report.agent_error, report.election, report.events}, own);
}

}  // namespace consul_sync::daemon
