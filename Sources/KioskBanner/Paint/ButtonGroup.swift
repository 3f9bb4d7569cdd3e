/// A card's buttons: in a row, or one above another if a row would cut their labels and there is the height for it.
struct ButtonGroup {
  let labels: [TextBlock]
  /// The least that it takes. It can be stretched wider.
  let size: Size
  private let isStacked: Bool
  private let spacing: Int

  init(_ actions: [Action], font: Font, buttonHeight: Int, room: Size, screen: Screen, setter: Typesetter) {
    let (count, spacing) = (max(1, actions.count), screen.pixels(8))
    let share = (room.width + spacing) / count - spacing
    let stackHeight = count * (buttonHeight + spacing) - spacing
    let whole = actions.map { setter.layOut($0.label, font: font, width: room.width - spacing, lines: 1) }
    let fitsRow = whole.allSatisfy { $0.size.width <= share - spacing }
    (self.spacing, isStacked) = (spacing, !fitsRow && stackHeight <= room.height)
    labels =
      fitsRow || isStacked
      ? whole : actions.map { setter.layOut($0.label, font: font, width: share - spacing, lines: 1) }
    let wanted = max(screen.pixels(88), (labels.map(\.size.width).max() ?? 0) + screen.pixels(24))
    if actions.isEmpty {
      size = Size(width: 0, height: 0)
    } else if isStacked {
      size = Size(width: min(wanted, room.width), height: stackHeight)
    } else {
      size = Size(width: count * (min(wanted, share) + spacing) - spacing, height: buttonHeight)
    }
  }

  /// Each button's frame, when the group fills `area`.
  func frames(in area: Rect) -> [Rect] {
    let length = (isStacked ? area.height : area.width) + spacing
    return labels.indices.map { index in
      let start = length * index / labels.count
      let span = max(1, length * (index + 1) / labels.count - spacing - start)
      return isStacked
        ? Rect(x: area.x, y: area.y + start, width: area.width, height: span)
        : Rect(x: area.x + start, y: area.y, width: span, height: area.height)
    }
  }
}
