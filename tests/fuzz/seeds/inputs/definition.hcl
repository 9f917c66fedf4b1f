service {
  name = "a"
  meta { k = "v" }
  check {
    http = "http://localhost/"
    interval = "5s"
  }
}
