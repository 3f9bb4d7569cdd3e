/// What a stage is to show, and where.
struct Arrangement {
  var banners: [Candidate] = []
  var frames: [Rect] = []
}

/// Showing every alarm: beneath a takeover, or as rows when there are too many for cards.
extension Stage {
  /// The newest takeover that is meant for this output.
  var newestTakeover: LiveBanner? {
    let queue = ledger.queue
    let waiting = queue.traits.indices.filter { queue.traits[$0].isExclusive }.map { queue.banners[$0] }
    return (ledger.showing + waiting).filter { $0.styled.traits.isExclusive && isMeant(by: $0.styled) }
      .max { ($0.raised, $0.serial) < ($1.raised, $1.serial) }
  }

  /// Everything else goes at once, and lets go of its fingers.
  func arrangeTakeover(_ takeover: LiveBanner) -> Arrangement {
    let context = context
    if index(of: takeover) == nil { endAllHolds() }
    visible.removeAll { $0.live !== takeover }
    let candidate = visible.first.map(Candidate.init) ?? Candidate(takeover, known: [], context: context)
    let count = ledger.live.count {
      $0 !== takeover && $0.styled.isAlarm && !$0.styled.isBadge && isMeant(by: $0.styled)
    }
    // The count is at the foot of the screen, in the takeover's own colours.
    var style = takeover.styled.style.label
    style.background = style.foreground.faded(to: 0.16)
    let foot = Double(screen.takeoverFoot)
    style.titleSize = .pixels(foot * 0.42)
    style.height = .pixels(foot * 0.72)
    style.radius = .pixels(foot * 0.36)
    style.padding = .pixels(foot * 0.36)
    setCaption(count > 0 ? ledger.settings.words.text(.waiting, count: count) : nil, style: style) { size in
      Rect(
        x: (screen.size.width - size.width) / 2, y: screen.size.height - size.height - (foot * 0.18).whole, size: size)
    }
    return Arrangement(banners: [candidate], frames: [screen.bounds])
  }

  /// The alarms that may show here now, in the panel's order.
  private func alarmsToShow() -> [LiveBanner] {
    let queue = ledger.queue
    let waiting = queue.traits.indices.filter { queue.traits[$0].mayBeRow }.map { queue.banners[$0] }
    let showing = ledger.showing.filter { $0.styled.traits.mayBeRow }
    let alarms = (showing + waiting).filter { alarm in
      guard isMeant(by: alarm.styled) else { return false }
      if alarm.styled.showsAnyway { return true }
      // `pause` holds back only what is new.
      if panel?.members.contains(alarm.serial) == true || index(of: alarm) != nil { return !center.isOpen }
      return !center.isOut && (!ledger.isPaused || showing.contains { $0 === alarm })
    }
    return alarms.sorted { AlarmPanel.Rank($0) < AlarmPanel.Rank($1) }
  }

  /// The positions whose alarms could not all be cards, even with no timed banner in the way.
  private func crowdedPositions(of alarms: [LiveBanner], beside staying: [Candidate]) -> Set<Position> {
    let most = ledger.settings.maxVisible + 2
    let crowded = Set(Position.allCases.filter { position in alarms.count { $0.styled.position == position } > most })
    let rest = alarms.filter { !crowded.contains($0.styled.position) }
    let cards = staying.filter { $0.styled.traits.mayBeRow ? !crowded.contains($0.styled.position) : $0.styled.isBadge }
    var queue = Queue()
    for alarm in rest where !cards.contains(where: { $0.live === alarm }) { queue.insert(alarm) }
    var trial = Admission(showing: cards, layout: layout, context: context)
    trial.admit(from: queue, measured: measured) { _ in true }
    remember(trial.chosen + trial.refused)
    return crowded.union(rest.filter { alarm in !trial.chosen.contains { $0.live === alarm } }.map(\.styled.position))
  }

