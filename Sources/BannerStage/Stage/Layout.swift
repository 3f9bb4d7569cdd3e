/// Finds where banners rest: each at its position, moved along until it is clear of those placed before it.
struct Layout {
  let screen: Screen
  /// The bar, which only a flush banner may cover.
  let bar: Rect

  /// The order in which banners are placed.
  private enum Tier: CaseIterable { case flush, badge, other }

  /// A frame for each banner, in the same order; nil if they do not all fit.
  func frames(for banners: [Candidate]) -> [Rect]? {
    var frames = [Rect](repeating: .empty, count: banners.count)
    let tiers: [Tier] = banners.map {
      $0.styled.style.isFlush(on: screen) ? .flush : $0.styled.isBadge ? .badge : .other
    }
    for tier in Tier.allCases {
      for index in banners.indices where tiers[index] == tier {
        let styled = banners[index].styled
        let size = banners[index].card.size
        var frame = place(size, for: styled, among: tier == .flush ? frames : frames + [bar])
        // Covering the bar is better than never showing.
        if frame == nil, banners.count == 1 { frame = place(size, for: styled, among: []) }
        guard let frame else { return nil }
        frames[index] = frame
      }
    }
    return frames
  }

  private func place(_ size: Size, for styled: StyledBanner, among taken: [Rect]) -> Rect? {
    let spare = Size(width: screen.size.width - size.width, height: screen.size.height - size.height)
    let margin = screen.pixels(styled.style.margin)
    let gap = min(margin, screen.pixels(8))
    func anchor(_ side: Int, spare: Int) -> Int {
      side == 0 ? spare / 2 : side < 0 ? min(margin, spare / 2) : spare - min(margin, spare / 2)
    }
    let edge = styled.position.edge
    let start = Rect(
      x: anchor(styled.position.side, spare: spare.width), y: anchor(edge, spare: spare.height), size: size)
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
