#include "config/input/evaluated_definition.h"

#include <algorithm>

#include "config/fields/file.h"
#include "config/functions/functions.h"
#include "config/hcl/evaluated_body.h"

namespace consul_sync::input {
namespace {

const fields::Layout variables_layout{.blocks = {"variables", "locals"},
                                      .labelled_blocks = {"variable"},
                                      .others = fields::Layout::Others::skip};

}  // namespace

bool asks_for_evaluation(std::string_view block_type) {
  return block_type == "variable" || block_type == "locals" || block_type == "dynamic";
}

std::optional<EvaluatedDefinition> EvaluatedDefinition::from_native(hcl::SourcePtr source,
                                                                    hcl::Document document) {
  const auto body = document.body(hcl::Scope{});
  const auto schema = body.own_schema();
  const bool asks = std::ranges::any_of(body.names(), [&](const hcl::Name& name) {
    return asks_for_evaluation(name.text) && std::ranges::count(schema.attributes, name.text) == 0;
  });
  const bool defines =
      std::ranges::any_of(schema.attributes, definition::holds_definitions) ||
      std::ranges::any_of(schema.blocks, definition::holds_definitions, &hcl::BlockSchema::type);
  if (!asks || !defines) return {};
  return EvaluatedDefinition{std::move(source), std::move(document)};
}

std::set<std::string> EvaluatedDefinition::declared_variables() const {
  hcl::Diagnostics reported_by_read;
  fields::ValueReader reader{fields::Dialect::hcl, reported_by_read};
  return jobspec::variable_names({reader, document_.body(hcl::Scope{}), {}, variables_layout});
}

EvaluatedDefinition::Reading EvaluatedDefinition::read(const jobspec::VariableInputs& variables,
                                                       const std::filesystem::path& folder,
                                                       jobspec::FileObserver observer, WorkloadId id,
                                                       definition::Ids ids,
                                                       hcl::Diagnostics& diagnostics) const {
  const auto start = fields::start_of(*source_);
  fields::ValueReader reader{fields::Dialect::consul_evaluated, diagnostics};
  hcl::Scope scope{{.functions = functions::nomad(),
                    .directory = folder.empty() ? "." : folder.string(),
                    .on_file = std::move(observer.on_file),
                    .on_unreadable = std::move(observer.on_unreadable),
                    .on_file_text = [&](const std::string& text) { reader.note_file_text(text); }}};
  const auto body = document_.body(scope);
  fields::ValueReader variable_reader{fields::Dialect::hcl, diagnostics};
  const fields::Fields file{variable_reader, body, start, variables_layout};
  Reading reading{.is_set_from_outside = jobspec::define_variables(file, "definition", variables, scope)};
  if (diagnostics.has_errors()) return reading;

  const hcl::EvaluatedBody evaluated{body, start, variables_layout.read, diagnostics};
  if (!scope.exhausted()) reading.contents = definition::read(evaluated.root(), std::move(id), ids, reader);
  return reading;
}

}  // namespace consul_sync::input
