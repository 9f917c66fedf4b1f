// Reads each input as a job, as service definitions and as a node's configuration. After a NUL byte the input
// may hold, one to a line, a variable, a node attribute, a port and an address, as they are typed in flags.
// Any text on a fifth line stands for `--catalog`.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <re2/re2.h>

#include "base/text.h"
#include "config/input/input.h"
#include "config/input/templates.h"
#include "config/input/unrelated.h"
#include "config/jobspec/node.h"
#include "consul_sync/definition.h"
#include "consul_sync/jobspec.h"
#include "fuzz/properties.h"
#include "fuzz/targets.h"
#include "model/body.h"
#include "model/registration.h"

namespace consul_sync::fuzz {
namespace {

constexpr auto file_name = "input.hcl";
constexpr int any_port = 20000;

void check_message(const std::string& message, std::string_view text) {
  static const RE2 position{R"(^input\.hcl:(\d+):(\d+): )"};
  require_printable(message);
  const auto lines = split_at(text, '\n');
  for (const auto& each : split_at(message, '\n')) {
    std::size_t line = 0;
    std::size_t column = 0;
    if (!RE2::PartialMatch(each, position, &line, &column)) continue;
    require(line >= 1 && line <= lines.size() && column >= 1 && column <= lines[line - 1].size() + 1,
            "a diagnostic points into the file", each);
  }
}

void check_workload(const Workload& workload) {
  const auto registrations = resolve(workload, "owner");
  require(registrations.has_value(), "a workload that a reader accepts is valid",
          registrations ? "" : registrations.error().message);
  for (const auto& registration : *registrations) {
    const auto body = register_body(registration.service);
    require(body.has_value(), "a valid service can be sent", body ? "" : body.error().message);
  }
}

input::Options options_from(std::string_view flags) {
  const auto values = split_at(flags, '\n', 5);
  const auto list_of = [](const std::string& value) {
    return value.empty() ? std::vector<std::string>{} : std::vector{value};
  };
  input::Options options;
  options.vars = list_of(values[0]);
  options.attrs = list_of(values[1]);
  options.ports = list_of(values[2]);
  options.address = values[3];
  if (!values[4].empty()) options.target = input::TargetKind::catalog;
  options.pick_port = [](const auto&...) -> Result<int> { return any_port; };
  return options;
}

void check_loading(const std::string& text, std::string_view flags) {
  const auto loaded = input::load_text(text, file_name, options_from(flags));
  if (!loaded) return check_message(loaded.error().message, text);
  for (const auto& warning : loaded->warnings) check_message(warning, text);
  for (const auto& group : loaded->filtered) check_message(group.message, text);
  for (const auto& workload : loaded->workloads) {
    // A flag can bring in text that is not UTF-8. It is `resolve`, and not the reader, that refuses such
    // text.
    if (is_utf8(flags)) {
      check_workload(workload);
    } else if (const auto registrations = resolve(workload, "owner"); !registrations) {
      check_message(registrations.error().message, text);
    }
  }
}

void check_job_library(const std::string& text) {
  const auto job = jobspec::Job::parse(text, file_name);
  if (!job) return check_message(job.error().message, text);
  for (const auto& group : job->groups()) {
    jobspec::Allocation allocation{
        .id = "a1", .index = 1, .host_address = "2001:db8::1", .address = "192.0.2.2", .canary = true};
    for (const auto& label : group.dynamic_ports) allocation.ports[label] = any_port;
    const auto placement = job->place(group.name, allocation);
    if (placement) {
      check_workload(placement->workload);
    } else {
      check_message(placement.error().message, text);
    }
  }
}

void check_definition_library(const std::string& text) {
  const auto read = definition::parse(text, file_name);
  if (!read) return check_message(read.error().message, text);
  for (const auto& workload : read->workloads) check_workload(workload);
}

/// These are the questions that validation asks about a file in a directory.
void check_sorting_of_files(const std::string& text) {
  const auto parsed = input::parse_input(file_name, text);
  require(!input::is_unrelated(parsed) || parsed.evaluated() == nullptr, "a definition is not skipped", text);
  if (parsed.parsed || !input::is_caused_by_placeholder(parsed.parsed.error(), parsed)) return;
  require(text.find_first_of("{[<$%@") != text.npos, "a template has a placeholder", text);
}

void check_node_configuration(const std::string& text) {
  hcl::Diagnostics diagnostics;
  jobspec::Node{}.add_config(hcl::Source::make(file_name, text), "", diagnostics);
  for (const auto& diagnostic : diagnostics.all()) check_message(hcl::render(diagnostic), text);
}

}  // namespace

void fuzz_inputs(std::string_view input) {
  const auto parts = split_at(without_file_functions(std::string{input}), '\0', 2);
  check_loading(parts[0], parts[1]);
  check_job_library(parts[0]);
  check_definition_library(parts[0]);
  check_sorting_of_files(parts[0]);
  check_node_configuration(parts[0]);
}

}  // namespace consul_sync::fuzz
