/// A card's buttons: in a row, or one above another if a row would cut their labels and there is the height for it.
struct ButtonsBlock: CardBlock {
  /// The least that it takes; zero if there is no button. It can be stretched wider.
  let size: Size
  private(set) var frames: [Rect] = []
  private let labels: [TypesetText]
  private let pressed: Int?
  private let isStacked: Bool
  private let spacing: Int

  init(_ content: CardContent, within room: Size, metrics: CardMetrics, typesetter: Typesetter) {
    let actions = content.banner.actions
    let height = metrics.buttonHeight
    let font = Font(family: content.style.font, isBold: true, size: min(metrics.bodyFont.size, Double(height) * 0.42))
    let spacing = metrics.spacing
    let count = max(1, actions.count)
    let share = (room.width + spacing) / count - spacing
    let stackHeight = count * (height + spacing) - spacing
    let whole = actions.map { typesetter.layOut($0.label, font: font, width: room.width - spacing, lines: 1) }
    let fitsRow = whole.allSatisfy { $0.size.width <= share - spacing }
    self.spacing = spacing
    pressed = content.pressed
    isStacked = !fitsRow && stackHeight <= room.height
    labels =
      fitsRow || isStacked
      ? whole : actions.map { typesetter.layOut($0.label, font: font, width: share - spacing, lines: 1) }
    let wanted = max(content.screen.pixels(88), (labels.map(\.size.width).max() ?? 0) + content.screen.pixels(24))
    if actions.isEmpty {
      size = Size(width: 0, height: 0)
    } else if isStacked {
      size = Size(width: min(wanted, room.width), height: stackHeight)
    } else {
      size = Size(width: count * (min(wanted, share) + spacing) - spacing, height: height)
    }
  }

  /// Shares `area` out among the buttons.
  mutating func place(in area: Rect) {
    let length = (isStacked ? area.height : area.width) + spacing
    frames = labels.indices.map { index in
      let start = length * index / labels.count
      let span = max(1, length * (index + 1) / labels.count - spacing - start)
      return isStacked
        ? Rect(x: area.x, y: area.y + start, width: area.width, height: span)
        : Rect(x: area.x + start, y: area.y, width: span, height: area.height)
    }
  }

  mutating func mirror(in width: Int) { for index in frames.indices { frames[index].mirror(in: width) } }

  func draw(on canvas: CardCanvas) {
    for (index, frame) in frames.enumerated() {
      let color = canvas.style.foreground.faded(to: index == pressed ? 0.34 : 0.13)
      canvas.fill(frame, with: color, radius: canvas.screen.pixels(11))
    }
    for (label, frame) in zip(labels, frames) {
      canvas.draw(PlacedText(text: label, frame: frame.moved(y: (frame.height - label.size.height) / 2)))
    }
  }
}
