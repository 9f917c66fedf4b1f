#include <filesystem>
#include <map>
#include <string>

#include "config/input/jobs.h"
#include "config/input/linking.h"
#include "model/registration.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

const std::string db_service = R"(service { name = "db", port = 5432, check { ttl = "1m" } })";
const std::string db_check = R"(check { name = "open", service_id = "db", tcp = "h:1", interval = "5s" })";

std::string alias_to(const std::string& id) {
  return R"(service { name = "web", check { alias_service = ")" + id + R"(" } })";
}

/// What a command makes of some files that it reads together.
struct LinkedFiles {
  std::map<std::string, Service> services;  ///< By name, as they would be registered.
  std::string errors;
  std::string warnings;

  explicit LinkedFiles(const std::vector<std::string>& texts, bool hash_ids = false) {
    const TempDir dir;
    std::vector<std::filesystem::path> files;
    files.reserve(texts.size());
    for (const auto& text : texts) files.emplace_back(dir.write(std::to_string(files.size()) + ".hcl", text));
    for (const auto& loaded : input::load_linked(files, {.hash_ids = hash_ids, .owner = "o"})) {
      errors += error_of(loaded);
      if (!loaded) continue;
      warnings += joined(loaded->warnings);
      for (const auto& each : must(resolve(loaded->workloads.at(0), "o")))
        services[each.service.name] = each.service;
    }
  }

  [[nodiscard]] std::string check_ids(const std::string& name) const {
    std::vector<std::string> ids;
    for (const auto& check : services.at(name).checks) ids.push_back(check.id.str());
    return joined(ids);
  }
  [[nodiscard]] ServiceId aliased() const {
    return std::get<AliasProbe>(services.at("web").checks.at(0).probe).service;
  }
};

TEST_CASE("a top-level check joins its service in any file, and changes no other check's ID") {
  using Texts = std::vector<std::string>;
  const auto in_one_file = db_check + "\n" + db_service;
  for (const auto& texts : {Texts{in_one_file}, Texts{db_service, db_check}, Texts{db_check, db_service}}) {
    const LinkedFiles plain{texts};
    CHECK(plain.errors + plain.warnings == "");
    CHECK(plain.check_ids("db") == "service:db|open");

    const LinkedFiles hashed{texts, true};
    CHECK(hashed.services.at("db").checks.at(1).name == "open");
    CHECK(is_hashed(hashed.services.at("db").checks.at(1).id));
  }
}

TEST_CASE("a top-level check that cannot join its service is an error") {
  const auto check_for = [](const std::string& id) {
    return R"(check { id = "c", ttl = "1m", service_id = ")" + id + "\" }";
  };
  const struct {
    std::string services, check, words;
  } rows[] = {
      {db_service, check_for("cache"),
       R"(1.hcl:1:44: error: no input declares a service with the ID "cache")"},
      {db_service, check_for("bd"), R"(did you mean "db"?)"},
      {R"(service { name = "db", id = "db-1" })", check_for("db"), R"(its ID is "db-1")"},
      {db_service, R"(check { ttl = "1m", service_id = "db" })", "needs an id or a name"},
      {db_service, R"(check { id = "c", tcp = "h:1", service_id = "db" })", "1.hcl:1:1: error"},
      {db_service, R"(check { id = "c", ttl = "1m", servce_id = "db" })", R"(did you mean "service_id"?)"},
      {R"(service { name = "db", connect { sidecar_service {} } })", check_for("db-sidecar-proxy"),
       "would replace"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.check);
    CHECK(LinkedFiles({row.services, row.check}).errors == containing(row.words));
  }
}

