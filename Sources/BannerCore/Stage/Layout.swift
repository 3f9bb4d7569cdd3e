/// Finds where banners rest: each at its position, moved along until it is clear of those placed before it.
struct Layout {
  let screen: Screen
  /// The bar, which only a flush banner may cover.
  let bar: Rect

  /// A frame for each entry, in the same order; nil if they do not all fit.
  func frames(for entries: [Entry]) -> [Rect]? {
    var frames = [Rect](repeating: .empty, count: entries.count)
    let tiers = entries.map { $0.notice.style.isFlush(on: screen) ? 0 : $0.notice.isBadge ? 1 : 2 }
    for tier in 0...2 {
      for index in entries.indices where tiers[index] == tier {
        let notice = entries[index].notice
        guard let size = entries[index].face?.size else { return nil }
        var frame = place(size, for: notice, among: tier == 0 ? frames : frames + [bar])
        // Covering the bar is better than never showing.
        if frame == nil, entries.count == 1 { frame = place(size, for: notice, among: []) }
        guard let frame else { return nil }
        frames[index] = frame
      }
    }
    return frames
  }

  private func place(_ size: Size, for notice: Notice, among taken: [Rect]) -> Rect? {
    let spare = Size(width: screen.size.width - size.width, height: screen.size.height - size.height)
    let margin = screen.pixels(notice.style.margin)
    let gap = min(margin, screen.pixels(8))
    func anchor(_ side: Int, spare: Int) -> Int {
      side == 0 ? spare / 2 : side < 0 ? min(margin, spare / 2) : spare - min(margin, spare / 2)
    }
    let edge = notice.position.edge
    let start = Rect(
      x: anchor(notice.position.side, spare: spare.width), y: anchor(edge, spare: spare.height), size: size)
    for goesDown in edge == 0 ? [true, false] : [edge < 0] {
      var frame = start
      while let obstacle = taken.first(where: frame.intersects) {
        frame.y = goesDown ? obstacle.maxY + gap : obstacle.y - gap - size.height
      }
      if screen.bounds.contains(frame) { return frame }
    }
    return nil
  }
}
