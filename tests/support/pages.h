#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace consul_sync::testing {

/// The text of each block fenced as `language` in a Markdown page, in order, with its last newline.
/// `page` is relative to the project's root: `blocks_in("docs/cli.md", "sh")`. A `language` of "" means the
/// blocks that name none. Throws if there is no such block, so that a test cannot pass by checking nothing.
std::vector<std::string> blocks_in(std::string_view page, std::string_view language);

/// The page's `sh` blocks, as one script.
std::string script_in(std::string_view page);

}  // namespace consul_sync::testing
