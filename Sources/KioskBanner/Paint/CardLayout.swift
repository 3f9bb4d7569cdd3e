/// Where everything on a card goes, in pixels from the card's corner.
struct CardLayout {
  struct Text {
    let block: TextBlock
    var frame: Rect
    let color: Color
    let alignment: Style.Alignment
  }

  let style: Style
  let screen: Screen
  let pressed: Int?
  let isCritical: Bool
  private(set) var size: Size = Size(width: 1, height: 1)
  /// The image, or with none, the style's built-in icon, goes in `iconFrame`.
  private(set) var picture: Picture?
  private(set) var iconFrame: Rect = .empty
  private(set) var texts: [Text] = []
  private(set) var buttons: [Rect] = []
  private(set) var progress: (track: Rect, done: Rect)?

  /// Whether the app shows through enough to cost the text its contrast.
  var isSeeThrough: Bool { (100..<170).contains(style.fill.alpha) }

  /// The sizes that follow from the style and the screen alone.
  private struct Metrics {
    let room: Size
    let width: Int?, height: Int?
    let padding: Int, gap: Int, buttonHeight: Int
    let title: Font, body: Font

    init(_ card: Card) {
      let style = card.style
      let screen = card.screen
      let shorter = min(screen.size.width, screen.size.height)
      let margin = min(screen.pixels(style.margin), shorter / 4)
      let room = Size(
        width: max(1, min(screen.size.width - 2 * margin, card.maxWidth)),
        height: max(1, screen.size.height - 2 * margin))
      self.room = room
      width = style.width.map { screen.pixels(across: $0).clamped(to: 1...room.width) }
      height = style.height.map { screen.pixels($0).clamped(to: 1...room.height) }
      // Where the font follows the height, so does the room around it.
      let least = style.titleSize == nil && style.padding != .points(0) ? (height ?? 0) / 4 : 0
      padding = min(max(screen.pixels(style.padding), least), (width ?? room.width) / 4)
      gap = min(screen.pixels(12), max(screen.pixels(8), padding))
      buttonHeight = min(Int((44 * screen.scale).rounded(.up)), room.height)
      let hasBoth = !card.banner.title.isEmpty && !card.banner.body.isEmpty
      let titleSize =
        style.titleSize.map { screen.exact($0) } ?? height.map { Double($0) * (hasBoth ? 0.3 : 0.45) } ?? 18
        * screen.scale
      let sizes = 4...max(4, min(Double(room.height) / Font.lineSpacing, 1000))
      title = Font(family: style.font, isBold: style.titleWeight == .bold, size: titleSize.clamped(to: sizes))
      let bodySize = style.bodySize.map { screen.exact($0) } ?? titleSize * 0.85
      body = Font(family: style.font, isBold: false, size: bodySize.clamped(to: sizes))
    }
  }

