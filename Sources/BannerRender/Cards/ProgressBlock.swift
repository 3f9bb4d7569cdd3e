/// A card's progress bar.
struct ProgressBlock: CardBlock {
  /// The least that it takes; zero if the banner has no progress. It can be stretched wider.
  let size: Size
  private let percent: Double
  private var track: Rect = .empty
  private var done: Rect = .empty

  init(percent: Double?, screen: Screen) {
    self.percent = percent ?? 0
    size =
      percent == nil ? Size(width: 0, height: 0) : Size(width: screen.pixels(160), height: max(2, screen.pixels(6)))
  }

  mutating func place(x: Int, y: Int, width: Int) {
    track = Rect(x: x, y: y, width: width, height: size.height)
    // The least progress is a dot.
    let length = percent > 0 ? max(size.height, (Double(width) * percent / 100).whole) : 0
    done = Rect(x: x, y: y, width: min(length, width), height: size.height)
  }

  mutating func mirror(in width: Int) {
    track.mirror(in: width)
    done.mirror(in: width)
  }

  func draw(on canvas: CardCanvas) {
    canvas.fill(track, with: canvas.style.foreground.faded(to: 0.2), radius: size.height)
    canvas.fill(done, with: canvas.style.accent, radius: size.height)
  }
}
