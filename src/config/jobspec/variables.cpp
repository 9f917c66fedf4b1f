#include "config/jobspec/variables.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/redaction.h"
#include "base/text.h"
#include "config/hcl/convert.h"
#include "config/jobspec/scanning.h"

namespace consul_sync::jobspec {
namespace {

using fields::Fields;

const fields::Layout variable_layout{
    .values = {"type", "default", "sensitive"}, .blocks = {"validation"}, .ignored = {"description"}};
const fields::Layout validation_layout{.values = {"condition", "error_message"}};

struct Variable {
  hcl::Range range{};
  hcl::Type type{};
  bool takes_text{true};  ///< Whether text from outside is the value itself, and not HCL to be parsed.
  std::optional<hcl::Value> value{};
  bool was_given{};  ///< Also true if the value was wrong. That has been reported then.
  bool is_set_from_outside{};
  bool is_sensitive{};
  std::vector<Fields> validations{};
};

void add_secrets_in(const hcl::Value& value) {
  if (value.is_null()) return;
  if (value.kind() == hcl::Kind::string) add_secret(trimmed(value.as_string()));
  if (hcl::is_primitive(value.kind())) return;
  for (const auto& item : value.items()) add_secrets_in(item);
}

std::string refusal_by(const Fields& rule) {
  if (const auto* written = rule.expression("error_message")) {
    if (const auto value = written->evaluate(); value && value->secrecy() != hcl::Secrecy::none)
      return "its error_message is not shown, because it may hold a secret";
  }
  return printable(rule.text("error_message").value);
}

hcl::Outcome<hcl::Document> parse_var_file(const hcl::SourcePtr& source) {
  // A file that is being rewritten is empty for a moment. That must not reset its variables to their
  // defaults.
  if (trimmed(source->text()).empty()) {
    return tl::unexpected{hcl::error(fields::start_of(*source), "this file of variables is empty",
                                     "if that is meant, put a comment in it")};
  }
  if (!hcl::looks_like_json(*source)) return hcl::parse_native(source);
  return hcl::parse_json_data(source).and_then(
      [](const hcl::DataDocument& json) { return hcl::from_json(json, hcl::JsonStrings::literal); });
}

/// Returns an expression whose evaluation always fails. It is the definition of each variable with no value.
/// An error that points into this expression's source therefore comes from such a variable, however many
/// locals and functions lie in between.
const hcl::ExpressionDocument& unset_value() {
  static const auto expression = hcl::parse_expression(hcl::Source::make("unset", "null.value")).value();
  return expression;
}

/// Collects a file's variables, and gives each the value that takes precedence.
class VariableTable {
 public:
  VariableTable(std::string_view noun, const VariableInputs& inputs, hcl::Diagnostics& diagnostics)
      : noun_(noun), inputs_(inputs), diagnostics_(diagnostics) {}

  void declare(const fields::Text& name, const hcl::Expression* type, const hcl::Expression* fallback,
               bool is_sensitive, std::vector<Fields> validations) {
    Variable variable{.range = name.range,
                      .takes_text = type == nullptr,
                      .is_sensitive = is_sensitive,
                      .validations = std::move(validations)};
    if (type != nullptr) variable.type = diagnostics_.take(type->as_type()).value_or(hcl::Type{});
    has_sensitive_ = has_sensitive_ || is_sensitive;
    if (fallback != nullptr) {
      if (is_sensitive) fallback->range().source->conceal(fallback->range());
      variable.was_given = true;
      variable.value = diagnostics_.take(fallback->in(constants_).evaluate(variable.type));
      if (variable.value && type == nullptr && !variable.value->is_null()) {
        variable.takes_text = false;
        if (hcl::is_primitive(variable.value->kind())) variable.type = variable.value->type();
      }
    }
    variable.takes_text |= hcl::is_primitive(variable.type.kind());
    if (!variables_.emplace(name.value, std::move(variable)).second) {
      diagnostics_.add(
          hcl::error(name.range, fmt::format("the variable {} is declared twice", in_quotes(name.value))));
    }
  }

  void assign_inputs() {
    for (const auto& [name, text] : inputs_.environment) {
      if (variables_.contains(name)) assign_text(name, text, "NOMAD_VAR_" + name);
    }
    for (const auto& file : inputs_.files) assign_file(file);
    const auto giver = inputs_.wording->name(Setting::variable);
    for (const auto& [name, text] : inputs_.values) {
      if (is_declared(name, {}, giver)) assign_text(name, text, fmt::format("{} {}", giver, name));
    }
  }

  void define_in(hcl::Scope& scope) const {
    for (const auto& [name, variable] : variables_) {
      if (variable.value && variable.is_sensitive) {
        add_secrets_in(*variable.value);
        scope.define("var", name, variable.value->marked(hcl::Secrecy::sensitive));
      } else if (variable.value) {
        scope.define("var", name, *variable.value);
      }
      if (variable.was_given) continue;
      auto missing = hcl::error(variable.range, fmt::format("the variable {} has no value", in_quotes(name)),
                                inputs_.wording->advice(Hint::give_variable, name));
      if (inputs_.allow_unset) {
        missing.severity = hcl::Severity::warning;
        missing.message += ", so whatever depends on it is not checked";
        const auto failing = unset_value().expression(scope);
        scope.define_lazily("var", name, failing);
        diagnostics_.ignore_errors_in(failing.range().source->shared_from_this());
      }
      diagnostics_.add(std::move(missing));
    }
  }

