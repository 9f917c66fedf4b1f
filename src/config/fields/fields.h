#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "config/fields/reading.h"
#include "model/words.h"

namespace consul_sync::fields {

using Names = std::vector<std::string_view>;

/// The names that may stand in one kind of block.
struct Layout {
  enum class Others {
    refuse,
    refuse_typos,  ///< Only a near miss is reported, so that a block newer than we know does no harm.
    skip,
  };

  Names values{};
  Names maps{};  ///< Each may be written as a block or as an attribute.
  Names blocks{};
  Names labelled_blocks{};
  Names ignored{};
  Others others{Others::refuse};
  Names misplaced{};  ///< Refused whatever `others` says: they belong in another block.
  /// Outside HCL2, the keys that a name goes by in place of itself: `{"port", "PortLabel"}`.
  std::vector<std::pair<std::string_view, std::string_view>> spellings{};
  std::string_view label_key{"Name"};  ///< Where Nomad's API keeps what HCL writes as the block's label.

  // These follow from the above, and are never given.
  Names read{derive_read()};  ///< All but the ignored.
  hcl::Schema schema{derive_schema()};

 private:
  [[nodiscard]] Names derive_read() const;
  [[nodiscard]] hcl::Schema derive_schema() const;
};

struct Pair {
  Text key;
  Text value;
};

struct ListEntry {
  Text key;
  std::vector<Text> values;
};

/// One block or object, in any syntax, read by name. A value is evaluated only when it is asked for. One that
/// is absent or null reads as empty, and so does a wrong one, after it is reported.
class Fields {
 public:
  Fields(Reading& reading, const hcl::Body& body, hcl::Range where, const Layout& layout);
  Fields(Reading& reading, const hcl::Data& object, hcl::Range where, const Layout& layout);

  [[nodiscard]] Reading& reading() const { return *reading_; }
  [[nodiscard]] const Text& label() const { return label_; }
  [[nodiscard]] hcl::Range range() const { return range_; }
  [[nodiscard]] bool has(std::string_view name) const { return last(name) != nullptr; }
  /// Of the name where it is written, else of the block.
  [[nodiscard]] hcl::Range range_of(std::string_view name) const;

  [[nodiscard]] Text text(std::string_view name) const;
  [[nodiscard]] std::optional<int> integer(std::string_view name) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view name) const;
  [[nodiscard]] std::optional<Duration> duration(std::string_view name) const;
  [[nodiscard]] std::vector<Text> texts(std::string_view name) const;
  [[nodiscard]] std::vector<Pair> pairs(std::string_view name) const;
  [[nodiscard]] std::vector<ListEntry> lists(std::string_view name) const;
  /// A map of anything, as an HCL object.
  [[nodiscard]] hcl::Value object(std::string_view name) const;

  /// What its text stands for, which must be one of the words in `meanings`.
  template <class T>
  [[nodiscard]] std::optional<T> one_of(
      std::string_view name, std::initializer_list<std::pair<std::string_view, T>> meanings) const {
    if (!has(name)) return std::nullopt;
    Names words;
    for (const auto& meaning : meanings) words.push_back(meaning.first);
    const auto index = index_among(name, words);
    return index ? std::optional{std::data(meanings)[*index].second} : std::nullopt;
  }
  /// One of the model's enumerators, by Consul's word for it.
  template <class Enum>
  [[nodiscard]] std::optional<Enum> word(std::string_view name, std::initializer_list<Enum> allowed) const {
    if (!has(name)) return std::nullopt;
    Names words;
    for (const auto each : allowed) words.push_back(to_word(each));
    const auto index = index_among(name, words);
    return index ? std::optional{std::data(allowed)[*index]} : std::nullopt;
  }

  /// These two leave a fault in the tree, unreported. A map's is an object, unless it is itself at fault.
  [[nodiscard]] Tree value_tree(std::string_view name) const;
  [[nodiscard]] Tree map_tree(std::string_view name) const;
  /// For a value that is not data, such as a type. HCL2 only.
  [[nodiscard]] const hcl::Expression* expression(std::string_view name) const;
  /// For blocks whose names are the user's own. HCL2 only.
  [[nodiscard]] std::vector<hcl::Attribute> attributes_in(std::string_view name) const;

  [[nodiscard]] std::vector<Fields> blocks(std::string_view name, const Layout& layout) const;
  /// A second one is an error.
  [[nodiscard]] std::optional<Fields> block(std::string_view name, const Layout& layout) const;

  void error(hcl::Range where, std::string message, std::string hint = {}) const;
  void warn(hcl::Range where, std::string message, std::string hint = {}) const;

 private:
  struct Slot {
    std::string_view name;
    hcl::Range range;
    std::variant<hcl::Expression, hcl::Body, const hcl::Data*> syntax;
    Boxed<Text> label{};
  };

  void add_member(const hcl::Member& member, const Layout& layout);
  void add_objects(std::string_view name, hcl::Range where, const hcl::Data& data, const Boxed<Text>& named);
  void add_labelled(std::string_view name, hcl::Range where, const hcl::Data& data);
  void report_other(std::string_view name, hcl::Range where, const Layout& layout) const;
  [[nodiscard]] const Slot* last(std::string_view name) const;
  [[nodiscard]] Tree tree_of(const Slot& slot, Reading::Expect expect) const;
  [[nodiscard]] std::vector<Tree> entries(std::string_view name) const;
  [[nodiscard]] std::optional<std::size_t> index_among(std::string_view name, const Names& words) const;
  template <class T>
  [[nodiscard]] std::optional<T> converted(std::string_view name,
                                           hcl::Outcome<T> (Reading::*convert)(const Tree&) const,
                                           Reading::Expect expect = Reading::Expect::anything) const;

  Reading* reading_;
  hcl::Range range_;
  Text label_;
  std::vector<Slot> slots_;
};

/// The texts, without their positions.
std::vector<std::string> values_of(std::vector<Text> texts);

}  // namespace consul_sync::fields
