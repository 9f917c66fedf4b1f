#include "cli/input_wording.h"

#include <fmt/format.h>

#include "base/text.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::cli {
namespace {

class FlagWording final : public jobspec::Wording {
 public:
  [[nodiscard]] std::string name(jobspec::Setting setting) const override {
    using enum jobspec::Setting;
    switch (setting) {
      case variable:
        return "--var";
      case variable_file:
        return "--var-file";
      case node_fact:
        return "--attr";
      case address:
        return "--address";
      case port:
        return "--port";
      case alloc_address:
        return "--alloc-address";
      case alloc_index:
        return "--alloc-index";
      case group:
        break;
    }
    return "--group";
  }

  [[nodiscard]] std::string advice(jobspec::Hint hint, std::string_view subject) const override {
    using enum jobspec::Hint;
    switch (hint) {
      case give_port:
        return fmt::format("pass --port {}=NUMBER, or set {}", printable(subject),
                           jobspec::variable_name("NOMAD_HOST_PORT_", subject));
      case give_address:
        return "pass --address";
      case give_alloc_address:
        return "pass --alloc-address";
      case give_variable:
        return fmt::format("give it a default, or pass --var {}=VALUE", printable(subject));
      case declare_variable:
        return fmt::format("add this block to the file, or pass --allow-undeclared-vars:\nvariable {} {{}}",
                           in_quotes(subject));
      case describe_host_network:
        return fmt::format(
            "pass --node-config with a file that has: client {{ host_network {} {{ cidr = ... }} }}",
            in_quotes(subject));
      case describe_node_or_ignore_constraints:
        return "describe the node with --node-config or --attr, or pass --ignore-constraints";
      case give_fact:
        return fmt::format("pass --attr {}=VALUE{}, or --ignore-constraints", printable(subject),
                           subject.starts_with("attr.") ? " (with no VALUE if the node lacks it)" : "");
      case run_the_task:
        return "start each run as `consul-sync exec JOB -- COMMAND`, which registers them while COMMAND "
               "lives";
      case use_catalog:
        return "pass --catalog to render, plan, apply, run, status or purge, with only external services as "
               "input";
      case use_agent:
        return "to register it with the agent, leave out --catalog";
      case describe_node:
        break;
    }
    return "describe the node with --node-config or --attr";
  }
};

}  // namespace

const jobspec::Wording& flag_wording() {
  static const FlagWording wording;
  return wording;
}

}  // namespace consul_sync::cli
