#include "config/jobspec/wording.h"

#include <fmt/format.h>

#include "base/text.h"

namespace consul_sync::jobspec {

std::string Wording::name(Setting setting) const {
  switch (setting) {
    case Setting::variable:
      return "Variables::values";
    case Setting::variable_file:
      return "Variables::files";
    case Setting::node_fact:
      return "Allocation::node";
    case Setting::address:
      return "Allocation::host_address";
    case Setting::port:
      return "Allocation::ports";
    case Setting::alloc_address:
      return "Allocation::address";
    case Setting::alloc_index:
      return "Allocation::index";
    case Setting::group:
      break;
  }
  return "the group";
}

std::string Wording::advice(Hint hint, std::string_view subject) const {
  switch (hint) {
    case Hint::give_port:
      return fmt::format("add {} to {}", in_quotes(subject), name(Setting::port));
    case Hint::give_address:
      return "set " + name(Setting::address);
    case Hint::give_alloc_address:
      return "set " + name(Setting::alloc_address);
    case Hint::give_variable:
      return fmt::format("give it a default, or add {} to {}", in_quotes(subject), name(Setting::variable));
    case Hint::declare_variable:
      return fmt::format("add this block to the file:\nvariable {} {{}}", in_quotes(subject));
    case Hint::describe_host_network:
      return fmt::format("add {} to Allocation::host_networks", in_quotes(subject));
    case Hint::run_the_task:
      return "declare the services only while the task runs";
    case Hint::use_catalog:
    case Hint::use_agent:
      return "only the consul-sync program registers external services";
    case Hint::give_fact:
    case Hint::describe_node:
    case Hint::describe_node_or_ignore_constraints:
      break;
  }
  return "describe the node in " + name(Setting::node_fact);
}

const Wording& library_wording() {
  static const Wording wording;
  return wording;
}

}  // namespace consul_sync::jobspec
