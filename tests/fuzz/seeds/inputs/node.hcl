datacenter = "dc2"
client {
  node_class = "c"
  meta { rack = "r1" }
  options { "driver.denylist" = "exec" }
}
plugin "raw_exec" { config { enabled = true } }
