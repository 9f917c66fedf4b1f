#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "cli/action_printer.h"
#include "cli/command.h"
#include "cli/json_output.h"
#include "cli/scope_flags.h"
#include "cli/target_choice.h"
#include "cli/wording.h"
#include "config/input/files.h"
#include "daemon/presence.h"
#include "model/describe.h"
#include "model/external.h"
#include "model/ids.h"
#include "model/marks.h"
#include "status/writers.h"
#include "target/catalog/catalog_target.h"

namespace consul_sync::cli {
namespace {

/// Says which services to remove. If both an owner and IDs are given, a service must match both.
struct Selection {
  std::optional<Owner> owner;
  std::vector<std::string> ids;
  std::vector<std::string> prefixes;

  /// The services of some of the owner's files.
  struct Files {
    std::set<std::string, std::less<>> names;
    Desired declared;  ///< It finds services that have no mark of their file.

    [[nodiscard]] bool holds(const Service& service) const {
      return names.contains(marks::value_of(service, marks::input_key)) ||
             find_holder(declared, service.id) != nullptr;
    }
  };
  std::optional<Files> files;

  [[nodiscard]] bool by_id() const { return !ids.empty() || !prefixes.empty(); }

  [[nodiscard]] bool names(const ServiceId& id) const {
    return std::ranges::count(ids, id.str()) > 0 ||
           std::ranges::any_of(prefixes,
                               [&](const std::string& prefix) { return id.str().starts_with(prefix); });
  }

  [[nodiscard]] bool holds(const Service& service) const {
    if ((owner && !is_held_by(service, owner)) || (files && !files->holds(service))) return false;
    // Once it has restarted, an agent no longer removes a sidecar with its parent.
    const auto parent = parent_of_sidecar(service.id);
    const bool is_sidecar = parent && service.proxy && service.proxy->destination_service_id == *parent;
    return !by_id() || names(service.id) || names(external::stored_id_of(service)) ||
           (is_sidecar && names(*parent));
  }
};

std::string preview_text(const Plan& plan, Style style) {
  std::string out;
  for (const auto& action : plan.actions) {
    const auto& service = service_of(action);
    const auto owner = marks::owner_of(service);
    out += fmt::format("{} {}, {}\n", style.paint(Colour::red, "-"), describe(service),
                       owner ? "owner " + printable(*owner) : "no owner");
  }
  return out + fmt::format("Would remove {}. Nothing has changed: add --yes to do it.\n",
                           counted(plan.actions.size(), "service"));
}

/// Warns of each owner of the selected services that has a daemon running, on this host, as the catalog's
/// writer, or with a passing lease.
void warn_of_live_daemons(const std::set<ServiceId>& selected, const Observed& observed,
                          const AgentConfig& config, Target& target, Console& console) {
  std::map<Owner, bool> has_live_lease;
  for (const auto& id : selected) {
    const auto* lease = observed.find_check(lease_check_id(id));
    if (const auto owner = marks::owner_of(*observed.find(id))) {
      has_live_lease[*owner] |= lease != nullptr && lease->health == Health::passing;
    }
  }
  for (const auto& [owner, is_leased] : has_live_lease) {
    const auto writers = status::writers_of(target, {owner});
    const bool has_writer = !writers.empty() && writers.front().description.value_or(std::nullopt);
    if (!is_leased && !has_writer && !daemon::is_present(owner, config)) continue;
    console.warn(fmt::format(
        "a consul-sync with the owner {} is running, and will bring back each service that it declares; "
        "stop that process first, or take the services out of its input",
        in_quotes(owner.str())));
  }
}

/// Returns the owner's nodes that have no service but the selected ones, and no check of their own.
std::set<NodeName> nodes_left_empty(const std::set<ServiceId>& selected, const Observed& observed,
                                    const catalog::CatalogTarget& target, const Owner& owner) {
  const auto empty = target.empty_nodes_of(owner);
  std::set<NodeName> nodes{empty.begin(), empty.end()};
  for (const auto& id : selected) {
    const auto& service = *observed.find(id);
    if (service.node && Ownership{owner}.owns(*observed.find_node(service.node->name)) &&
        observed.checks_of(external::node_checks_id_of(service)).empty())
      nodes.insert(service.node->name);
  }
  for (const auto& [id, service] : observed.services()) {
    if (service.node && !selected.contains(id)) nodes.erase(service.node->name);
  }
  return nodes;
}

class PurgeCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {.name = "purge",
            .operands = "[INPUT]",
            .summary = "Remove an owner's services, or services by ID.",
            .description =
                "Lists the services of an owner, which INPUT or --owner names; or those that --id and "
                "--id-prefix name, whoever registered them. With --yes, removes them. Files with --owner "
                "stand for their own services alone.\n\n"
                "An ID that the agent cannot deregister, such as one with // in it, is evicted: it leaves "
                "healthy answers at once, and Consul reaps it within about 90 seconds.\n\n"
                "With --catalog, a purge of all an owner's services also deletes the nodes that the owner "
                "created, if they are then empty.",
            .examples = {{"Remove a job's services", "consul-sync purge web.nomad.hcl --yes"},
                         {"Clear what an old Nomad left stuck",
                          "consul-sync purge --id-prefix _nomad-executor- --yes"}}};
  }

