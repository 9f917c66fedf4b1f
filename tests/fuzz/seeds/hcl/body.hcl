locals {
  ports = { http = 80, "grpc" : local.base + 1 } # comment
  base  = 9e3
}
dynamic "named" {
  for_each = local.ports
  iterator = p
  labels   = [p.key]
  content {
    a = "${p.key}:${p.value}"
    plain { b = map(object({ x = tuple([bool, set(any)]) })) }
  }
}
skip "x" y { /* comment */ }
c = <<-EOT
  %{ for i, x in [1, "é\u00e9"] ~}
    ${ attr.x[0] } $${y} %{ if i > 0 }a%{ else }b%{ endif }
  %{ endfor }
  EOT
