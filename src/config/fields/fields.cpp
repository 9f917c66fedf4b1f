#include "config/fields/fields.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/collections.h"
#include "base/overloaded.h"
#include "base/text.h"

namespace consul_sync::fields {
namespace {

bool is_absent(const Tree& tree) { return tree.kind == Tree::Kind::null && !tree.fault; }

/// Adds the members of an object, or of a list of objects, to `map`. Anything else becomes the map's fault.
void merge_into(Tree& map, Tree part) {
  if (part.kind == Tree::Kind::object) {
    std::ranges::move(part.children, std::back_inserter(map.children));
  } else if (part.kind == Tree::Kind::list) {
    for (auto& item : part.children) merge_into(map, std::move(item));
  } else if (!is_absent(part)) {
    map.fault = ValueReader::mismatch(part, "a map");
  }
}

}  // namespace

const Fields::Slot* Fields::last(std::string_view name) const {
  const auto found =
      std::find_if(slots_.rbegin(), slots_.rend(), [&](const Slot& slot) { return slot.name == name; });
  return found == slots_.rend() ? nullptr : &*found;
}

hcl::Range Fields::range_of(std::string_view name) const {
  const auto* slot = last(name);
  return slot != nullptr ? slot->range : range_;
}

Tree Fields::tree_of(const Slot& slot, ValueReader::Expect expect) const {
  return std::visit(Overloaded{
                        [&](const hcl::Expression& written) { return reader_->tree_of(written, expect); },
                        [&](const hcl::Body& body) { return reader_->tree_of(body, slot.range); },
                        [](const hcl::Data* data) { return ValueReader::tree_of(*data); },
                    },
                    slot.syntax);
}

Tree Fields::value_tree(std::string_view name) const {
  const auto* slot = last(name);
  return slot != nullptr ? tree_of(*slot, ValueReader::Expect::anything) : Tree{.range = range_};
}

Tree Fields::map_tree(std::string_view name) const {
  Tree map{Tree::Kind::object, range_of(name)};
  const Slot* previous = nullptr;
  for (const auto& slot : slots_) {
    if (slot.name != name) continue;
    if (previous != nullptr && previous->syntax.index() != slot.syntax.index()) {
      error(slot.range, fmt::format("{} is given both as an attribute and as a block", name),
            "merge the two");
    }
    merge_into(map, tree_of(slot, ValueReader::Expect::map));
    previous = &slot;
  }
  std::erase_if(map.children, is_absent);
  return map;
}

std::vector<Tree> Fields::entries(std::string_view name) const {
  if (!has(name)) return {};
  auto map = map_tree(name);
  if (map.fault && !reader_->is_unset(map)) reader_->diagnostics().add(*map.fault);
  return std::move(map.children);
}

const hcl::Expression* Fields::expression(std::string_view name) const {
  const auto* slot = last(name);
  return slot != nullptr ? std::get_if<hcl::Expression>(&slot->syntax) : nullptr;
}

std::vector<hcl::Attribute> Fields::attributes_in(std::string_view name) const {
  std::vector<hcl::Attribute> all;
  for (const auto& slot : slots_) {
    if (slot.name != name) continue;
    std::ranges::move(std::get<hcl::Body>(slot.syntax).attributes(reader_->diagnostics()),
                      std::back_inserter(all));
  }
  return all;
}

template <class T>
std::optional<T> Fields::converted(std::string_view name,
                                   hcl::Outcome<T> (ValueReader::*convert)(const Tree&) const,
                                   ValueReader::Expect expect) const {
  const auto* slot = last(name);
  if (slot == nullptr) return std::nullopt;
  const auto tree = tree_of(*slot, expect);
  return is_absent(tree) ? std::nullopt : reader_->diagnostics().take((reader_->*convert)(tree));
}

Text Fields::text(std::string_view name) const {
  const auto* slot = last(name);
  if (slot == nullptr) return {{}, range_};
  auto tree = tree_of(*slot, ValueReader::Expect::anything);
  if (tree.kind == Tree::Kind::string || is_absent(tree)) return {std::move(tree.text), tree.range};
  return reader_->diagnostics().take(reader_->to_text(tree)).value_or(Text{{}, tree.range});
}

std::optional<Text> Fields::keyword(std::string_view name) const {
  const auto tree = value_tree(name);
  if (is_absent(tree)) return Text{{}, tree.range};
  if (!tree.fault) return reader_->diagnostics().take(reader_->to_text(tree));
  reader_->diagnostics().add(*tree.fault);
  return {};
}

std::optional<int> Fields::integer(std::string_view name) const {
  return converted(name, &ValueReader::to_integer);
}

std::optional<bool> Fields::flag(std::string_view name) const {
  return converted(name, &ValueReader::to_flag);
}

std::optional<Duration> Fields::duration(std::string_view name) const {
  return converted(name, &ValueReader::to_duration);
}

std::vector<Text> Fields::texts(std::string_view name) const {
  return converted(name, &ValueReader::to_texts, ValueReader::Expect::list).value_or(std::vector<Text>{});
}

std::vector<Pair> Fields::pairs(std::string_view name) const {
  std::vector<Pair> found;
  for (const auto& entry : entries(name)) {
    if (auto value = reader_->diagnostics().take(reader_->to_text(entry))) {
      found.push_back({entry.key, std::move(*value)});
    }
  }
  return found;
}

std::vector<ListEntry> Fields::lists(std::string_view name) const {
  std::vector<ListEntry> found;
  for (const auto& entry : entries(name)) {
    if (auto values = reader_->diagnostics().take(reader_->to_texts(entry))) {
      found.push_back({entry.key, std::move(*values)});
    }
  }
  return found;
}

hcl::Value Fields::object(std::string_view name) const {
  return reader_->diagnostics().take(ValueReader::to_value(map_tree(name))).value_or(hcl::Value::object({}));
}

std::optional<std::size_t> Fields::index_among(std::string_view name, const Names& words) const {
  const auto given = keyword(name).value_or(Text{});
  if (given.empty()) return {};
  if (const auto found = std::ranges::find(words, given.value); found != words.end())
    return found - words.begin();
  error(given.range, fmt::format("{} cannot be {}", name, in_quotes(given.value)),
        fmt::format("it is one of: {}", fmt::join(words, ", ")));
  return {};
}

void Fields::for_each_block(std::string_view name, const Layout& layout,
                            const std::function<void(Fields&)>& read) const {
  for (const auto& slot : slots_) {
    if (slot.name != name) continue;
    const auto* body = std::get_if<hcl::Body>(&slot.syntax);
    auto inner = body != nullptr
                     ? Fields{*reader_, *body, slot.range, layout}
                     : Fields{*reader_, *std::get<const hcl::Data*>(slot.syntax), slot.range, layout};
    if (slot.label) inner.label_ = *slot.label;
    read(inner);
    if (reader_->diagnostics().has_too_many_errors()) return;
  }
}

std::vector<Fields> Fields::blocks(std::string_view name, const Layout& layout) const {
  std::vector<Fields> found;
  for_each_block(name, layout, [&](Fields& inner) { found.push_back(std::move(inner)); });
  return found;
}

std::optional<Fields> Fields::block(std::string_view name, const Layout& layout) const {
  if (!has(name)) return {};
  auto found = blocks(name, layout);
  if (found.size() > 1) {
    error(found[1].range(), fmt::format("only one {} block is allowed here", name),
          fmt::format("the first is at {}", hcl::to_string(found[0].range())));
  }
  return std::move(found.front());
}

void Fields::error(hcl::Range where, std::string message, std::string hint) const {
  reader_->diagnostics().add(hcl::error(where, std::move(message), std::move(hint)));
}

void Fields::warn(hcl::Range where, std::string message, std::string hint) const {
  reader_->diagnostics().add(hcl::warning(where, std::move(message), std::move(hint)));
}

std::vector<std::string> values_of(std::vector<Text> texts) {
  return transformed(texts, [](Text& each) { return std::move(each.value); });
}

}  // namespace consul_sync::fields
