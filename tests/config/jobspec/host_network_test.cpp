#include "config/jobspec/host_network.h"

#include <string>
#include <vector>

#include <doctest/doctest.h>

namespace consul_sync::testing {
namespace {

TEST_CASE("a host network has the best address that matches both its range and its interface") {
  const std::vector<InterfaceAddress> host{{"eth0", "fe80::1"},
                                           {"eth0", "fd00::1"},
                                           {"eth1", "fd00::2"},
                                           {"eth1", "10.0.1.5"},
                                           {"eth2", "10.0.2.5"}};
  const struct {
    jobspec::HostNetwork network;
    std::string address;
  } rows[] = {
      {{"10.0.2.0/23", ""}, "10.0.2.5"}, {{"10.0.0.0/8", "eth2"}, "10.0.2.5"},
      {{"", "eth0"}, "fd00::1"},         {{"", "eth1"}, "10.0.1.5"},
      {{"fd00::/8", "eth1"}, "fd00::2"}, {{"0.0.0.0/0", "eth0"}, "none"},
      {{"10.0.4.0/22", ""}, "none"},     {{"10.9.9.9/32", ""}, "10.9.9.9"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.network.cidr + " " + row.network.interface);
    CHECK(jobspec::address_in(row.network, host).value_or("none") == row.address);
  }
  for (const auto* text : {"10.0.0.0", "10.0.0.0/33", "10.0.0/8", "::/129", "::/-1"})
    CHECK_FALSE(jobspec::is_cidr(text));
}

}  // namespace
}  // namespace consul_sync::testing
