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
  private static let mostLeavingRows: Int = 40
  private static let mostMeasured: Int = 48

  /// Sends out the banners that have closed, and redraws those that have changed.
  func catchUp() {
    let context = context
    areRowsStale = true
    for index in visible.indices where !visible[index].isLeaving {
      if visible[index].live.isClosed { sendOut(at: index) } else { visible[index].update(context: context) }
    }
    // The open centre does not close by itself beneath a takeover.
    if isTakenOver { center.lastTouched = now }
    center.settle(context: context)
    bar.settle(at: now)
  }

  /// Chooses the banners that show, and moves each toward its place.
  func arrange() {
    let context = context
    let chosen = choose()
    for index in visible.indices where !visible[index].isLeaving {
      if !chosen.banners.contains(where: { $0.live === visible[index].live }) { sendOut(at: index) }
    }
    for (candidate, frame) in zip(chosen.banners, chosen.frames) {
      guard let index = index(of: candidate.live) else {
        bringIn(candidate, at: frame, clearPath: isPathClear(from: frame, candidate.styled, among: chosen.frames))
        continue
      }
      if visible[index].look.row != candidate.look.row { visible[index].changeForm(to: candidate, at: now) }
      visible[index].rest(at: frame, now: now)
    }
    removeThoseThatHaveLeft()
    for index in visible.indices { visible[index].timeReading(context: context) }
    measured.removeAll { known in
      known.styled !== known.live.styled || known.live.isClosed || visible.contains { $0.card === known.card }
    }
  }

  private func choose() -> Arrangement {
    let takeover = newestTakeover
    isTakenOver = takeover != nil
    if let takeover { return arrangeTakeover(takeover) }
    let staying = visible.filter {
      !$0.isLeaving && !$0.look.isRow && isMeant(by: $0.styled) && (!center.isOpen || $0.styled.showsAnyway)
    }.map(Candidate.init)
    let cards = panel == nil ? admit(beside: staying, layout: layout) : nil
    let alarmCount =
      ledger.showing.count(where: \.styled.traits.mayBeRow) + ledger.queue.traits.count(where: \.mayBeRow)
    let isAnyLeftOut = alarmCount > cards?.banners.count(where: \.styled.traits.mayBeRow) ?? 0
    if isAnyLeftOut, let rows = arrangePanel(beside: staying) { return rows }
    // Those that were rows a moment ago have been let through already.
    let result = cards ?? admit(beside: staying, layout: layout)
    panel = nil
    caption = nil
    return result
  }

  var layout: Layout {
    var layout = Layout(screen: screen, bar: bar.pages.isEmpty ? .empty : Bar.frame(context))
    if center.isOpen || center.isOpening { layout.heading = Center.heading(screen) }
    return layout
  }

  /// The cards that show, given those that do already. The alarms with these serials are rows instead.
  func admit(beside staying: [Candidate], layout: Layout, except rows: Set<Int> = []) -> Arrangement {
    var admission = Admission(showing: staying, layout: layout, context: context)
    let isHolding = ledger.isPaused || center.isOut
    // What shows on another output, or as a row, has been let through already, so `pause` does not hold it.
    var letThrough = Queue()
    for banner in ledger.showing where !staying.contains(where: { $0.live === banner }) { letThrough.insert(banner) }
    func mayBeCard(_ banner: LiveBanner) -> Bool {
      !banner.styled.traits.isExclusive && !rows.contains(banner.serial) && isMeant(by: banner.styled)
    }
    admission.admit(from: letThrough, measured: measured) { mayBeCard($0) && (!center.isOut || $0.styled.showsAnyway) }
    admission.admit(from: ledger.queue, measured: measured) { mayBeCard($0) && (!isHolding || $0.styled.showsAnyway) }
    remember(admission.refused)
    return Arrangement(banners: admission.chosen, frames: admission.frames)
  }

  func remember(_ candidates: [Candidate]) {
    measured += candidates.filter { new in !measured.contains { $0.card === new.card } }
    measured.removeFirst(max(0, measured.count - Self.mostMeasured))
  }

  func cardToCheck(of banner: LiveBanner) -> (any Card)? {
    if let shown = visibleBanner(for: banner), !shown.look.isRow { return shown.card }
    // Measuring each banner of a flood would be slow, and a few words fit on any card.
    let content = banner.styled.banner
    let mayBeCut = banner.styled.style.overflow == .cut && content.title.utf8.count + content.body.utf8.count > 32
    return mayBeCut || content.qr != nil ? Candidate(banner, known: measured, context: context).card : nil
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
    let leaving = visible.firstIndex {
      $0.isLeaving && $0.styled.id == candidate.styled.id && $0.look.row == candidate.look.row
    }
    guard let leaving else {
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
    let most = panel == nil ? Self.mostLeaving : Self.mostLeavingRows
    while visible.count(where: \.isLeaving) > most, let oldest = visible.firstIndex(where: \.isLeaving) {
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
    guard !queue.banners.isEmpty || !elsewhere.isEmpty, !center.isOut, !isTakenOver else { return }
    let isPaused = ledger.isPaused
    for shown in visible where !shown.isLeaving && !shown.styled.isBadge && !shown.look.isRow {
      let position = shown.styled.position
      guard !overflows.contains(where: { $0.position == position }) else { continue }
      var count = elsewhere.count { $0.position == position }
      for (index, traits) in queue.traits.enumerated()
      where traits.position == position && (!isPaused || traits.isCritical) && (panel == nil || !traits.mayBeRow) {
        if !traits.namesOutput || isMeant(by: queue.banners[index].styled) { count += 1 }
      }
      guard count > 0 else { continue }
      let known = old.first { $0.count == count }?.card
      let card = known ?? context.label("+\(count)", style: ledger.settings.style(named: "more"))
      overflows.append(Overflow(position: position, count: count, card: card))
    }
  }
}