  void declare(Flags& flags) override {
    flags.toggle("yes", yes_, "Remove them. Without it, they are only listed.");
    flags.repeated("id", "ID", into(selection_.ids), "The service with this ID.");
    flags.repeated("id-prefix", "PREFIX", into(selection_.prefixes),
                   "The services whose ID starts with this.");
    scope_.declare(flags);
    declare_json(flags, json_);
  }

  Result<ExitStatus> run(Console& console) override {
    const auto config = scope_.agent.config();
    if (!config) return fail(config.error());
    const auto connected = connect_once(*config, scope_.input_flags.given.target, console);
    if (!connected) return fail(connected.error());
    auto& target = **connected;
    auto observed = select_owner(*config, console).and_then([&](const std::vector<Secret>& tokens) {
      return observe(target, tokens);
    });
    if (!observed) return fail(observed.error());

    std::set<ServiceId> selected;
    for (const auto& [id, service] : observed->services()) {
      if (selection_.holds(service)) selected.insert(id);
    }
    // An owner's nodes are deleted only in a purge of all its services, and only the catalog has any.
    auto* with_nodes =
        selection_.owner && !selection_.by_id() ? dynamic_cast<catalog::CatalogTarget*>(&target) : nullptr;
    const auto nodes = with_nodes != nullptr
                           ? nodes_left_empty(selected, *observed, *with_nodes, *selection_.owner)
                           : std::set<NodeName>{};
    if (selected.empty() && nodes.empty()) {
      console.print(json_ ? plan_json({}) : "Nothing to remove.\n");
      console.note(why_nothing(*observed, target.traits()));
      return ExitStatus::done;
    }
    warn_of_live_daemons(selected, *observed, *config, target, console);
    if (!yes_) {
      const auto preview = plan_purge(std::move(*observed), std::move(selected));
      for (const auto& node : nodes) {
        console.note(
            fmt::format("the node {} would be empty, and would be deleted too", in_quotes(node.str())));
      }
      console.print(json_ ? plan_json(preview) : preview_text(preview, console.style()));
      return ExitStatus::done;
    }

    ActionPrinter printer{console, json_};
    const auto applied = purge(target, std::move(*observed), std::move(selected), std::ref(printer));
    if (json_ || !applied.outcomes.empty()) printer.finish(applied);
    if (const auto deleted = nodes.empty() ? Result<>{} : delete_nodes(*with_nodes, console); !deleted)
      return fail(deleted.error());
    return all_succeeded(applied.outcomes) ? ExitStatus::done : ExitStatus::failed;
  }

 private:
  Result<> delete_nodes(catalog::CatalogTarget& target, Console& console) const {
    return target.delete_empty_nodes_of(*selection_.owner).map([&](const std::vector<NodeName>& deleted) {
      for (const auto& node : deleted) {
        const auto line = fmt::format("deleted the empty node {}", in_quotes(node.str()));
        json_ ? console.note(line) : console.print(line + '\n');
      }
    });
  }

  /// Returns nothing if an input is a directory or an engine, which stands for all of its owner's services.
  [[nodiscard]] std::optional<Selection::Files> files_of(const Declared& declared) const {
    if (scope_.input_flags.engine.is_given()) return {};
    Selection::Files files{.declared = declared.desired};
    for (const auto& given : scope_.input_flags.inputs) {
      if (input::is_directory_input(given)) return {};
      files.names.insert(input::source_name(given));
    }
    return files;
  }

  /// Sets the owner of the selection. Returns the tokens that the input's services bring with them.
  Result<std::vector<Secret>> select_owner(const AgentConfig& config, const Console& console) {
    if (scope_.input_flags.has_input()) {
      scope_.input_flags.allow_empty = true;
      // Warnings are about what would be registered, and nothing will be.
      auto quiet = console.for_errors_only();
      return scope_.read(MustLoad::every_input, scope_.owner.given(), config, quiet)
          .map([&](const Declared& declared) {
            selection_.owner = declared.owner;
            if (scope_.owner.given()) selection_.files = files_of(declared);
            return tokens_of(declared.desired);
          });
    }
    // IDs often name someone else's services, so an owner from the environment does not narrow them.
    selection_.owner = selection_.by_id() ? scope_.owner.typed() : scope_.owner.given();
    if (selection_.owner || selection_.by_id()) return std::vector<Secret>{};
    return bad_usage(
        "purge needs to know what to remove: give an INPUT, --owner, --id or --id-prefix. "
        "`consul-sync status` lists the owners");
  }

  [[nodiscard]] std::string why_nothing(const Observed& observed, const Traits& traits) const {
    if (observed.hidden_by_acls())
      return "no visible service matches, but the agent says that ACLs hid some services from this token";
    if (observed.services().empty())
      return fmt::format("the {} lists no services; {}", traits.name, hidden_by_acls);
    for (const auto& [id, service] : observed.services()) {
      if (!selection_.names(id) && selection_.names(service.name))
        return fmt::format("no service has such an ID, though {} has such a name", describe(service));
    }
    if (selection_.by_id())
      return "no service has such an ID" + std::string{selection_.owner ? " and that owner" : ""};
    if (selection_.files)
      return fmt::format("owner {} has no service from those files", in_quotes(selection_.owner->str()));
    return fmt::format("no service has the owner {}; `consul-sync status` lists the owners",
                       in_quotes(selection_.owner->str()));
  }

  Selection selection_;
  ScopeFlags scope_;
  bool yes_{};
  bool json_{};
};

}  // namespace

std::unique_ptr<Command> purge_command() { return std::make_unique<PurgeCommand>(); }

}  // namespace consul_sync::cli
