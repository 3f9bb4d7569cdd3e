/// The "+N" after a stack.
struct Overflow {
  let position: Position
  let count: Int
  let face: any Face
}

/// Bringing the screen into line with the queue after any change.
extension Stage {
  /// More banners than this on their way out at once can only be a flood, so the oldest just vanish.
  private static let mostLeaving: Int = 8

  mutating func settle() {
    revisions.scene += 1
    let now = now
    center.settle(context: context, events: &events)
    bar.settle(at: now)
    if let context { arrange(context) }
    while let entry = queue.removeExcess() { finish(entry, .dropped) }
    actors.removeAll { $0.isLeaving && $0.motionEnd <= now }
    while actors.count(where: \.isLeaving) > Self.mostLeaving, let oldest = actors.firstIndex(where: \.isLeaving) {
      actors.remove(at: oldest)
    }
    for index in actors.indices {
      actors[index].runTimer(at: now, isCovered: center.isOut && !actors[index].entry.notice.isCritical)
    }
    if let context { countOverflows(context) }
  }

  private mutating func arrange(_ context: Context) {
    let isPaused = isPaused
    let centerIsOut = center.isOut
    let centerIsOpen = center.isOpen
    let showing = actors.filter {
      !$0.isLeaving && (!centerIsOpen || $0.entry.notice.isCritical || $0.entry.notice.isBadge)
    }
    let layout = Layout(screen: context.screen, bar: bar.pages.isEmpty ? .empty : Bar.frame(context))
    var admission = Admission(showing: showing.map(\.entry), layout: layout, context: context)
    admission.admit(from: &queue) { !$0.isCritical && !$0.isBadge && (isPaused || centerIsOut) }

    let chosen = admission.chosen
    for index in actors.indices where !actors[index].isLeaving {
      guard !chosen.contains(where: { $0.serial == actors[index].entry.serial }) else { continue }
      requeue(actorAt: index)
      exit(actorAt: index)
    }
    let frames = admission.frames
    for (entry, frame) in zip(chosen, frames) {
      if let index = actorIndex(serial: entry.serial) {
        actors[index].rest(at: frame, now: now)
      } else {
        bringOn(entry, at: frame, clearPath: isPathClear(from: frame, entry.notice, among: frames), context: context)
      }
    }
  }

  private mutating func bringOn(_ chosen: Entry, at frame: Rect, clearPath: Bool, context: Context) {
    guard var entry = queue.remove(serial: chosen.serial), let face = entry.face else { return }
    if !entry.hasShown { events.append(.shown(id: entry.notice.id)) }
    entry.hasShown = true
    if let ghost = actors.firstIndex(where: { $0.isLeaving && $0.entry.notice.id == entry.notice.id }) {
      var actor = actors.remove(at: ghost)
      (actor.entry, actor.face) = (entry, face)
      actor.enter(at: frame, now: now)
      actors.append(actor)
    } else {
      actors.append(Actor(entry, face: face, frame: frame, clearPath: clearPath, context: context))
    }
  }

  /// Puts a banner back in the queue with the time that it has left.
  mutating func requeue(actorAt index: Int) {
    actors[index].runTimer(at: now, isCovered: true)
    var entry = actors[index].entry
    (entry.face, entry.waitingSince) = (nil, now)
    queue.insert(entry)
  }

  mutating func exit(actorAt index: Int) {
    guard let context else { return }
    let others = actors.filter { !$0.isLeaving }.map(\.frame)
    let isClear = isPathClear(from: actors[index].frame, actors[index].entry.notice, among: others)
    actors[index].leave(clearPath: isClear, context: context)
  }

  /// Whether a banner can slide between `frame` and its edge without crossing another.
  private func isPathClear(from frame: Rect, _ notice: Notice, among others: [Rect]) -> Bool {
    !others.contains { other in
      other.x < frame.maxX && other.maxX > frame.x && (notice.position.edge < 0 ? other.y < frame.y : other.y > frame.y)
    }
  }

  private mutating func countOverflows(_ context: Context) {
    let old = overflows
    overflows = []
    guard !queue.entries.isEmpty, !center.isOut else { return }
    for actor in actors where !actor.isLeaving && !actor.entry.notice.isBadge {
      let position = actor.entry.notice.position
      guard !overflows.contains(where: { $0.position == position }) else { continue }
      var count = 0
      for index in queue.entries.indices where queue.entries[index].notice.position == position {
        if !isPaused || queue.entries[index].notice.isCritical { count += 1 }
      }
      guard count > 0 else { continue }
      let face =
        old.first { $0.count == count }?.face ?? context.label("+\(count)", style: settings.style(named: "more"))
      overflows.append(Overflow(position: position, count: count, face: face))
    }
  }
}
