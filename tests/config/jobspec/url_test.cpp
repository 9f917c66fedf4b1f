#include "config/jobspec/url.h"

#include <string>

#include "support/samples.h"

namespace consul_sync::testing {
namespace {

TEST_CASE("a check's path is resolved as Go resolves a URL reference") {
  const struct {
    std::string path, url;
  } rows[] = {
      {"up", "http://h:1/up"},
      {"?a=b c", "http://h:1?a=b c"},
      {"/a//b/", "http://h:1/a//b/"},
      {"/a/./b/../c/..", "http://h:1/a/"},
      {"../../x", "http://h:1/x"},
      {"/a%2Fb", "http://h:1/a%2Fb"},
      {"/a%2Fb c", "http://h:1/a/b%20c"},
      {"/(a)[b]", "http://h:1/(a)[b]"},
      {"/é#x y", "http://h:1/%C3%A9#x%20y"},
      {"//other:2/x", "http://other:2/x"},
      {"/to/https://x", "http://h:1/to/https://x"},
  };
  for (const auto& row : rows) CHECK(must(jobspec::resolve_url("http", "h:1", row.path)) == row.url);
  for (const auto* path : {"https://x/", "/%", "/%g0", "/a\nb"})
    CHECK_FALSE(jobspec::resolve_url("http", "h:1", path));
}

}  // namespace
}  // namespace consul_sync::testing
