#include "config/jobspec/job_file.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "config/fields/file.h"
#include "config/functions/functions.h"
#include "config/jobspec/read.h"
#include "config/jobspec/rules.h"

namespace consul_sync::jobspec {
namespace {

using fields::Fields;

const fields::Layout job_file_layout{.blocks = {"variables", "locals"},
                                     .labelled_blocks = {"variable", "job"},
                                     .others = fields::Layout::Others::refuse_typos,
                                     .misplaced = {"group", "task", "service", "constraint"}};

const hcl::Data* member_in_any_case(const hcl::Data& object, std::string_view key) {
  for (const auto& member : object.members()) {
    if (lowercase(member.key) == key) return &member.value;
  }
  return nullptr;
}

/// Finds a job in the form of Nomad's API, with or without its `Job` wrapper.
const hcl::Data* api_job_in(const hcl::Data& root) {
  const auto* wrapped = member_in_any_case(root, "job");
  if (wrapped == nullptr) return member_in_any_case(root, "taskgroups") != nullptr ? &root : nullptr;
  // In HCL's JSON syntax the key is in lower case, and holds only a label with an object under it.
  const bool has_fields = std::ranges::any_of(wrapped->members(), [](const hcl::Member& member) {
    return member.value.kind == hcl::Data::Kind::string || lowercase(member.key) == "taskgroups";
  });
  return has_fields || root.find("job") == nullptr ? wrapped : nullptr;
}

/// Nomad's parser evaluates a reference that only a node can resolve to the reference's own text.
hcl::Value as_written(std::string_view reference) {
  return hcl::Value::string(fmt::format("${{{}}}", reference));
}

}  // namespace

std::optional<JobFile> JobFile::from_native(hcl::SourcePtr source, hcl::Document document) {
  const auto names = document.body(hcl::Scope{}).names();
  if (std::ranges::none_of(names, [](const hcl::Name& name) { return name.text == "job"; })) return {};
  return JobFile{std::move(source), std::move(document)};
}

hcl::Outcome<std::optional<JobFile>> JobFile::from_json(hcl::SourcePtr source, hcl::DataDocument json) {
  if (api_job_in(json.root) != nullptr) return JobFile{std::move(source), std::move(json)};
  if (json.root.find("job") == nullptr) return std::nullopt;
  auto document = hcl::from_json(json);
  if (!document) return tl::unexpected{std::move(document.error())};
  return JobFile{std::move(source), std::move(*document)};
}

bool JobFile::has_job_block() const {
  const auto* document = std::get_if<hcl::Document>(&syntax_);
  if (document == nullptr)
    return api_job_in(std::get<hcl::DataDocument>(syntax_).root)->kind == hcl::Data::Kind::object;
  hcl::Diagnostics reported_by_read;
  const hcl::Schema schema{.blocks = {{"job", 1}}, .others = hcl::Schema::Others::skip};
  return !document->body(hcl::Scope{}).content(schema, reported_by_read).blocks.empty();
}

std::set<std::string> JobFile::declared_variables() const {
  const auto* document = std::get_if<hcl::Document>(&syntax_);
  if (document == nullptr) return {};
  hcl::Diagnostics reported_by_read;
  fields::ValueReader reader{fields::Dialect::hcl, reported_by_read};
  return variable_names({reader, document->body(hcl::Scope{}), {}, job_file_layout});
}

JobSpec JobFile::read(const VariableInputs& variables, const std::filesystem::path& folder,
                      FileObserver observer, hcl::Diagnostics& diagnostics) const {
  const auto start = fields::start_of(*source_);
  const auto* document = std::get_if<hcl::Document>(&syntax_);
  fields::ValueReader reader{document != nullptr ? fields::Dialect::hcl : fields::Dialect::nomad_api,
                             diagnostics};
  hcl::Scope scope{{.functions = functions::nomad(),
                    .directory = folder.empty() ? "." : folder.string(),
                    .on_undefined = as_written,
                    .on_file = std::move(observer.on_file),
                    .on_unreadable = std::move(observer.on_unreadable)}};
  // The API's form has no variables, so it is treated as a file that declares none.
  const auto file = document != nullptr ? Fields{reader, document->body(scope), start, job_file_layout}
                                        : Fields{reader, hcl::Data{}, start, job_file_layout};
  define_variables(file, "job", variables, scope);
  if (diagnostics.has_errors()) return {};

  const auto block =
      document != nullptr
          ? file.block("job", job_layout())
          : Fields{reader, *api_job_in(std::get<hcl::DataDocument>(syntax_).root), start, job_layout()};
  if (!block) {
    file.error(start, "this file has no job", R"(write one as: job "NAME" { ... })");
    return {};
  }
  auto job = read_job(*block);
  job.source = source_;
  enforce_rules(job, diagnostics);
  return job;
}

}  // namespace consul_sync::jobspec
