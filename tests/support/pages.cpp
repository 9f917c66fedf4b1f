#include "support/pages.h"

#include <filesystem>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/temp_dir.h"

namespace consul_sync::testing {

std::vector<std::string> blocks_in(std::string_view page, std::string_view language) {
  constexpr std::string_view fence = "```";
  std::istringstream lines{contents_of(std::filesystem::path{SOURCE_DIR} / page)};
  std::vector<std::string> blocks;
  for (std::string opening; std::getline(lines, opening);) {
    if (!opening.starts_with(fence)) continue;
    std::string block;
    for (std::string line; std::getline(lines, line) && line != fence;) block.append(line).append("\n");
    if (opening.substr(fence.size()) == language) blocks.push_back(std::move(block));
  }
  if (blocks.empty()) throw std::runtime_error{fmt::format("{} has no \"{}\" block", page, language)};
  return blocks;
}

std::string script_in(std::string_view page) {
  return fmt::format("{}", fmt::join(blocks_in(page, "sh"), ""));
}

}  // namespace consul_sync::testing
