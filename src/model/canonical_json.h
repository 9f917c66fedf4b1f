#pragma once

#include <concepts>
#include <iterator>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/duration.h"
#include "model/field_table.h"
#include "model/words.h"

// This writes JSON in the form that a digest is taken over: sorted keys, no spaces, and no needless escapes.
// Digests are stored in Consul, so the form must not depend on a library, whose next release could change it.

namespace consul_sync::canonical {

/// The text of one JSON value.
struct Json {
  std::string text;
  [[nodiscard]] bool empty() const { return text.empty(); }
};

/// An object under construction, whose members may come in any order. It does not copy their keys.
class Object {
 public:
  using Key = field_table::Key;

  template <class Value>
  Object& always(Key key, const Value& value) {
    const auto begin = begin_member(key);
    append(text_, value);
    return end_member(key, begin);
  }

  /// Leaves out a value that is empty, zero or false, and weights that are the default.
  template <class Value>
  Object& put(Key key, const Value& value) {
    if constexpr (requires { value.empty(); }) {
      return value.empty() ? *this : always(key, value);
    } else {
      return value == Value{} ? *this : always(key, value);
    }
  }
  template <field_table::Record Record>
  Object& put(Key key, const Boxed<Record>& record) {
    return record ? put(key, Object{}.put_fields(*record)) : *this;
  }
  /// Throws nlohmann/json's exception if the text is not JSON.
  Object& put(Key key, const OpaqueJson& opaque);

  /// Puts every field that the field table lists for this record.
  template <field_table::Record Record>
  Object& put_fields(const Record& record) {
    field_table::for_each_row<Record>([&](const auto& row) { put(row.key, record.*row.member); });
    return *this;
  }

  [[nodiscard]] bool empty() const { return members_.empty(); }
  [[nodiscard]] std::string text() const;

  // An item of a list or a map is written even when it is empty.
  static void append(std::string& out, std::string_view text);
  static void append(std::string& out, const Object& object);
  static void append(std::string& out, const Weights& weights);
  static void append(std::string& out, const Json& json) { out += json.text; }
  static void append(std::string& out, std::integral auto number) {
    fmt::format_to(std::back_inserter(out), "{}", number);
  }
  static void append(std::string& out, Duration duration) { append(out, format_duration(duration)); }
  static void append(std::string& out, field_table::Enumeration auto value) { append(out, to_word(value)); }
  static void append(std::string& out, const field_table::Record auto& record) {
    append(out, Object{}.put_fields(record));
  }
  template <class Tag>
  static void append(std::string& out, const Id<Tag>& id) {
    append(out, id.str());
  }
  template <class Item>
  static void append(std::string& out, const std::vector<Item>& items) {
    out += '[';
    for (const auto& item : items) append(&item == items.data() ? out : out += ',', item);
    out += ']';
  }
  template <class Item>
  static void append(std::string& out, const std::map<std::string, Item>& entries) {
    Object object;
    for (const auto& [name, item] : entries) object.always(Key{name}, item);
    append(out, object);
  }

 private:
  struct Member {
    Key key;
    std::size_t begin{};
    std::size_t end{};
  };

  std::size_t begin_member(Key key);
  Object& end_member(Key key, std::size_t begin);

  std::string text_;             // It holds each name and value, in the order in which they came.
  std::vector<Member> members_;  // They are in the order in which they are written.
};

/// The same value for people to read, with a line for each item.
std::string indented(const Json& json);

}  // namespace consul_sync::canonical
