// Sets the blocks of content.py. Every string comes from document.json, and so stays text.
#let doc = json("document.json")
#let (ink, muted, hair, accent, alert) = ("#1b2430", "#4d5764", "#c9cfd8", "#1d3f66", "#9c1c17").map(rgb)
#let is-letter = doc.blocks.first().kind == "Letterhead"

#set document(
  title: doc.title,
  author: doc.author,
  date: datetime(year: doc.dated.at(0), month: doc.dated.at(1), day: doc.dated.at(2)),
)
#set text(font: "Libertinus Serif", size: if is-letter { 11pt } else { 10.5pt }, fill: ink, lang: "en", region: "us", ligatures: false)
#set par(leading: 0.55em, spacing: 1.05em)
#set page(
  paper: "us-letter",
  margin: (x: if is-letter { 1in } else { 0.85in }, top: 0.8in, bottom: 0.9in),
  footer: context {
    set text(size: 8.5pt, fill: muted)
    grid(
      columns: (1fr, auto),
      column-gutter: 2em,
      doc.footer,
      [Page #counter(page).display() of #counter(page).final().first()],
    )
  },
)
#show heading.where(level: 1): set text(size: 16pt, fill: accent)
#show heading.where(level: 1): set block(above: 1.5em, below: 0.7em)
#show heading.where(level: 2): set text(size: 11.5pt, fill: accent)
#show heading.where(level: 2): set block(above: 1.25em, below: 0.6em)

// A very long word may break, so that it never runs over the next column.
#let words(string) = {
  show regex("\S{22,}"): found => found.text.clusters().chunks(7).map(part => box(part.join())).join()
  show regex("§+ \S{1,21}"): box
  string
}

#let styled(item) = {
  let body = words(item.text)
  if item.style == "strong" { strong(body) }
  else if item.style == "small" { text(size: 0.9em, fill: muted, body) }
  else if item.style == "code" { text(font: "DejaVu Sans Mono", size: 7pt, body) }
  else if item.style == "struck" { text(fill: muted, strike(body)) }
  else if item.style == "alert" { text(fill: alert, strong(body)) }
  else { body }
}
#let lines(items) = items.map(styled).join(linebreak())
// A row is kept on one page unless it might be taller than a page.
#let is-short(row) = row.all(own => own.map(item => item.text.len() / 25 + item.text.split("\n").len()).sum(default: 0) < 55)

#let setters = (
  Cover: it => {
    v(0.5in)
    text(size: 13pt, fill: muted, words(it.over))
    block(above: 0.9em, below: 1.3em, text(size: 32pt, fill: accent, weight: "bold", it.title))
    text(size: 16pt, words(it.under))
    line(length: 100%, stroke: 1.2pt + accent)
  },
  Letterhead: it => {
    align(center, {
      text(size: 19pt, fill: accent, weight: "bold", words(it.name))
      block(above: 0.7em, text(size: 9.5pt, it.lines.map(words).join([ #h(0.3em) · #h(0.3em) ])))
    })
    line(length: 100%, stroke: 1pt + accent)
    show heading: set block(above: 0.8em)
    heading(level: 1, words(it.title))
  },
  Contents: it => {
    block(above: 1.8em, text(size: 11.5pt, fill: accent, weight: "bold")[Contents])
    outline(title: none, depth: 1)
  },
  Part: it => {
    if it.new_page { pagebreak(weak: true) }
    heading(level: 1, numbering: "1.", it.title)
  },
  Heading: it => heading(level: 2, bookmarked: false, words(it.text)),
  Paragraph: it => block(sticky: it.text.ends-with(":"), par(styled(it))),
  Callout: it => block(width: 100%, inset: 8pt, fill: rgb("#eef1f5"), stroke: (left: 2.5pt + accent), words(it.text)),
  Items: it => (if it.numbered { enum } else { list })(tight: false, spacing: 0.65em, ..it.items.map(lines)),
  Listing: it => block(text(font: "DejaVu Sans Mono", size: 7pt, par(leading: 0.4em, it.lines.join("\n")))),
  Facts: it => grid(
    columns: (1.15in, 1fr),
    column-gutter: 0.8em,
    row-gutter: 0.62em,
    ..it.rows.map(((label, value)) => (text(fill: muted, words(label)), lines(value))).flatten(),
  ),
  Table: it => {
    set text(size: 9.5pt)
    set par(leading: 0.48em)
    table(
      columns: it.columns.map(column => column.share * 1fr),
      align: it.columns.map(column => if column.right { right } else { left }),
      inset: (x: 4pt, y: 4.5pt),
      stroke: (x, y) => (bottom: if y == 0 { 0.8pt + ink } else { 0.4pt + hair }),
      table.header(..it.columns.map(column => strong(column.title))),
      ..it.rows.map(row => row.map(own => table.cell(breakable: not is-short(row), lines(own)))).flatten(),
    )
  },
  Drawing: it => layout(room => {
    let drawn = image(it.file, alt: it.alt, width: room.width)
    if measure(drawn).height > 8.2in { image(it.file, alt: it.alt, height: 8.2in) } else { drawn }
  }),
  Photograph: it => block(breakable: false, above: 1.3em, layout(room => {
    let drawn = image(it.file, alt: it.caption, height: 3.7in)
    if measure(drawn).width > room.width { image(it.file, alt: it.caption, width: room.width) } else { drawn }
    block(above: 0.6em, text(size: 9.5pt, words(it.caption)))
  })),
  Blanks: it => block(breakable: false, above: 1.1em, {
    words(it.lead)
    grid(
      columns: (1fr, 1fr),
      column-gutter: 2em,
      ..it.labels.map(label => {
        v(2.3em)
        block(width: 100%, stroke: (top: 0.5pt + ink), inset: (top: 4pt), text(size: 9pt, words(label)))
      }),
    )
  }),
)

#let set-all(items) = for item in items { setters.at(item.kind)(item) }

// Smaller type is the last resort of a part that must keep to one page.
#let fitted(items) = layout(room => {
  let sized(size) = { set text(size: size); set-all(items) }
  let fits(size) = measure(sized(size), width: room.width).height < 8.8in
  sized(((10.5pt, 9.5pt, 8.5pt).filter(fits) + (7.5pt,)).first())
})

#let starts = doc.blocks.enumerate().filter(((at, item)) => at == 0 or item.kind == "Part").map(array.first)
#for (start, end) in starts.zip(starts.slice(1) + (doc.blocks.len(),)) {
  let (first, ..rest) = doc.blocks.slice(start, end)
  set-all((first,))
  if first.at("one_page", default: false) { fitted(rest) } else { set-all(rest) }
}
