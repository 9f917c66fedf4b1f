#include <string>

#include <nlohmann/json.hpp>

#include "config/input/jobs.h"
#include "model/body.h"
#include "model/registration.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

const std::string golden = SOURCE_DIR "/tests/config/input/golden/";

const input::Options golden_allocation{
    .address = "127.0.0.1",
    .ports = {"http=20001", "metrics=20002", "connect-proxy-mesh-api=20003",
              "connect-expose-mesh-api-1=20004", "connect-terminating-way-out=20005"}};

/// What the agent would be sent, without the marks.
std::string bodies_of(const std::string& text, const input::Options& options) {
  const auto loaded = must(input::load_text(text, "golden", options));
  auto bodies = nlohmann::json::array();
  for (auto& [id, registration] : must(resolve_all(loaded.workloads, loaded.default_owner))) {
    std::erase_if(registration.service.meta, [](const auto& pair) {
      return pair.first.starts_with("sync-") || pair.first == "external-source";
    });
    bodies.push_back(nlohmann::json::parse(must(register_body(registration.service))));
  }
  return bodies.dump(1);
}

std::string as_saved_on_windows(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : text.substr(0, text.size() - 1)) saved += c == '\n' ? "\r\n" : std::string{c};
  return saved;
}

// The `.api.json` files are `nomad job run -output` of the jobs, less their empty fields. Apart from its IDs,
// shop.expected.json agrees with what Nomad 1.11.3 sent to Consul for that job.
TEST_CASE("each golden file gives its registrations, however it was saved") {
  const struct {
    std::string file, expected;
    input::Options options;
  } rows[] = {
      {"shop.nomad.hcl", "shop", golden_allocation},
      {"shop.api.json", "shop", golden_allocation},
      {"mesh.nomad.hcl", "mesh", golden_allocation},
      {"mesh.api.json", "mesh", golden_allocation},
      {"agent.hcl", "agent", {}},
  };
  for (const auto& row : rows) {
    CAPTURE(row.file);
    const auto text = contents_of(golden + row.file);
    const auto expected =
        nlohmann::json::parse(contents_of(golden + row.expected + ".expected.json")).dump(1);
    CHECK(bodies_of(text, row.options) == expected);
    CHECK(bodies_of(as_saved_on_windows(text), row.options) == expected);
  }
}

}  // namespace
}  // namespace consul_sync::testing
