#include <string>
#include <vector>

#include <fmt/format.h>

#include "cli/command.h"
#include "cli/input_flags.h"
#include "cli/json_output.h"
#include "cli/wording.h"
#include "config/input/validation.h"

namespace consul_sync::cli {
namespace {

std::string finding_json(const input::Finding& finding) {
  const auto& diagnostic = finding.diagnostic;
  const auto text_or_null = [](const std::string& text) { return text.empty() ? "null" : json_string(text); };
  std::string position = R"("line": null, "column": null)";
  if (const auto* source = diagnostic.range.source) {
    const auto [line, column] = source->position(diagnostic.range.begin);
    position = fmt::format(R"("line": {}, "column": {})", line, column);
  }
  return fmt::format(R"({{"severity": "{}", "file": {}, {}, "message": {}, "hint": {}}})",
                     diagnostic.severity == hcl::Severity::error ? "error" : "warning",
                     text_or_null(finding.file), position, json_string(diagnostic.message),
                     text_or_null(diagnostic.hint));
}

/// Each finding is on a line of its own.
std::string validation_json(const input::Validation& validation, bool passed) {
  std::string findings;
  for (const auto& finding : validation.findings)
    findings += (findings.empty() ? "\n    " : ",\n    ") + finding_json(finding);
  return fmt::format(R"({{
  "valid": {},
  "summary": {{"files": {}, "skipped": {}, "services": {}, "errors": {}, "warnings": {}}},
  "findings": [{}{}]
}}
)",
                     passed, validation.files_checked, validation.files_skipped, validation.services,
                     validation.errors, validation.warnings, findings, findings.empty() ? "" : "\n  ");
}

std::string validation_summary(const input::Validation& validation) {
  auto text = fmt::format("Checked {} in {}: {}, {}.", counted(validation.services, "service"),
                          counted(validation.files_checked, "file"), counted(validation.errors, "error"),
                          counted(validation.warnings, "warning"));
  if (const auto hidden = validation.errors + validation.warnings - validation.findings.size(); hidden > 0)
    text += fmt::format(" Not shown: {}.", hidden);
  if (validation.files_skipped > 0)
    text += fmt::format(" Skipped {}.", counted(validation.files_skipped, "unrelated file"));
  return text + '\n';
}

class ValidateCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {
        .name = "validate",
        .operands = "PATH...",
        .summary = "Check jobs and definitions for mistakes. Needs no agent.",
        .description =
            "Checks each file, and the jobs and definitions in each directory and its subdirectories. Needs "
            "no agent, owner, port or address, and checks every group whatever its constraints. In a "
            "directory, a file that is plainly something else is skipped.\n\n"
            "It also warns of what Consul accepts but cannot make work, such as a name that DNS cannot "
            "answer. It ends in status 0, or in status 3 if it finds an error or no input.",
        .examples = {{"Check a whole repository in CI", "consul-sync validate . --strict"}}};
  }

  void declare(Flags& flags) override {
    flags.toggle("strict", strict_, "End in status 3 for a warning too.");
    inputs_.declare_reading(flags);
    declare_container_settings(flags, inputs_.given.containers);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    if (inputs_.inputs.empty())
      return bad_usage("a PATH is needed: a file, a directory, or - for standard input");
    const auto validation = inputs_.options({}).and_then([&](const input::Options& options) {
      return input::validate_paths({inputs_.inputs.begin(), inputs_.inputs.end()}, options);
    });
    if (!validation) return fail(validation.error());

    const bool passed = validation->errors == 0 && (!strict_ || validation->warnings == 0);
    if (!json_) show(validation->findings, console);
    console.print(json_ ? validation_json(*validation, passed) : validation_summary(*validation));
    return passed ? ExitStatus::done : ExitStatus::bad_usage;
  }

 private:
  static void show(const std::vector<input::Finding>& findings, Console& console) {
    for (const auto& finding : findings) {
      if (finding.diagnostic.severity == hcl::Severity::error) {
        console.error(hcl::render(finding.diagnostic));
      } else {
        console.warn(hcl::render(finding.diagnostic));
      }
    }
  }

  InputFlags inputs_;
  bool strict_{};
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace consul_sync::cli
