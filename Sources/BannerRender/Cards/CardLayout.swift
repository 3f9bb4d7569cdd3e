/// Shares a card out among its blocks.
///
///     ┌──────────────────────────────────┐
///     │ icon   text          │ buttons,  │  the main row
///     │        progress      │ if beside │
///     │ buttons, if below                │
///     └──────────────────────────────────┘
///
/// Blocks are measured in the order of their claim to room: buttons, icon, progress, and the text last, as it alone
/// can be cut. Then the card gets its size, and each block its place.
struct CardLayout: PlacedBlocks {
  private(set) var size: Size = Size(width: 1, height: 1)
  private(set) var buttons: ButtonsBlock
  private(set) var text: TextBlock
  private var icon: IconBlock
  private var progress: ProgressBlock

  private let metrics: CardMetrics
  private let hasText: Bool
  private let isIconAlone: Bool
  private let areButtonsBeside: Bool
  /// What the buttons take below the main row and beside its column, and the icon before it, each with its gap.
  private let below: Int
  private let beside: Int
  private let before: Int
  private let progressGap: Int

  var blocks: [any CardBlock] { [icon, progress, buttons, text] }

  init(_ content: CardContent, painter: Painter) {
    let metrics = CardMetrics(content)
    let banner = content.banner
    let inner = metrics.innerWidth
    self.metrics = metrics
    hasText = !banner.title.isEmpty || !banner.body.isEmpty
    isIconAlone = !hasText && banner.progress == nil

    let isLow = metrics.room.height < 2 * (metrics.buttonHeight + metrics.bodyFont.lineHeight)
    areButtonsBeside = metrics.height != nil || isLow
    let buttonRoom =
      areButtonsBeside
      ? Size(width: inner * 3 / 5, height: 0) : Size(width: inner, height: metrics.room.height * 11 / 20)
    buttons = ButtonsBlock(content, within: buttonRoom, metrics: metrics, typesetter: painter.typesetter)
    below = banner.actions.isEmpty || areButtonsBeside ? 0 : metrics.gap + buttons.size.height
    beside = banner.actions.isEmpty || !areButtonsBeside ? 0 : metrics.gap + buttons.size.width

    let fixedRoom = metrics.height.map { $0 - min(2 * metrics.verticalPadding, $0 / 6) }
    let rowRoom = max(1, fixedRoom ?? metrics.room.height - 2 * metrics.verticalPadding - below)
    icon = IconBlock(content, within: Size(width: isIconAlone ? inner : inner / 2, height: rowRoom), painter: painter)
    before = icon.size.width + (icon.size.width > 0 && !isIconAlone ? metrics.gap : 0)

    progress = ProgressBlock(percent: banner.progress, screen: content.screen)
    progressGap = banner.progress != nil && hasText ? metrics.spacing : 0

    let textRoom = Size(width: max(1, inner - before - beside), height: rowRoom - progress.size.height - progressGap)
    text = TextBlock(content, within: textRoom, metrics: metrics, painter: painter)

    size = fittingSize(columnRoom: textRoom.width, hasButtons: !banner.actions.isEmpty)
    placeBlocks()
    if text.isRightToLeft { mirror() }
  }

  private var columnHeight: Int { text.size.height + progressGap + progress.size.height }

  private func fittingSize(columnRoom: Int, hasButtons: Bool) -> Size {
    let column = min(max(text.size.width, progress.size.width), columnRoom)
    var width = max(before + column + beside, areButtonsBeside ? 0 : buttons.size.width) + 2 * metrics.padding
    // An icon by itself has the same room on every side.
    if isIconAlone, !hasButtons, metrics.height == nil {
      width = icon.size.width + 2 * metrics.verticalPadding + text.noteWidth
    }
    let rowHeight = max(columnHeight, icon.size.height, beside > 0 ? metrics.buttonHeight : 0)
    let height = metrics.height.map { max($0, rowHeight) } ?? rowHeight + below + 2 * metrics.verticalPadding
    return Size(
      width: (metrics.width ?? width).clamped(to: 1...metrics.room.width),
      height: height.clamped(to: 1...metrics.room.height))
  }

  private mutating func placeBlocks() {
    let padding = metrics.padding
    let rowHeight = size.height - below
    let isIconCentred = isIconAlone && beside + text.noteWidth == 0
    icon.frame = Rect(
      x: isIconCentred ? (size.width - icon.size.width) / 2 : padding, y: (rowHeight - icon.size.height) / 2,
      size: icon.size)

    let left = padding + before
    let top = (rowHeight - columnHeight) / 2
    let columnWidth = max(0, size.width - 2 * padding - before - beside)
    text.place(x: left, y: top, width: columnWidth, rowHeight: rowHeight)
    progress.place(
      x: left, y: top + text.size.height + progressGap, width: columnWidth - (hasText ? 0 : text.noteWidth))

    let group = buttons.size
    if areButtonsBeside {
      buttons.place(in: Rect(x: size.width - padding - group.width, y: (rowHeight - group.height) / 2, size: group))
    } else {
      let y = max(0, size.height - metrics.verticalPadding - group.height)
      buttons.place(in: Rect(x: padding, y: y, width: size.width - 2 * padding, height: group.height))
    }
  }

  private mutating func mirror() {
    icon.mirror(in: size.width)
    text.mirror(in: size.width)
    progress.mirror(in: size.width)
    buttons.mirror(in: size.width)
  }
}
