#include "engine/work.h"

#include <utility>

#include "base/overloaded.h"

namespace consul_sync {

WorkResult perform(Target& target, const Work& work) {
  const auto no_content = [] { return Reply{}; };
  const Overloaded send{
      [&](const work::List& list) {
        return target.list(list.token).map([&](Lists&& lists) {
          return Reply{std::move(lists), target.has_token()};
        });
      },
      [&](const work::Write& write) {
        return target.write(write.action, write.node).map([](Outcome outcome) {
          return Reply{.outcome = outcome};
        });
      },
      [&](const work::SetMaintenance& maintenance) {
        return target.set_maintenance(maintenance.service, maintenance.change.reason).map(no_content);
      },
      [&](const work::Report& sent) {
        return target.report({sent.report.check, sent.report.health, sent.report.output, sent.token})
            .map(no_content);
      }};
  return std::visit(send, work.request);
}

}  // namespace consul_sync
