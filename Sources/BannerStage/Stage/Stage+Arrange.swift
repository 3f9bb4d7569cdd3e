/// The "+N" after a stack.
struct Overflow {
  let position: Position
  let count: Int
  let card: any Card
}

/// Bringing the screen into line with the ledger after any change.
extension Stage {
  /// More banners than this on their way out at once can only be a flood, so the oldest just vanish.
  private static let mostLeaving: Int = 8

  /// Sends out the banners that have closed, and redraws those that have changed.
  func catchUp() {
    let context = context
    areRowsStale = true
    for index in visible.indices where !visible[index].isLeaving {
      if visible[index].live.isClosed { sendOut(at: index) } else { visible[index].update(context: context) }
    }
    center.settle(context: context)
    bar.settle(at: now)
  }

  /// Chooses the banners that show, and moves each toward its place.
  func arrange() {
    let context = context
    let staying = visible.filter {
      !$0.isLeaving && isMeant(by: $0.styled) && (!center.isOpen || $0.styled.showsAnyway)
    }
    let layout = Layout(screen: screen, bar: bar.pages.isEmpty ? .empty : Bar.frame(context))
    var admission = Admission(showing: staying.map(Candidate.init), layout: layout, context: context)
    let isHolding = ledger.isPaused || center.isOut
    // What shows on another output has been let through already, so `pause` does not hold it.
    admission.admit(from: showingElsewhere, measured: refused) { !center.isOut || $0.showsAnyway }
    admission.admit(from: ledger.queue, measured: refused) { (!isHolding || $0.showsAnyway) && isMeant(by: $0) }
    refused = admission.refused

    for index in visible.indices where !visible[index].isLeaving {
      if !admission.chosen.contains(where: { $0.live === visible[index].live }) { sendOut(at: index) }
    }
    let frames = admission.frames
    for (candidate, frame) in zip(admission.chosen, frames) {
      if let index = index(of: candidate.live) {
        visible[index].rest(at: frame, now: now)
      } else {
        bringIn(candidate, at: frame, clearPath: isPathClear(from: frame, candidate.styled, among: frames))
      }
    }
    removeThoseThatHaveLeft()
  }

  /// The banners that are meant for this output too, but show only on others.
  private var showingElsewhere: Queue {
    var queue = Queue()
    guard !neighbours.isEmpty else { return queue }
    for banner in ledger.showing where index(of: banner) == nil && isMeant(by: banner.styled) { queue.insert(banner) }
    return queue
  }

  /// A banner that is still on its way out turns back.
  private func bringIn(_ candidate: Candidate, at frame: Rect, clearPath: Bool) {
    guard let leaving = visible.firstIndex(where: { $0.isLeaving && $0.styled.id == candidate.styled.id }) else {
      return visible.append(VisibleBanner(candidate, frame: frame, clearPath: clearPath, context: context))
    }
    var banner = visible.remove(at: leaving)
    banner.become(candidate)
    banner.enter(at: frame, now: now)
    visible.append(banner)
  }

  private func sendOut(at index: Int) {
    let others = visible.filter { !$0.isLeaving }.map(\.frame)
    let isClear = isPathClear(from: visible[index].frame, visible[index].styled, among: others)
    let context = context
    visible[index].leave(clearPath: isClear, context: context)
  }

  private func removeThoseThatHaveLeft() {
    let now = now
    visible.removeAll { $0.isLeaving && $0.motionEnd <= now }
    while visible.count(where: \.isLeaving) > Self.mostLeaving, let oldest = visible.firstIndex(where: \.isLeaving) {
      visible.remove(at: oldest)
    }
  }

  /// Whether a banner can slide between `frame` and its edge without crossing another.
  private func isPathClear(from frame: Rect, _ styled: StyledBanner, among others: [Rect]) -> Bool {
    !others.contains { other in
      other.x < frame.maxX && other.maxX > frame.x && (styled.position.edge < 0 ? other.y < frame.y : other.y > frame.y)
    }
  }

  func countOverflows() {
    let old = overflows
    overflows = []
    let elsewhere = showingElsewhere.traits
    let queue = ledger.queue
    guard !queue.banners.isEmpty || !elsewhere.isEmpty, !center.isOut else { return }
    let isPaused = ledger.isPaused
    for shown in visible where !shown.isLeaving && !shown.styled.isBadge {
      let position = shown.styled.position
      guard !overflows.contains(where: { $0.position == position }) else { continue }
      var count = elsewhere.count { $0.position == position }
      for (index, traits) in queue.traits.enumerated()
      where traits.position == position && (!isPaused || traits.isCritical) {
        if !traits.namesOutput || isMeant(by: queue.banners[index].styled) { count += 1 }
      }
      guard count > 0 else { continue }
      let known = old.first { $0.count == count }?.card
      let card = known ?? context.label("+\(count)", style: ledger.settings.style(named: "more"))
      overflows.append(Overflow(position: position, count: count, card: card))
    }
  }
}