  /// Nil if every alarm can be a card.
  func arrangePanel(beside staying: [Candidate]) -> Arrangement? {
    let alarms = alarmsToShow()
    var crowded = alarms.isEmpty ? [] : crowdedPositions(of: alarms, beside: staying)
    guard let position = alarms.first(where: { crowded.contains($0.styled.position) })?.styled.position else {
      return nil
    }
    // The panel may leave no room for the alarms of other positions, which then join it.
    while true {
      let members = alarms.filter { crowded.contains($0.styled.position) }
      let serials = Set(members.map(\.serial))
      let least = leastLayout(forPanelOf: members.count, at: position)
      let cards = admit(beside: staying.filter { !serials.contains($0.live.serial) }, layout: least, except: serials)
      let left = alarms.filter { alarm in
        !serials.contains(alarm.serial) && !cards.banners.contains { $0.live === alarm }
      }
      crowded.formUnion(left.map(\.styled.position))
      if left.isEmpty { return addRows(for: members, to: cards.banners, layout: least) }
    }
  }

  /// A layout with the least panel that is worth having: two rows, or on a very small screen, one over anything.
  private func leastLayout(forPanelOf total: Int, at position: Position) -> Layout {
    let metrics = AlarmPanel.Metrics(screen)
    func trial(_ base: Layout, rows: Int) -> Layout {
      var result = base
      result.panel = Layout.Item(
        size: metrics.size(rows: rows, of: total), position: position, margin: AlarmPanel.Metrics.margin)
      return result
    }
    let roomy = [min(2, total), 1].map { trial(layout, rows: $0) }
    return roomy.first { $0.frames(for: []) != nil } ?? trial(Layout(screen: screen, bar: .empty), rows: 1)
  }

  /// Gives the panel as many rows as fit beside the cards.
  private func addRows(for members: [LiveBanner], to cards: [Candidate], layout least: Layout) -> Arrangement {
    let metrics = AlarmPanel.Metrics(screen)
    let context = context
    var layout = least
    var capacity = min(members.count, screen.size.height / metrics.pitch + 1) + 1
    var frames: (banners: [Rect], panel: Rect)?
    while frames == nil, capacity > 1 {
      capacity -= 1
      layout.panel = least.panel.map {
        Layout.Item(size: metrics.size(rows: capacity, of: members.count), position: $0.position, margin: $0.margin)
      }
      frames = layout.frames(for: cards)
    }
    let area = frames?.panel ?? screen.bounds
    var result = Arrangement(banners: frames == nil ? [] : cards, frames: frames?.banners ?? [])
    var panel = self.panel ?? AlarmPanel()
    panel.members = Set(members.map(\.serial))
    let held = visible.filter { $0.look.isRow && $0.grip != nil }.map(\.live)
    panel.fill(from: members, capacity: capacity, held: held, at: now)
    self.panel = panel
    for (number, alarm) in panel.rows.enumerated() {
      let shown = visibleBanner(for: alarm).flatMap { $0.look.row == metrics.row ? Candidate($0) : nil }
      result.banners.append(shown ?? Candidate(alarm, row: metrics.row, known: [], context: context))
      result.frames.append(Rect(x: area.x, y: area.y + number * metrics.pitch, size: metrics.row))
    }
    var style = ledger.settings.style(named: "more")
    style.icon = .builtIn(.bell)
    style.iconSize = .points(16)
    style.accent = style.foreground
    let bottom = area.y + metrics.size(rows: max(1, panel.rows.count), of: members.count).height
    setCaption(metrics.footer > 0 ? panel.pageCount : nil, style: style) { size in
      Rect(x: area.x + (area.width - size.width) / 2, y: bottom - size.height, size: size)
    }
    return result
  }

  private func setCaption(_ text: String?, style: Style, place: (Size) -> Rect) {
    guard let text else {
      caption = nil
      return
    }
    let known = caption?.text == text && caption?.style == style ? caption?.card : nil
    let card = known ?? context.label(text, style: style)
    caption = Caption(text: text, style: style, card: card, frame: place(card.size))
  }
}

/// A label that belongs to no banner: the count of the panel's pages, or of the alarms beneath a takeover.
struct Caption {
  let text: String
  let style: Style
  let card: any Card
  let frame: Rect
}
