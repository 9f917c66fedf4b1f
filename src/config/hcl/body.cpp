#include "config/hcl/body.h"

#include <algorithm>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "config/hcl/body_members.h"
#include "config/hcl/evaluator.h"

namespace consul_sync::hcl {
namespace {

bool lists(const std::vector<std::string_view>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

[[noreturn]] void set_twice(const BodyMember& member) {
  raise(member.range, fmt::format("{} is set twice", cite(member.name)));
}

// Reads each member, charging the scope's budget. An error in one member does not stop the others.
void read_members(Body::Syntax body, const Scope& scope, Diagnostics& diagnostics,
                  const std::function<void(const BodyMember&, Evaluator&)>& read) {
  if (auto exceeded = Evaluator::run(scope, {}, [](Evaluator&) {}))
    return diagnostics.add(std::move(*exceeded));
  for (const auto& member : members_of(body)) {
    const auto problem = Evaluator::run(scope, member.range, [&](Evaluator& evaluator) {
      evaluator.budget().spend(2);
      evaluator.budget().scan(member.name.size());
      if (!member.is_comment()) read(member, evaluator);
    });
    if (problem) diagnostics.add(*problem);
    if (scope.exhausted() || diagnostics.has_too_many_errors()) return;
  }
}

/// Matches the members of one body against a schema.
class ContentReader {
 public:
  ContentReader(const Schema& schema, const Scope& scope, Diagnostics& diagnostics)
      : schema_(schema), scope_(scope), diagnostics_(diagnostics) {
    content_.attributes.reserve(std::min(schema.attributes.size(), usual_attributes));
  }

  Content take() { return std::move(content_); }

  void read(const BodyMember& member, Evaluator& evaluator) {
    evaluator.budget().scan(schema_.attributes.size() + schema_.blocks.size());
    const auto* block = block_schema(member.name);
    if (block != nullptr && member.may_be_block()) {
      add_blocks(member, block->labels, scope_, content_.blocks, evaluator.budget());
    } else if (member.value != nullptr && lists(schema_.attributes, member.name)) {
      if (member.is_json && content_.attribute(member.name) != nullptr) set_twice(member);
      content_.attributes.push_back({member.name, member.range, {*member.value, scope_}});
    } else if (member.name == "dynamic" && member.may_be_block()) {
      std::vector<Block> dynamics;
      add_blocks(member, 1, scope_, dynamics, evaluator.budget());
      for (const auto& dynamic : dynamics) expand(dynamic, evaluator);
    } else {
      other(member.name, member.range, member.noun(), evaluator);
    }
  }

 private:
  static constexpr std::size_t usual_attributes = 8;

  [[nodiscard]] const BlockSchema* block_schema(std::string_view type) const {
    const auto found = std::ranges::find(schema_.blocks, type, &BlockSchema::type);
    return found != schema_.blocks.end() ? &*found : nullptr;
  }

  void other(std::string_view name, Range range, std::string_view noun, Evaluator& evaluator) {
    if (lists(schema_.ignored, name)) return;
    if (block_schema(name) != nullptr) {
      raise(range, fmt::format("{} must be a block", cite(name)),
            fmt::format("write {} {{ ... }}, without =", name));
    }
    if (lists(schema_.attributes, name))
      raise(range, fmt::format("{} must be an attribute", cite(name)), fmt::format("write {} = ...", name));
    if (schema_.others == Schema::Others::skip) {
      evaluator.budget().allocate(sizeof(Name) + name.size());
      content_.others.push_back({std::string{name}, range});
      return;
    }
    raise(range, fmt::format("unknown {} {}", noun, cite(name)), evaluator.suggest(name, [this] {
      auto known = schema_.attributes;
      for (const auto& block : schema_.blocks) known.push_back(block.type);
      known.insert(known.end(), schema_.ignored.begin(), schema_.ignored.end());
      return known;
    }));
  }

  void expand(const Block& dynamic, Evaluator& evaluator) {
    const auto& type = dynamic.labels.front();

    const auto* block = block_schema(type.text);
    if (block == nullptr) return other(type.text, type.range, "block", evaluator);

    static const Schema head_schema{.attributes = {"for_each", "iterator", "labels"},
                                    .blocks = {{"content"}}};
    const auto head = dynamic.body.content(head_schema, diagnostics_);
    const auto* for_each = head.attribute("for_each");
    if (for_each == nullptr) raise(dynamic.range, "a dynamic block needs for_each");
    if (head.blocks.size() != 1) raise(dynamic.range, "a dynamic block needs exactly one content block");
    const auto iterator = iterator_name(head, *block);

    const auto& collection = for_each->expression;
    evaluator.for_each(
        collection.range(), evaluator.evaluate(collection.node()), [&](Value key, const Value& value) {
          evaluator.budget().allocate(iterator.size());
          const auto inner = scope_.with(iterator, evaluator.budget().charge_collection(Value::object(
                                                       {{"key", std::move(key)}, {"value", value}})));
          Block made{block->type, type.range, labels(head, *block, type.range, inner),
                     head.blocks.front().body.in(inner)};
          content_.blocks.push_back(charge_block(std::move(made), evaluator.budget()));
        });
  }

  static std::string iterator_name(const Content& head, const BlockSchema& block) {
    const auto* given = head.attribute("iterator");
    if (given == nullptr) return std::string{block.type};
    const auto word = given->expression.as_keyword();
    if (!word) raise(given->expression.range(), "the iterator must be one name, without quotes");
    return std::string{*word};
  }

  static std::vector<Name> labels(const Content& head, const BlockSchema& block, Range range,
                                  const Scope& inner) {
    std::vector<Name> names;
    if (const auto* given = head.attribute("labels")) {
      range = given->expression.range();
      const auto items = given->expression.in(inner).items(Type::string());
      if (!items) raise(items.error().range, items.error().message, items.error().hint);
      for (const auto& item : *items) {
        if (item.value.is_null()) raise(item.range, "a label cannot be null");
        names.push_back({item.value.as_string(), item.range, item.value.secrecy()});
      }
    }
    if (names.size() == block.labels) return names;
    raise(range,
          fmt::format("a dynamic {} block needs {} in labels, not {}", cite(block.type),
                      block.labels == 1 ? "1 name" : fmt::format("{} names", block.labels), names.size()));
  }

  const Schema& schema_;
  const Scope& scope_;
  Diagnostics& diagnostics_;
  Content content_;
};

}  // namespace

Content Body::content(const Schema& schema, Diagnostics& diagnostics) const {
  ContentReader reader{schema, scope_, diagnostics};
  read_members(syntax_, scope_, diagnostics,
               [&](const BodyMember& member, Evaluator& evaluator) { reader.read(member, evaluator); });
  return scope_.exhausted() ? Content{} : reader.take();
}

std::vector<Attribute> Body::attributes(Diagnostics& diagnostics) const {
  std::vector<Attribute> found;
  std::set<std::string_view> json_names;
  read_members(syntax_, scope_, diagnostics, [&](const BodyMember& member, Evaluator& evaluator) {
    if (member.value == nullptr) raise(member.range, "a block is not allowed here", "write name = value");
    if (member.is_json && !json_names.insert(member.name).second) set_twice(member);
    evaluator.budget().allocate(member.name.size() + sizeof(Attribute));
    found.push_back({member.name, member.range, {*member.value, scope_}});
  });
  return found;
}

std::vector<Name> Body::names() const {
  std::vector<Name> found;
  for (const auto& member : members_of(syntax_)) {
    if (!member.is_comment()) found.push_back({std::string{member.name}, member.range});
  }
  return found;
}

Schema Body::own_schema() const {
  const auto& body = *std::get<const syntax::Body*>(syntax_);
  Schema schema;
  for (const auto& attribute : body.attributes) schema.attributes.push_back(attribute.name);
  std::set<std::string_view> types;
  for (const auto& block : body.blocks) {
    BlockSchema made{block.type, block.labels.size()};
    if (block.type == "dynamic") {
      if (block.labels.empty()) continue;
      const bool has_label = std::ranges::any_of(
          block.body.attributes, [](const syntax::Attribute& each) { return each.name == "labels"; });
      made = {block.labels.front().text, has_label ? 1U : 0U};
    }
    if (types.insert(made.type).second) schema.blocks.push_back(made);
  }
  return schema;
}

const Attribute* Content::attribute(std::string_view name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found != attributes.end() ? &*found : nullptr;
}

}  // namespace consul_sync::hcl
