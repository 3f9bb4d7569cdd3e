/// Shares the whole screen out among a takeover's blocks: one above another in the middle, or on a letterbox screen,
/// side by side. The foot is left free for the count of the alarms that wait.
struct TakeoverLayout: PlacedBlocks {
  let size: Size
  private(set) var buttons: ButtonsBlock
  private(set) var text: TextBlock
  private var icon: IconBlock
  private var progress: ProgressBlock

  var blocks: [any CardBlock] { [icon, progress, buttons, text] }

  init(_ content: CardContent, painter: Painter) {
    let metrics = CardMetrics(content)
    let screen = content.screen
    size = screen.size
    let edge = min(metrics.padding, size.height / 16)
    let area = Rect(
      x: metrics.padding, y: edge, width: metrics.innerWidth, height: max(1, size.height - edge - screen.takeoverFoot))
    let gap = min(size.width, size.height) / (screen.isLetterbox ? 8 : 24)
    func withGap(_ length: Int) -> Int { length > 0 ? length + gap : 0 }

    let buttonRoom =
      screen.isLetterbox
      ? Size(width: area.width / 4, height: area.height) : Size(width: area.width, height: area.height / 3)
    buttons = ButtonsBlock(content, within: buttonRoom, metrics: metrics, typesetter: painter.typesetter)
    let side = screen.isLetterbox ? area.height * 7 / 10 : min(area.height / 5, area.width / 3)
    icon = IconBlock(content, within: Size(width: side, height: side), painter: painter)
    progress = ProgressBlock(percent: content.banner.progress, screen: screen)

    var column = area
    if screen.isLetterbox {
      column.x += withGap(icon.size.width)
      column.width = max(1, area.width - withGap(icon.size.width) - withGap(buttons.size.width))
    }
    let above = screen.isLetterbox ? 0 : withGap(icon.size.height)
    let below = withGap(progress.size.height) + (screen.isLetterbox ? 0 : withGap(buttons.size.height))
    let textRoom = Size(width: column.width, height: max(1, area.height - above - below))
    text = TextBlock(content, within: textRoom, metrics: metrics, painter: painter)

    let top = area.y + max(0, area.height - above - text.size.height - below) / 2
    let textEnd = top + above + text.size.height
    text.place(x: column.x, y: top + above, width: column.width, rowHeight: size.height)
    progress.place(x: column.x + column.width / 6, y: textEnd + gap, width: column.width * 2 / 3)
    if screen.isLetterbox {
      icon.frame = Rect(x: area.x, y: area.y + (area.height - icon.size.height) / 2, size: icon.size)
      let y = area.y + (area.height - buttons.size.height) / 2
      buttons.place(in: Rect(x: area.maxX - buttons.size.width, y: y, size: buttons.size))
    } else {
      icon.frame = Rect(x: (size.width - icon.size.width) / 2, y: top, size: icon.size)
      let width = min(area.width, max(buttons.size.width, area.width / 2))
      let y = textEnd + gap + withGap(progress.size.height)
      buttons.place(in: Rect(x: (size.width - width) / 2, y: y, width: width, height: buttons.size.height))
    }
    guard text.isRightToLeft else { return }
    icon.mirror(in: size.width)
    text.mirror(in: size.width)
    progress.mirror(in: size.width)
    buttons.mirror(in: size.width)
  }
}
