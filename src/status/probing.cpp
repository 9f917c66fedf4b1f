#include "status/probing.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/describe.h"
#include "model/marks.h"
#include "plan/external_nodes.h"

namespace consul_sync::status {

Finding::Prober prober_of(const Service& registered, const Observed& listed) {
  if (!registered.node || !std::ranges::any_of(listed.checks_of(registered.id), marks::is_marked))
    return Finding::Prober::none;
  if (is_left_to_esm(registered, listed)) return Finding::Prober::esm;
  return marks::owner_of(registered) ? Finding::Prober::writer : Finding::Prober::none;
}

void add_writers_part(Finding& finding, const Snapshot& snapshot) {
  const auto writer = std::ranges::find(snapshot.writers, finding.owner, &Writer::owner);
  if (finding.prober != Finding::Prober::writer || writer == snapshot.writers.end()) return;
  if (!writer->description.value_or(std::nullopt)) {
    finding.causes.push_back(
        {Cause::Kind::unprobed, fmt::format("its health may be out of date, because {}",
                                            writer->description ? "no writer is alive to probe it"
                                                                : "the writer's lock cannot be read")});
  }
  for (const auto& check : snapshot.agent.checks_of(finding.service.id)) {
    const auto noted = writer->note.checks.find(check_key(finding.service, check.id));
    if (noted == writer->note.checks.end() || noted->second == WriterNote::Finding::fails) continue;
    finding.disputes.push_back(
        fmt::format("the writer and the standby disagree on check {}: only the {} fails it", describe(check),
                    noted->second == WriterNote::Finding::only_writer_fails ? "writer" : "standby"));
  }
}

}  // namespace consul_sync::status
