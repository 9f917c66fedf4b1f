service "web" { port = 0x50, mode = 017 a.b-c = -1.5
  tags = ["${x "y"}", "\x41\101\u00e9", { token = true },]
  text = <<-T
    line
    T
}
