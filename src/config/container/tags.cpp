#include "config/container/tags.h"

#include <algorithm>
#include <cstddef>
#include <string>

namespace consul_sync::container {

Tags split_tags(std::string_view text) {
  Tags tags(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\\,")) {
      tags.back() += text[++at];
    } else if (text[at] == ',') {
      tags.emplace_back();
    } else {
      tags.back() += text[at];
    }
  }
  std::erase(tags, "");
  return tags;
}

Tags tags_from_labels(const Container& container, const Settings& settings) {
  Tags tags;
  for (const auto& label : container.labels) {
    const auto starts_label = [&](const std::string& prefix) { return label.name.starts_with(prefix); };
    if (std::ranges::any_of(settings.tag_label_prefixes, starts_label))
      tags.push_back(label.name + '=' + label.value);
  }
  std::ranges::sort(tags);
  return tags;
}

}  // namespace consul_sync::container