  init(_ card: Card, painter: Painter) {
    (style, screen, pressed, isCritical) = (card.style, card.screen, card.pressed, card.banner.urgency == .critical)
    picture = card.picture ?? style.icon.flatMap { painter.stylePictures[$0] }
    let metrics = Metrics(card)
    let banner = card.banner
    let setter = painter.typesetter
    let (padding, gap) = (metrics.padding, metrics.gap)
    let inner = max(1, (metrics.width ?? metrics.room.width) - 2 * padding)
    let hasText = !banner.title.isEmpty || !banner.body.isEmpty
    let count = banner.actions.count

    // Buttons go below the text, or beside it if the height is fixed or the screen is very low.
    let isInline = metrics.height != nil || metrics.room.height < 2 * (metrics.buttonHeight + metrics.body.lineHeight)
    let spacing = screen.pixels(8)
    let labelFont = Font(
      family: style.font, isBold: true, size: min(metrics.body.size, Double(metrics.buttonHeight) * 0.42))
    let buttonRoom =
      isInline ? Size(width: inner * 3 / 5, height: 0) : Size(width: inner, height: metrics.room.height * 11 / 20)
    let group = ButtonGroup(
      banner.actions, font: labelFont, buttonHeight: metrics.buttonHeight, room: buttonRoom, screen: screen,
      setter: setter)
    let rowWidth = group.size.width
    let below = count == 0 || isInline ? 0 : gap + group.size.height
    let beside = count > 0 && isInline ? gap + rowWidth : 0

    let verticalPadding = min(padding * 7 / 8, metrics.room.height / 8)
    let tall = max(
      1,
      metrics.height.map { $0 - min(2 * verticalPadding, $0 / 6) } ?? metrics.room.height - 2 * verticalPadding - below)
    let isIconAlone = !hasText && banner.progress == nil
    let icon = iconSize(within: Size(width: isIconAlone ? inner : inner / 2, height: tall))
    let lead = icon.width + (icon.width > 0 && !isIconAlone ? gap : 0)
    let barHeight = banner.progress == nil ? 0 : max(2, screen.pixels(6))
    let barGap = barHeight > 0 && hasText ? spacing : 0

    let columnRoom = max(1, inner - lead - beside)
    let textRoom = tall - barHeight - barGap
    let note = setter.layOut(card.note, font: metrics.body.scaled(by: 0.85), width: columnRoom / 2, lines: 1)
    let noteRoom = note.size.width > 0 ? note.size.width + spacing : 0
    let (title, body) = layOutText(
      banner, metrics, width: columnRoom, noteRoom: noteRoom, height: textRoom, setter: setter)
    let bodyInset = title.lines.isEmpty ? noteRoom : 0

    let natural = max(title.size.width + noteRoom, body.size.width + bodyInset, barHeight > 0 ? screen.pixels(160) : 0)
    var width = max(lead + min(natural, columnRoom) + beside, isInline ? 0 : rowWidth) + 2 * padding
    let columnHeight = title.size.height + body.size.height + barGap + barHeight
    let mainHeight = max(columnHeight, icon.height, beside > 0 ? metrics.buttonHeight : 0)
    let height = metrics.height.map { max($0, mainHeight) } ?? mainHeight + below + 2 * verticalPadding
    if isIconAlone && count == 0 && metrics.height == nil { width = icon.width + 2 * verticalPadding + noteRoom }
    size = Size(
      width: (metrics.width ?? width).clamped(to: 1...metrics.room.width),
      height: height.clamped(to: 1...metrics.room.height))

    let main = size.height - below
    let column = max(0, size.width - 2 * padding - lead - beside)
    let left = padding + lead
    iconFrame = Rect(
      x: isIconAlone && beside + noteRoom == 0 ? (size.width - icon.width) / 2 : padding, y: (main - icon.height) / 2,
      size: icon)
    var y = (main - columnHeight) / 2
    let first = title.lines.first ?? body.lines.first
    let noteY = first.map { y + $0.baseline - (note.lines.first?.baseline ?? 0) } ?? (main - note.size.height) / 2
    add(note, at: Rect(x: left + column - note.size.width, y: noteY, size: note.size), share: 0.72, .center)
    add(title, at: Rect(x: left, y: y, width: column - noteRoom, height: title.size.height), share: 1, style.align)
    y += title.size.height
    add(
      body, at: Rect(x: left, y: y, width: column - bodyInset, height: body.size.height),
      share: title.lines.isEmpty ? 1 : 0.84, style.align)
    if let percent = banner.progress {
      let track = Rect(
        x: left, y: y + body.size.height + barGap, width: column - (hasText ? 0 : noteRoom), height: barHeight)
      let done = percent > 0 ? max(barHeight, (Double(track.width) * percent / 100).whole) : 0
      progress = (track, Rect(x: track.x, y: track.y, width: min(done, track.width), height: barHeight))
    }
    let stretched = Size(width: size.width - 2 * padding, height: group.size.height)
    buttons = group.frames(
      in: isInline
        ? Rect(x: size.width - padding - rowWidth, y: (main - group.size.height) / 2, size: group.size)
        : Rect(x: padding, y: max(0, size.height - verticalPadding - group.size.height), size: stretched))
    for (label, frame) in zip(group.labels, buttons) {
      add(label, at: frame.moved(y: (frame.height - label.size.height) / 2), share: 1, .center)
    }
    if first?.isRightToLeft == true { mirror() }
  }

  private func layOutText(
    _ banner: Banner, _ metrics: Metrics, width: Int, noteRoom: Int, height: Int, setter: Typesetter
  ) -> (title: TextBlock, body: TextBlock) {
    let titleRoom = height - (banner.body.isEmpty ? 0 : metrics.body.lineHeight)
    let titleLines = min(
      banner.body.isEmpty ? style.maxLines : min(style.maxLines, 2), titleRoom / metrics.title.lineHeight)
    let title = setter.layOut(banner.title, font: metrics.title, width: width - noteRoom, lines: max(1, titleLines))
    let bodyLines = min(style.maxLines, (height - title.size.height) / metrics.body.lineHeight)
    // On a screen with no room for both, the title matters more.
    if !title.lines.isEmpty, title.size.height + metrics.body.lineHeight > metrics.room.height {
      return (title, TextBlock())
    }
    let bodyWidth = width - (title.lines.isEmpty ? noteRoom : 0)
    return (title, setter.layOut(banner.body, font: metrics.body, width: bodyWidth, lines: max(1, bodyLines)))
  }

  /// An image keeps its shape, and may be wider than an icon.
  private func iconSize(within room: Size) -> Size {
    let side = min(screen.pixels(style.iconSize), room.height, room.width)
    guard side > 0, picture != nil || style.icon.flatMap(BuiltInIcon.init(named:)) != nil else {
      return Size(width: 0, height: 0)
    }
    return picture?.size.fitted(in: Size(width: min(side * 16 / 9, room.width), height: side))
      ?? Size(width: side, height: side)
  }

  private mutating func add(_ block: TextBlock, at frame: Rect, share: Double, _ alignment: Style.Alignment) {
    guard !block.lines.isEmpty else { return }
    let color = style.foreground.faded(to: isSeeThrough ? 1 : share)
    texts.append(Text(block: block, frame: frame, color: color, alignment: alignment))
  }

  private mutating func mirror() {
    let width = size.width
    func flipped(_ rect: Rect) -> Rect { Rect(x: width - rect.maxX, y: rect.y, size: rect.size) }
    iconFrame = flipped(iconFrame)
    buttons = buttons.map(flipped)
    progress = progress.map { (flipped($0.track), flipped($0.done)) }
    for index in texts.indices { texts[index].frame = flipped(texts[index].frame) }
  }
}

extension Size {
  /// The largest size of this shape that fits in `box`.
  package func fitted(in box: Size) -> Size {
    let scale = min(Double(box.width) / Double(width), Double(box.height) / Double(height))
    return Size(width: max(1, (Double(width) * scale).whole), height: max(1, (Double(height) * scale).whole))
  }
}