TEST_CASE("a top-level check can join a sidecar, or a job's service by its hashed ID") {
  const LinkedFiles sidecar{
      {R"(service { name = "db", connect { sidecar_service { check { ttl = "1m" } } } })",
       R"(check { id = "c", ttl = "1m", service_id = "db-sidecar-proxy" })"}};
  CHECK(sidecar.services.at("db").sidecar->checks.at(1).id == CheckId{"c"});

  const auto job = job_with_service("");
  const auto id = LinkedFiles{{job}}.services.at("s").id.str();
  CHECK(LinkedFiles({job, R"(check { id = "c", ttl = "1m", service_id = ")" + id + "\" }"}).check_ids("s") ==
        "c");
}

TEST_CASE("with hashed IDs, every reference to a declared service follows it") {
  const std::string meshed_db = R"(service { name = "db", connect { sidecar_service {} } })";
  const LinkedFiles same_file{{db_service + "\n" + alias_to("db")}, true};
  CHECK(same_file.aliased() == same_file.services.at("db").id);
  const LinkedFiles other_file{{alias_to("db"), db_service}, true};
  CHECK(other_file.aliased() == other_file.services.at("db").id);
  const LinkedFiles sidecar{{meshed_db + "\n" + alias_to("db-sidecar-proxy")}, true};
  CHECK(sidecar.aliased() == sidecar.services.at("db").sidecar->id);
  const LinkedFiles top_level{{R"(service { name = "web" })", db_service,
                               R"(check { id = "c", service_id = "web", alias_service = "db" })"},
                              true};
  CHECK(top_level.aliased() == top_level.services.at("db").id);
  const LinkedFiles proxy{{db_service, R"(service { name = "p", kind = "connect-proxy", port = 1
                             proxy { destination_service_name = "db", destination_service_id = "db" } })"},
                          true};
  CHECK(proxy.services.at("p").proxy->destination_service_id == proxy.services.at("db").id);

  CHECK(LinkedFiles({alias_to("foreign"), db_service}, true).aliased() == ServiceId{"foreign"});
  CHECK(LinkedFiles({alias_to("db"), db_service, db_service}, true).errors == containing("declared both at"));
}

TEST_CASE("an alias with a node is refused if the ID that it names is hashed") {
  const std::string alias = R"(service { name = "web", check { alias_service = "db", alias_node = "n" } })";
  CHECK(LinkedFiles({db_service + alias}, true).errors == containing("remove alias_node"));
  CHECK(LinkedFiles({db_service, alias}, true).errors == containing("remove alias_node"));
  CHECK(LinkedFiles({alias}, true).aliased() == ServiceId{"db"});
  CHECK(LinkedFiles({db_service, alias}).aliased() == ServiceId{"db"});
}

TEST_CASE("a service is not declared without a check that is in a file with errors") {
  const LinkedFiles checked{{db_service, db_check + "\n{", R"(service { name = "other" })"}};
  CHECK(checked.errors == containing(R"(1.hcl has errors, and holds a check for "db")"));
  CHECK_FALSE(checked.services.contains("db"));
  CHECK(checked.services.contains("other"));

  CHECK_FALSE(LinkedFiles({alias_to("db"), db_service + "\n{"}, true).services.contains("web"));
  CHECK(LinkedFiles({alias_to("db"), db_service + "\n{"}).services.contains("web"));
  CHECK(LinkedFiles({db_service, R"(service { proxy { destination_service_id = "db" })"})
            .services.contains("db"));
}

TEST_CASE("linking returns only the inputs that it changed") {
  const auto service = must(input::load_text(db_service, "a.hcl", {}));
  const auto check = must(input::load_text(db_check, "b.hcl", {}));
  CHECK_FALSE(input::refers_to_other_inputs(service));
  CHECK(input::refers_to_other_inputs(check));

  const auto links = input::link(std::vector{&check, &service}, "o");
  CHECK(links.errors.empty());
  CHECK(links.workloads.size() == 1);
  CHECK(links.workloads.at(1).at(0).services.at(0).checks.size() == 2);
  CHECK(input::link(std::vector{&check}, "o").errors.contains(0));
}

}  // namespace
}  // namespace consul_sync::testing
