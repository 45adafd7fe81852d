// Sets the blocks of content.py. Every string comes from document.json, and so stays text.
#let doc = json("document.json")
#let (ink, muted, hair, accent, alert) = ("#1b2430", "#4d5764", "#c9cfd8", "#1d3f66", "#9c1c17").map(rgb)
#let is-letter = doc.blocks.first().kind == "Letterhead"

#set document(
  title: doc.title,
  author: doc.author,
  keywords: (doc.stamp,).filter(each => each != ""),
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
  show regex("\([Ee]ntry \d+\)"): box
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

// The index finds each part and tab by these marks. Each frame tells where an enclosed page is to be laid.
#let indexed(..about) = [#metadata(about.named())<indexed>]
#let frame-of(height, gap) = block(width: 100%, height: height, above: gap, layout(room => context {
  let (page, x, y) = here().position()
  place([#metadata((page: page, x: x.pt(), y: y.pt(), width: room.width.pt(), height: room.height.pt())) <frame>])
}))
#let frame = frame-of(1fr, 0.7em)
#let ruled(columns, head, cells, ..more) = {
  set text(size: 9.5pt)
  set par(leading: 0.48em)
  table(
    columns: columns,
    inset: (x: 4pt, y: 4.5pt),
    stroke: (x, y) => (bottom: if y == 0 { 0.8pt + ink } else { 0.4pt + hair }),
    ..more,
    table.header(..head.map(strong)),
    ..cells,
  )
}

#let setters = (
  Cover: it => {
    v(0.5in)
    text(size: 13pt, fill: muted, words(it.over))
    block(above: 0.9em, below: 1.3em, text(size: 32pt, fill: accent, weight: "bold", it.title))
    text(size: 16pt, words(it.under))
    line(length: 100%, stroke: 1.2pt + accent)
  },
  Letterhead: it => {
    if it.new_page { pagebreak() }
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
  Index: it => {
    pagebreak(weak: true)
    heading(level: 1, outlined: false, bookmarked: true)[Index]
    context {
      let marks = query(<indexed>)
      let starts = marks.map(mark => mark.location().page())
      let rows = marks.enumerate().map(((at, mark)) => {
        let it = mark.value
        let next = marks.slice(at + 1).find(other => it.tab or not other.value.tab)
        let last = if next == none { counter(page).final().first() } else { next.location().page() - int(next.value.new_page) }
        let pages = if last > starts.at(at) [#starts.at(at)--#last] else [#starts.at(at)]
        let title = if it.tab {
          pad(left: 1.2em, words(it.title) + if it.remark != "" { linebreak() + text(fill: muted, words(it.remark)) })
        } else { strong[#marks.slice(0, at + 1).filter(each => not each.value.tab).len(). #it.title] }
        (title, it.dated, link(mark.location(), if it.tab { pages } else { strong(pages) }))
      })
      let cells = rows.flatten().map(table.cell.with(breakable: false))
      ruled((1fr, 1.1in, 0.7in), ([Paper], [Dated], [Pages]), cells, align: (left, left, right))
    }
  },
  Part: it => {
    if it.new_page { pagebreak(weak: true) }
    heading(level: 1, numbering: "1.", it.title + indexed(title: it.title, dated: "", tab: false, new_page: it.new_page))
  },
  Tab: it => {
    let head = {
      let mark = indexed(title: it.title, dated: it.dated, remark: it.remark, tab: true, new_page: true)
      heading(level: 2, outlined: false, bookmarked: true, words(it.title) + mark)
      block(above: 0.6em, text(size: 9.5pt, lines(it.about)))
    }
    if it.sheets == () { pagebreak(weak: true); head; line(length: 100%, stroke: 0.4pt + hair) }
    for (at, sheet) in it.sheets.enumerate() {
      let again = text(size: 9pt, fill: muted)[#words(it.title): page #(at + 1) of #it.sheets.len()]
      page(flipped: sheet == "landscape", margin: (x: 0.6in, top: 0.5in, bottom: 0.9in), { if at == 0 { head } else { again }; frame })
    }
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
  // A small table, such as a sum, stays on one page.
  Table: it => block(breakable: it.rows.len() > 6 or it.rows.flatten().map(item => item.text.len()).sum(default: 0) > 400, ruled(
    it.columns.map(column => column.share * 1fr),
    it.columns.map(column => column.title),
    it.rows.map(row => row.map(own => table.cell(breakable: not is-short(row), lines(own)))).flatten(),
    align: it.columns.map(column => if column.right { right } else { left }),
  )),
  Drawing: it => layout(room => {
    let drawn = image(it.file, alt: it.alt, width: room.width)
    if measure(drawn).height > 8.2in { image(it.file, alt: it.alt, height: 8.2in) } else { drawn }
  }),
  Photograph: it => block(breakable: false, above: 1.3em, layout(room => {
    set align(if it.full_page { center } else { left })
    let drawn = image(it.file, alt: it.caption, height: if it.full_page { 7in } else { 3.7in })
    if measure(drawn).width > room.width { image(it.file, alt: it.caption, width: room.width) } else { drawn }
    block(above: 0.6em, text(size: 9.5pt, words(it.caption)))
  })),
  // The code goes to the left of these words, and the address under them.
  PrivateLink: it => block(breakable: false, above: 1.1em, {
    place(pad(left: 1in, text(size: 9.5pt)[#text(fill: accent, strong(it.title)) #it.lead \ #text(fill: muted, it.remark)]))
    frame-of(0.8in, 0pt)
  }),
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
