#include <algorithm>
#include <cstddef>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/input_flags.h"
#include "cli/json_output.h"
#include "config/input/input.h"

namespace consul_sync::cli {
namespace {

std::string facts_text(const std::vector<input::NodeFact>& facts, Style style) {
  std::size_t name_width = 0;
  std::size_t origin_width = 0;
  for (const auto& fact : facts) {
    name_width = std::max(name_width, fact.name.size());
    origin_width = std::max(origin_width, fact.origin.size());
  }
  const auto row = [&](std::string_view name, std::string_view origin, std::string_view value) {
    return fmt::format("{:<{}}  {:<{}}  {}", name, name_width, origin, origin_width, value);
  };
  auto out = style.paint(Colour::bold, row("FACT", "FROM", "VALUE")) + '\n';
  for (const auto& fact : facts)
    out += row(printable(fact.name), printable(fact.origin), in_quotes(fact.value)) + '\n';
  return out;
}

class NodeCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {.name = "node",
            .summary = "Print the node facts that constraints and ${...} see.",
            .description =
                "Prints the facts that a job's constraints and ${...} references see, and where each "
                "came from: a config, a flag or this host. Needs no agent.",
            .examples = {{"Why does a constraint rule this node out?",
                          "consul-sync node --node-config client.hcl --attr driver.docker=1"}}};
  }

  void declare(Flags& flags) override {
    inputs_.declare_node(flags);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    const auto node = inputs_.options({}).and_then(input::describe_node);
    if (!node) return fail(node.error());
    for (const auto& warning : node->warnings) console.warn(warning);
    console.print(json_ ? facts_json(node->facts) : facts_text(node->facts, console.style()));
    return ExitStatus::done;
  }

 private:
  InputFlags inputs_;
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> node_command() { return std::make_unique<NodeCommand>(); }

}  // namespace consul_sync::cli
