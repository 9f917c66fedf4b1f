// Uses only the public header, as a program that embeds the library does.

#include <string>

#include "consul_sync/definition.h"
#include "support/samples.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

TEST_CASE("a directory gives one workload for each file, with the checks of its other files") {
  const TempDir dir;
  dir.write("checks.json",
            R"({"checks": [{"id": "open", "service_id": "db", "ttl": "1m"}, {"id": "disk", "ttl": "1m"}]})");
  const auto db = dir.write("db.hcl", R"(service { name = "db", port = 5432 })");

  const auto loaded = must(definition::load(dir.path()));
  REQUIRE(loaded.workloads.size() == 2);
  CHECK(loaded.workloads[1].id == WorkloadId{"file:" + db});
  const auto& service = loaded.workloads[1].services.at(0);
  CHECK(service.id == ServiceId{"db"});
  CHECK(service.port == 5432);
  CHECK(service.checks.at(0).id == CheckId{"open"});
  CHECK(loaded.warnings.at(0) == containing("a check outside any service"));

  CHECK(must(definition::load(db)).workloads.at(0).services.at(0).checks.empty());
  CHECK(error_of(definition::load(dir / "checks.json")) == containing("no input declares"));
}

TEST_CASE("whatever is not a set of valid definitions is an error, and never no services") {
  const TempDir empty;
  CHECK(error_of(definition::load(empty.path())) == containing("has no *.hcl"));
  CHECK(error_of(definition::load(empty / "missing.hcl")) == containing("No such file"));
  CHECK(error_of(definition::parse("", "d.hcl")) == containing("is empty"));
  CHECK(error_of(definition::parse("job \"j\" {}", "d.hcl")) == containing("is a Nomad job"));
  CHECK(error_of(definition::parse("service {\nprot = 1\n}", "d.hcl")) == containing("d.hcl:2:1: error"));
  CHECK(must(definition::parse("services = []", "d.hcl")).workloads.at(0).services.empty());
}

}  // namespace
}  // namespace consul_sync::testing
