#include "status/causes.h"

#include "support/samples.h"

namespace consul_sync::status {
namespace {

TEST_CASE("a service that passes on the agent is serving only if the catalog agrees") {
  const Service web{.name = "web", .meta = {{"sync-digest", "new"}}, .id = "web"};
  const Service older{.name = "web", .meta = {{"sync-digest", "old"}}, .id = "web"};
  const CheckState up{.id = "c", .service = "web", .health = Health::passing};
  const CheckState down{.id = "c", .service = "web"};
  const CheckState removed{.id = "removed", .service = "web"};
  const CheckState serf{.id = "serfHealth"};
  const struct {
    std::vector<Service> services;
    std::vector<CheckState> checks;
    std::string cause;
  } catalogs[] = {
      {{web}, {up}, ""},
      {{}, {}, "not_in_catalog"},
      {{older}, {up}, "catalog_behind"},
      {{web}, {down}, "catalog_behind"},
      {{web}, {}, "catalog_behind"},
      {{web}, {up, removed}, "catalog_behind"},
      {{web}, {up, serf}, "node_check_failing"},
  };
  for (const auto& catalog : catalogs) {
    std::string found;
    for (const auto& cause :
         causes_for(web, Observed{{web}, {up}}, Observed{catalog.services, catalog.checks}))
      found += to_word(cause.kind);
    CHECK(found == catalog.cause);
  }
}

}  // namespace
}  // namespace consul_sync::status
