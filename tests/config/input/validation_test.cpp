#include "config/input/validation.h"

#include <filesystem>
#include <map>
#include <string>

#include <nlohmann/json.hpp>

#include "config/input/jobs.h"
#include "support/process.h"
#include "support/temp_dir.h"

namespace consul_sync::testing {
namespace {

using FileTree = std::map<std::string, std::string>;

input::Validation validate_tree(const FileTree& files, const input::Options& options = {}) {
  const TempDir dir;
  for (const auto& [name, text] : files) dir.write(name, text);
  auto validation = must(input::validate_paths({dir.path()}, options));
  for (auto& finding : validation.findings) finding.file.erase(0, dir.path().string().size() + 1);
  return validation;
}

/// Each finding as `file:line severity`.
std::string findings_in(const FileTree& files, const input::Options& options = {}) {
  std::vector<std::string> found;
  for (const auto& [diagnostic, file] : validate_tree(files, options).findings) {
    const auto* source = diagnostic.range.source;
    found.push_back(file + ":" +
                    (source != nullptr ? std::to_string(source->position(diagnostic.range.begin).line) : "") +
                    (diagnostic.severity == hcl::Severity::error ? " error" : " warning"));
  }
  return joined(found);
}

/// A definition of the service `web`, whose further lines start on line 3.
std::string web_with(const std::string& lines) { return "service {\nname = \"web\"\n" + lines + "\n}"; }

TEST_CASE("validation needs no port, address or node") {
  CHECK(findings_in({{"j.hcl", job_with_service(
                                   R"(port = "http"
    address_mode = "alloc"
    tags = ["${NOMAD_ADDR_http}", "${attr.os.name}", "${meta.rack}", "${node.unique.name}"]
    meta = { "${meta.key}" = "v" }
    tagged_addresses {
      wan_ipv4 = "${attr.unique.platform.aws.public-ipv4}"
      lan_ipv6 = "${NOMAD_IP_http}"
    }
    check {
      type = "tcp"
      port = "${meta.port}"
      initial_status = "${meta.status}"
      interval = "5s"
      timeout = "1s"
    })",
                                   "network {\nport \"http\" { host_network = \"private\" }\n}")}}) == "");
  CHECK(findings_in({{"j.hcl", job_with_service(R"(tags = ["${node.clas}", "${NOMAD_PORT_none}"])")}}) ==
        "j.hcl:5 warning|j.hcl:5 warning");
}

TEST_CASE("validation checks a group that no node would run") {
  for (const auto* rest : {"count = 0", "constraint {\nattribute = \"${meta.none}\"\nvalue = \"x\"\n}"})
    CHECK(findings_in({{"j.hcl", job_with_service(R"(port = "none")", rest)}}) == "j.hcl:5 error");
}

TEST_CASE("each mistake is reported once, and does not hide the others") {
  const std::string check = "check {\ntype = \"tcp\"\ninterval = \"5s\"\ntimeout = \"1s\"\n}";
  const struct {
    std::string text, findings;
  } rows[] = {
      {job_with_service("port = \"none\"\n" + check), "f.hcl:5 error"},
      {job_with_service("prot = \"http\"\n" + check), "f.hcl:5 error"},
      {job_with_service(R"(port = "http")", "netwrok {\nport \"http\" {}\n}"), "f.hcl:7 error"},
      {job_with_service("port = 1\ncheck {\ntype = \"tcp\"\nintervl = \"5s\"\ntimeout = \"1s\"\n}"),
       "f.hcl:8 error"},
      {job_with_service("connect { nativ = true }"), "f.hcl:5 error"},
      {"job \"j\" {\ngrup \"g\" {}\n}", "f.hcl:2 error"},
      {job_with_group("dynamic \"service\" {\nfor_each = [1, 2]\ncontent {\ntgs = []\n}\n}"),
       "f.hcl:6 error"},
      {job_with_group("service { tgs = [] }\nservice { name = \"a_b\" }\nservice { port = \"none\" }\n"
                      "service { address = \"0.0.0.0\" }"),
       "f.hcl:3 error|f.hcl:4 error|f.hcl:5 error|f.hcl:6 error"},
      {web_with("check { ttl = 5 }"), "f.hcl:3 error"},
      {web_with("check { htp = \"http://h\", interval = \"5s\" }"), "f.hcl:3 error"},
      {"service { nme = \"a\" }\nservice { name = \"b\", port = 70000 }\nservice { name = \"c.d\" }",
       "f.hcl:1 error|f.hcl:2 error|f.hcl:3 warning"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.text);
    CHECK(findings_in({{"f.hcl", row.text}}) == row.findings);
  }

  const TempDir dir;
  const FileTree two_jobs{{"a/j.hcl", job_with_service("")}, {"b/j.hcl", job_with_service("")}};
  CHECK(validate_tree(two_jobs, {.var_files = {dir.write("vars.hcl", "x = ")}}).errors == 1);
}

TEST_CASE("a variable with no value is one warning, wherever the job uses it") {
  const auto findings = [](const std::string& job) {
    return findings_in({{"j.hcl", "variable \"v\" {}\nlocals { l = upper(var.v.key) }\n" + job}});
  };
  const auto check_with = [](const std::string& lines) {
    return "port = 1\ncheck {\ntimeout = \"1s\"\n" + lines + "\n}";
  };
  for (const auto& job : {
           job_with_group("count = var.v\nservice { name = var.v }\nservice { name = \"${var.v}-b\" }"),
           job_with_service("port = local.l\ntags = concat(var.v, [])\nmeta = var.v"),
           job_with_service("port = \"p\"", "network {\nport \"p\" { static = var.v }\n}"),
           job_with_service(
               "port = \"p\"",
               "network {\ndynamic \"port\" {\nfor_each = var.v\nlabels = [port.key]\ncontent {}\n}\n}"),
           job_with_service("connect {\nsidecar_service {}\n}", "network { mode = var.v }"),
           job_with_service("connect { native = var.v }\nprovider = var.v\naddress_mode = var.v"),
           job_with_service(check_with("type = var.v\ninterval = var.v")),
           job_with_service(check_with("type = \"http\"\ninterval = \"5s\"\npath = var.v\nprotocol = var.v")),
           job_with_service("tagged_addresses { wan_ipv4 = var.v }\naddress = var.v"),
           job_with_service("tags = [\"${NOMAD_META_k}\"]",
                            "meta { k = var.v }\nconstraint {\nattribute = var.v\nversion = var.v\n}"),
           std::string{
               "job \"j\" {\ndynamic \"group\" {\nfor_each = var.v\nlabels = [group.key]\ncontent {}\n}\n}"},
       }) {
    CAPTURE(job);
    CHECK(findings(job) == "j.hcl:1 warning");
  }
  CHECK(findings(job_with_service("tags = [var.v, local.l]\nport = \"none\"")) ==
        "j.hcl:1 warning|j.hcl:8 error");
  CHECK(findings(job_with_service("tags = [var.v, var.other]")) == "j.hcl:1 warning|j.hcl:7 error");
}

TEST_CASE("validation warns of what Consul accepts but cannot make work, and loading does not") {
  const auto probing = [](const std::string& probe) {
    return web_with("check { " + probe + ", interval = \"5s\" }");
  };
  for (const auto& text : {
           std::string{"\nservice {\nname = \"web.v2\"\n}"},
           "\nservice {\nname = \"" + std::string(64, 'a') + "\"\n}",
           web_with(R"(tags = ["${version}"])"),
           web_with(R"(address = "10.0.0.1:80")"),
           web_with(R"(address = "http://web")"),
           web_with(R"(tagged_addresses { wan { address = "h:80", port = 80 } })"),
           probing(R"(http = "localhost:80/health")"),
           probing(R"(tcp = "localhost")"),
           probing(R"(tcp = "tcp://localhost:80")"),
           probing(R"(udp = "::1")"),
           probing(R"(grpc = "localhost/a:b")"),
           probing(R"(h2ping = "localhost:")"),
       }) {
    CAPTURE(text);
    CHECK(findings_in({{"d.hcl", text}}) == "d.hcl:3 warning");
    CHECK(must(input::load_text(text, "d.hcl", {})).warnings.empty());
  }
  for (const auto& text : {std::string{"\nservice {\nname = \"${NAME}\"\n}"}, probing(R"(tcp = "${HOST}")")})
    CHECK(findings_in({{"d.hcl", text}}) == "d.hcl:3 warning");
  for (const auto& text :
       {web_with(R"(address = "fd00::1")"), probing(R"(http = "HTTPS://h/")"), probing(R"(tcp = "[::1]:80")"),
        probing(R"(tcp = "h:ssh")"), probing(R"(grpc = "h:1/health")"),
        probing(R"(args = ["sh", "-c", "echo ${HOME}"])")}) {
    CAPTURE(text);
    CHECK(findings_in({{"d.hcl", text}}) == "");
  }
}

TEST_CASE("IDs clash only within one directory, and names that differ in case anywhere") {
  const auto web = web_with("check { ttl = \"5s\" }\nconnect { sidecar_service {} }");
  CHECK(findings_in({{"a.hcl", web}, {"b.hcl", web}}) == "b.hcl:2 error");
  CHECK(findings_in({{"a.hcl", web}, {"b.hcl", web}}, {.hash_ids = true}) == "");
  CHECK(findings_in({{"a.hcl", web}, {"sub/b.hcl", web}}) == "");
  CHECK(findings_in({{"a.hcl", web}, {"b.hcl", R"(service { name = "Web" })"}}) == "b.hcl:1 error");
  CHECK(findings_in({{"a.hcl", web}, {"sub/b.hcl", R"(service { name = "Web" })"}}) == "sub/b.hcl:1 warning");
  CHECK(findings_in(
            {{"a.hcl", web}, {"b.hcl", R"(check { id = "service:web", service_id = "web", ttl = "5s" })"}}) ==
        "b.hcl:1 error");

  const auto job = job_with_service("");
  CHECK(findings_in({{"a.hcl", job}, {"b.hcl", job}}) == "b.hcl:1 warning");
  CHECK(findings_in({{"a.hcl", job}, {"sub/b.hcl", job}}) == "");
}

TEST_CASE("the configurations of several agents may share an ID, and plain definitions may not") {
  const auto agent = web_with("") + "\ndata_dir = \"/d\"";
  CHECK(findings_in({{"a.hcl", agent}, {"b.hcl", agent}}) == "b.hcl:2 warning");
  CHECK(findings_in({{"a.hcl", agent}, {"b.hcl", web_with("")}, {"c.hcl", web_with("")}}) ==
        "b.hcl:2 warning|c.hcl:2 error");
}

TEST_CASE("a template is a warning, or is skipped if it has no service") {
  for (const std::string value :
       {"{{ port }}", "${PORT}", "$PORT", "[[ .port ]]", "<%= port %>", "<PORT>", "\"{{ port }}\""}) {
    CAPTURE(value);
    CHECK(findings_in({{"d.hcl", web_with("port = " + value)}}) == "d.hcl:3 warning");
    CHECK(findings_in({{"d.json", R"({"service": {"name": "a", "port": )" + value + "}}"}}) ==
          "d.json:1 warning");
    CHECK(findings_in({{"a.hcl", "server = true\nbootstrap_expect = " + value}, {"d.hcl", web_with("")}}) ==
          "");
  }
  CHECK(findings_in({{"j.hcl", job_with_service("", "count = [[ .count ]]")}}) == "j.hcl:7 warning");
  CHECK(findings_in({{"d.hcl", web_with(R"(tgs = ["{{ tag }}"])")}}) == "d.hcl:3 error");
  CHECK(findings_in({{"j.hcl", job_with_service(R"(tags = ["${a b}"])")}}) == "j.hcl:5 error");

  const TempDir dir;
  CHECK(must(input::validate_paths({dir.write("d.hcl", web_with("port = {{ port }}"))}, {})).errors == 1);
}

TEST_CASE("validation reads the jobs that are named *.job, and skips other programs' files of that name") {
  CHECK(findings_in({{"a/nomad.job", job_with_service("tgs = []")}, {"b.job", "#!/bin/sh\nsleep 1;"}}) ==
        "a/nomad.job:5 error");
}

TEST_CASE("a definition's variable with no value is one warning, and the rest is checked") {
  const auto findings = [](const std::string& text) {
    return findings_in({{"d.hcl", "variable \"v\" {}\n" + text}});
  };
  for (const auto& text :
       {web_with("port = var.v\ntags = var.v\nmeta = var.v\nchecks = var.v"),
        web_with("node = { name = \"n\", address = var.v }"),
        web_with("check {\nargs = var.v\ninterval = \"5s\"\n}"),
        web_with("check {\nhttp = \"https://${var.v}\"\ninterval = var.v\n}"),
        web_with("id = var.v") + "\ncheck = { id = \"c\", service_id = \"a\", ttl = \"5s\" }",
        std::string{"dynamic \"service\" {\nfor_each = var.v\ncontent {}\n}"}}) {
    CAPTURE(text);
    CHECK(findings(text) == "d.hcl:1 warning");
  }
  CHECK(findings(web_with("port = var.v\ntgs = []")) == "d.hcl:1 warning|d.hcl:5 error");
}

TEST_CASE("validation looks for the service of a top-level check") {
  const std::string check = R"(check { id = "c", service_id = "web", ttl = "5s" })";
  CHECK(findings_in({{"checks/c.hcl", check}, {"services/web.hcl", web_with("")}}) == "");
  CHECK(findings_in({{"c.hcl", check}}) == "c.hcl:1 error");
  CHECK(findings_in({{"c.hcl", check}, {"web.hcl", web_with("port = = 1")}}) == "web.hcl:3 error");
}

TEST_CASE("a file that is plainly something else is skipped in a directory, but not if it is named") {
  const FileTree unrelated{
      {"package.json", R"({"name": "app", "version": "1.0.0"})"},
      {"list.json", "[1, 2]"},
      {"nothing.json", "{}"},
      {"image.pkr.hcl", "source \"docker\" \"a\" {\nimage = lower(var.image)\n}"},
      {"client.hcl", "data_dir = \"/d\"\nclient { enabled = true }"},
      {"policy.hcl", "service \"web\" { policy = \"write\" }\nnode_prefix \"\" { policy = \"read\" }"},
      {"gateway.hcl", "Kind = \"terminating-gateway\"\nName = \"gw\"\nServices = [{ Name = \"db\" }]"},
      {"prod.vars.hcl", "job = \"web\"\nservice = \"web\""},
  };
  auto files = unrelated;
  files.insert({{"a/b/web.hcl", web_with("")}, {".git/x.json", "{"}, {"notes.txt", "{"}});
  const auto validation = validate_tree(files);
  CHECK(validation.findings.empty());
  CHECK(validation.files_checked == 1);
  CHECK(validation.files_skipped == unrelated.size());
  CHECK(validate_tree(unrelated).findings.at(0).diagnostic.message ==
        containing("no Nomad job or Consul service"));

  for (const std::string text : {"servce { name = \"a\" }", "jbo \"j\" {\ngroup \"g\" { count = 1 + 1 }\n}",
                                 R"({"service": "web"})", "{\"name\": ", ""}) {
    CAPTURE(text);
    CHECK(findings_in({{"f.hcl", text}}) == "f.hcl:1 error");
  }

  const TempDir dir;
  const auto named = dir.write("package.json", unrelated.at("package.json"));
  std::filesystem::create_directory_symlink(".", dir / "loop");
  const auto both = must(input::validate_paths({dir.path(), dir / "./package.json", named}, {}));
  CHECK(both.errors == 1);
  CHECK(both.files_skipped == 0);
}

TEST_CASE("the validate command ends in 0 or 3, and prints its findings as text or as JSON") {
  const TempDir dir;
  dir.write("good/web.hcl", web_with(""));
  dir.write("good/package.json", R"({"private": true})");
  dir.write("doubtful/web.hcl", web_with(R"(address = "h:80")"));
  dir.write("bad/web.hcl", web_with("prot = 80"));
  const auto validate = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {BUILD_DIR "/consul-sync", "validate"});
    return run({.args = std::move(words), .cwd = dir.path()});
  };
  const auto good = validate({"good", "--strict"});
  CHECK(good.status == 0);
  CHECK(good.err + good.out ==
        "Checked 1 service in 1 file: 0 errors, 0 warnings. Skipped 1 unrelated file.\n");
  CHECK(validate({"doubtful"}).status == 0);
  CHECK(validate({"doubtful"}).err == containing("doubtful/web.hcl:3:1: warning: "));
  CHECK(validate({"doubtful", "--strict"}).status == 3);
  CHECK(validate({"good", "missing"}).status == 3);
  CHECK(validate({}).status == 3);

  const auto bad = validate({"bad", "--json"});
  CHECK(bad.status == 3);
  CHECK(bad.err == "");
  CHECK(nlohmann::json::parse(bad.out) == nlohmann::json::parse(R"({
    "valid": false,
    "summary": {"files": 1, "skipped": 0, "services": 1, "errors": 1, "warnings": 0},
    "findings": [{"severity": "error", "file": "bad/web.hcl", "line": 3, "column": 1,
                  "message": "unknown key \"prot\"", "hint": "did you mean \"port\"?"}]})"));
  CHECK(nlohmann::json::parse(validate({"good", "--json"}).out).at("findings").empty());
}

}  // namespace
}  // namespace consul_sync::testing