  void validate() const {
    for (const auto& [name, variable] : variables_) {
      for (const auto& rule : variable.validations) {
        if (rule.flag("condition").value_or(true)) continue;
        rule.error(rule.range_of("condition"), fmt::format("the value of the variable {} is refused: {}",
                                                           in_quotes(name), refusal_by(rule)));
      }
    }
  }

  [[nodiscard]] bool is_any_set_from_outside() const {
    return std::ranges::any_of(variables_,
                               [](const auto& entry) { return entry.second.is_set_from_outside; });
  }

 private:
  bool is_declared(const std::string& name, hcl::Range where, std::string_view giver) {
    if (variables_.contains(name)) return true;
    if (inputs_.declared_elsewhere.contains(name)) return false;
    auto message = fmt::format("{} sets {}, which the {} does not declare", giver, in_quotes(name), noun_);
    std::string hint;
    if (diagnostics_.all().size() < hcl::limits::diagnostics) {
      fields::Names known;
      for (const auto& entry : variables_) known.emplace_back(entry.first);
      hint = hcl::did_you_mean(name, known);
    }
    if (inputs_.allow_undeclared) {
      diagnostics_.add(hcl::warning(where, std::move(message), std::move(hint)));
      return false;
    }
    hint += (hint.empty() ? "" : "\n") + inputs_.wording->advice(Hint::declare_variable, name);
    diagnostics_.add(hcl::error(where, std::move(message), std::move(hint)));
    return false;
  }

  void assign_text(const std::string& name, const std::string& text, const std::string& giver) {
    auto& variable = variables_.at(name);
    variable.was_given = true;
    variable.is_set_from_outside = true;
    const auto source = hcl::Source::make(giver, text);
    const auto whole = source->range(0, source->text().size());
    source->conceal(whole);  // Secrets are often passed this way.
    if (!variable.takes_text) {
      if (const auto parsed = diagnostics_.take(hcl::parse_expression(source))) {
        variable.value = diagnostics_.take(parsed->expression(constants_).evaluate(variable.type));
      }
    } else if (auto value = hcl::convert(hcl::Value::string(text), variable.type)) {
      variable.value = std::move(*value);
    } else {
      diagnostics_.add(hcl::error({}, fmt::format("{}: {}", printable(giver), value.error())));
    }
  }

  void assign_file(const VariableFile& file) {
    const auto document = diagnostics_.take(file);
    if (!document) {
      conceal_if_sensitive(file.error().range);
      for (auto& entry : variables_) entry.second.was_given = true;  // This file may have set it.
      return;
    }
    for (const auto& attribute : document->body(constants_).attributes(diagnostics_)) {
      conceal_if_sensitive(attribute.name_range.through(attribute.expression.range()));
      const std::string name{attribute.name};
      if (!is_declared(name, attribute.name_range, "this file")) continue;
      auto& variable = variables_.at(name);
      variable.was_given = true;
      variable.is_set_from_outside = true;
      variable.value = diagnostics_.take(attribute.expression.evaluate(variable.type));
    }
  }

  /// Any line of a variable file may be meant for a sensitive variable, even if the name in it is another.
  void conceal_if_sensitive(hcl::Range range) const {
    if (has_sensitive_ && range.source != nullptr) range.source->conceal(range);
  }

  std::string_view noun_;
  const VariableInputs& inputs_;
  hcl::Diagnostics& diagnostics_;
  hcl::Scope constants_;  ///< A scope with no names and no functions.
  std::map<std::string, Variable> variables_;
  bool has_sensitive_{};
};

void define_locals(const Fields& file, hcl::Scope& scope) {
  std::set<std::string_view> names;
  for (const auto& local : file.attributes_in("locals")) {
    if (!names.insert(local.name).second) {
      file.warn(local.name_range,
                fmt::format("the local {} is defined twice; this one counts", in_quotes(local.name)));
    }
    scope.define_lazily("local", local.name, local.expression);
  }
}

}  // namespace

std::vector<VariableFile> read_variable_files(const std::vector<std::filesystem::path>& files,
                                              fields::Streams streams) {
  return transformed(
      files, [&](const auto& file) { return fields::read_source(file, streams).and_then(parse_var_file); });
}

std::set<std::string> variable_names(const Fields& file) {
  std::set<std::string> names;
  for (const auto& block : file.blocks("variable", variable_layout)) names.insert(block.label().value);
  for (const auto& attribute : file.attributes_in("variables")) names.emplace(attribute.name);
  return names;
}

bool define_variables(const Fields& file, std::string_view noun, const VariableInputs& inputs,
                      hcl::Scope& scope) {
  auto& diagnostics = file.reader().diagnostics();
  VariableTable table{noun, inputs, diagnostics};
  for (const auto& block : file.blocks("variable", variable_layout)) {
    table.declare(block.label(), block.expression("type"), block.expression("default"),
                  block.flag("sensitive").value_or(false), block.blocks("validation", validation_layout));
  }
  for (const auto& attribute : file.attributes_in("variables")) {
    table.declare({std::string{attribute.name}, attribute.name_range}, nullptr, &attribute.expression, false,
                  {});
  }
  table.assign_inputs();

  scope.declare("var");
  scope.declare("local");
  table.define_in(scope);
  define_locals(file, scope);
  if (!diagnostics.has_errors()) table.validate();
  return table.is_any_set_from_outside();
}

}  // namespace consul_sync::jobspec
