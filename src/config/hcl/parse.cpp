#include "config/hcl/parse.h"

#include <algorithm>
#include <vector>

#include "base/collections.h"
#include "config/hcl/bounds.h"
#include "config/hcl/parse_root.h"
#include "config/hcl/parser.h"

namespace consul_sync::hcl {
namespace {

/// Turns JSON into the expression that it stands for.
class JsonTranslator {
 public:
  JsonTranslator(Arena& arena, JsonStrings strings) : arena_(arena), strings_(strings) {}

  syntax::Node translate(const Data& data) {
    switch (data.kind) {
      case Data::Kind::null:
        return {data.range, syntax::Null{}};
      case Data::Kind::boolean:
        return {data.range, syntax::Boolean{data.text == "true"}};
      case Data::Kind::number:
        return {data.range, syntax::Numeral{data.text}};
      case Data::Kind::string:
        return string(data.text, data.range);
      case Data::Kind::list:
        return list(data);
      case Data::Kind::object:
        break;
    }
    std::vector<syntax::Pair> pairs;
    pairs.reserve(data.member_count);
    for (const auto& member : data.members())
      pairs.push_back({string(member.key, member.key_range), translate(member.value)});
    return {data.range, syntax::Object{arena_.keep_all(pairs)}};
  }

 private:
  syntax::Node list(const Data& data) {
    const auto items = transformed(data.items, [&](const Data& item) { return translate(item); });
    return {data.range, syntax::Tuple{arena_.keep_all(items)}};
  }

  syntax::Node string(std::string_view content, Range range) {
    const bool plain = content.find("${") == content.npos && content.find("%{") == content.npos;
    if (plain || strings_ == JsonStrings::literal) return {range, syntax::JsonText{content}};
    return {range, arena_.keep(syntax::JsonTemplate{content, parsed(content, range)})};
  }

  syntax::Node parsed(std::string_view content, Range range) {
    // Throwing an exception costs about as much as parsing this many elements, for each level of nesting.
    constexpr std::size_t failure_weight = 100;
    Scanner scanner{content, range};
    scanner.count_elements(elements_);
    try {
      const auto node = parse_bare_template(scanner, arena_);
      elements_ = scanner.elements();
      return node;
    } catch (const Failure& failure) {
      if (failure.kind == Failure::Kind::limit) throw;
      const auto parsed_here = scanner.elements() - elements_;
      elements_ += parsed_here + failure_weight * std::min(parsed_here, limits::nesting);
      return {range, arena_.keep(syntax::Invalid{failure.range, arena_.keep_text(failure.message),
                                                 arena_.keep_text(failure.hint)})};
    }
  }

  Arena& arena_;
  JsonStrings strings_;
  std::size_t elements_{};
};

}  // namespace

Outcome<Document> parse_native(const SourcePtr& source) {
  return parse_root<Document>(
      source, [](Scanner& scanner, Arena& arena) { return arena.keep(parse_body(scanner, arena)); });
}

Outcome<ExpressionDocument> parse_expression(const SourcePtr& source) {
  return parse_root<ExpressionDocument>(source, [](Scanner& scanner, Arena& arena) {
    return arena.keep(ExpressionParser{scanner, arena}.whole_expression());
  });
}

Outcome<Document> from_json(const DataDocument& json, JsonStrings strings) {
  if (json.root.kind != Data::Kind::object) {
    return tl::unexpected{error(json.root.range, "expected an object, found " + describe(json.root.kind))};
  }
  try {
    auto arena = std::make_shared<Arena>(json.arena);
    const auto* root = arena->keep(JsonTranslator{*arena, strings}.translate(json.root));
    return Document{root, std::move(arena)};
  } catch (const Failure& failure) {
    return tl::unexpected{error(failure.range, failure.message, failure.hint)};
  }
}

}  // namespace consul_sync::hcl
