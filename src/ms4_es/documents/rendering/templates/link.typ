// A party's link and its QR code, as large as the frame that document.typ leaves for them.
#let link = json(bytes(sys.inputs.link))
#let side = 0.8in
#let dot = side / link.rows.len()
#set page(width: link.width * 1pt, height: side, margin: 0pt, fill: none)
#set text(font: "DejaVu Sans Mono", size: calc.min(9pt, (link.width * 1pt - 1in) / link.address.len() / 0.61))

#place(curve(fill: black, stroke: none, ..for (y, row) in link.rows.enumerate() {
  for (x, dark) in row.enumerate() {
    if dark {
      let corners = ((x + 1, y), (x + 1, y + 1), (x, y + 1)).map(((x, y)) => curve.line((x * dot, y * dot)))
      (curve.move((x * dot, y * dot)), ..corners, curve.close(mode: "straight"))
    }
  }
}))
#place(bottom, dx: 1in, dy: -4pt, link.address)
