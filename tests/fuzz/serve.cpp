// Reads each line of the input as a request to `serve`, and makes its call. The syncer's agent is a fake that
// is down, and no script or probe is run.

#include <algorithm>

#include "consul_sync/mocks/fake_agent.h"
#include "fuzz/properties.h"
#include "fuzz/targets.h"
#include "source/serve/methods.h"

namespace consul_sync::fuzz {
namespace {

using namespace source::serve;

/// A syncer probes roles itself, and an input must not choose where it connects.
Result<> drop_roles(input::Loaded& loaded) {
  for (auto& workload : loaded.workloads) {
    for (auto& service : workload.services) service.roles.clear();
  }
  return {};
}

void check_reply(const std::string& line) {
  require(std::ranges::count(line, '\n') == 1 && line.ends_with('\n'), "a reply is one line", line);
  require(Json::accept(line), "a reply is JSON", line);
}

std::vector<std::vector<Service>> services_of(const Syncer& syncer) {
  std::vector<std::vector<Service>> all;
  for (const auto& status : syncer.status()) {
    if (!status.leaving) all.push_back(syncer.services(status.workload));
  }
  return all;
}

}  // namespace

void fuzz_serve(std::string_view input) {
  mocks::FakeAgent agent;
  agent.stop();
  Syncer syncer{agent.connect(), {.owner = "owner", .watch = false}};
  const Settings settings{.options = {.owner = "owner", .allow_streams = false}, .prepare = drop_roles};
  Declarer declarer{syncer, settings};
  for (const auto& line : split_at(without_file_functions(std::string{input}), '\n')) {
    const auto request = parse_request(line);
    const auto before = services_of(syncer);
    const auto answer =
        request.refusal ? Answer{.refusal = request.refusal} : call(request, syncer, declarer);
    const auto id = request.id.value_or(Json());
    check_reply(answer.refusal ? error_line(id, *answer.refusal) : result_line(id, answer.result));
    if (!answer.refusal) continue;
    require_printable(answer.refusal->error.message);
    require(services_of(syncer) == before, "a refused line changes nothing", line);
  }
}

}  // namespace consul_sync::fuzz
