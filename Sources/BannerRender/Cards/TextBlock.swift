/// A card's title above its body, with a small note, such as a count, at the end of the first line.
struct TextBlock: CardBlock {
  private(set) var title: PlacedText
  private var body: PlacedText
  private var note: PlacedText
  /// What the note takes of its line.
  let noteWidth: Int

  init(_ content: CardContent, within room: Size, metrics: CardMetrics, typesetter: Typesetter) {
    let banner = content.banner
    let maxLines = content.style.maxLines
    let bodyLine = metrics.bodyFont.lineHeight
    let note = typesetter.layOut(content.note, font: metrics.bodyFont.scaled(by: 0.85), width: room.width / 2, lines: 1)
    noteWidth = note.size.width > 0 ? note.size.width + metrics.spacing : 0

    let titleHeight = room.height - (banner.body.isEmpty ? 0 : bodyLine)
    let titleLines = min(banner.body.isEmpty ? maxLines : min(maxLines, 2), titleHeight / metrics.titleFont.lineHeight)
    let title = typesetter.layOut(
      banner.title, font: metrics.titleFont, width: room.width - noteWidth, lines: max(1, titleLines))

    // On a screen with no room for both, the title matters more.
    let hasRoomForBody = title.lines.isEmpty || title.size.height + bodyLine <= metrics.room.height
    let bodyLines = min(maxLines, (room.height - title.size.height) / bodyLine)
    let bodyWidth = room.width - (title.lines.isEmpty ? noteWidth : 0)
    let body = typesetter.layOut(
      hasRoomForBody ? banner.body : "", font: metrics.bodyFont, width: bodyWidth, lines: max(1, bodyLines))

    self.note = PlacedText(text: note, strength: 0.72)
    self.title = PlacedText(text: title, alignment: content.style.align)
    self.body = PlacedText(text: body, strength: title.lines.isEmpty ? 1 : 0.84, alignment: content.style.align)
  }

  var size: Size {
    Size(
      width: max(title.text.size.width + noteWidth, body.text.size.width + bodyInset),
      height: title.text.size.height + body.text.size.height)
  }

  var isRightToLeft: Bool { firstLine?.isRightToLeft == true }

  private var firstLine: TypesetText.Line? { title.text.lines.first ?? body.text.lines.first }
  private var bodyInset: Int { title.text.lines.isEmpty ? noteWidth : 0 }

  /// With no line to sit on, the note is in the middle of `rowHeight`.
  mutating func place(x: Int, y: Int, width: Int, rowHeight: Int) {
    let noteSize = note.text.size
    let noteY = firstLine.map { y + $0.baseline - (note.text.lines.first?.baseline ?? 0) }
    note.frame = Rect(x: x + width - noteSize.width, y: noteY ?? (rowHeight - noteSize.height) / 2, size: noteSize)
    title.frame = Rect(x: x, y: y, width: width - noteWidth, height: title.text.size.height)
    body.frame = Rect(x: x, y: y + title.text.size.height, width: width - bodyInset, height: body.text.size.height)
  }

  mutating func mirror(in width: Int) {
    note.frame.mirror(in: width)
    title.frame.mirror(in: width)
    body.frame.mirror(in: width)
  }

  func draw(on canvas: CardCanvas) {
    canvas.draw(note)
    canvas.draw(title)
    canvas.draw(body)
  }
}
