/// What the Stage looks like.
extension Stage {
  /// Whether there is anything to show, on screen or waiting for one.
  package var needsDisplay: Bool {
    !actors.isEmpty || bar.isVisible(at: now) || center.isOut || (settings.isCenterEnabled && !center.isLocked)
      || queue.entries.contains { !isPaused || $0.notice.isCritical || $0.notice.isBadge }
  }

  /// The moment from which frames stop differing, unless there is more input.
  package var motionEnd: Time {
    var end = max(center.motionEnd, bar.motionEnd)
    for index in actors.indices { end = max(end, actors[index].motionEnd) }
    return end
  }

  /// The area that things will take once they have come to rest.
  package var reach: Rect {
    guard let context else { return .empty }
    var area = center.isOut ? context.screen.bounds : bar.pages.isEmpty ? .empty : Bar.frame(context)
    for index in actors.indices { area = area.union(actors[index].frame.grown(by: actors[index].face.bleed)) }
    return area.intersection(context.screen.bounds)
  }

  /// Fills `scene` with how things look at `time`, which may be a little ahead of the Stage's own.
  package mutating func compose(_ scene: inout Scene, at time: Time) {
    scene.reset(size: screen?.size ?? Size(width: 0, height: 0))
    guard let context else { return }
    bar.compose(&scene, at: time, opacity: barOpacity(at: time, context: context), context: context)
    center.composeHandle(&scene, context: context)
    composeBanners(&scene, at: time, critical: false)
    refreshRows(context)
    center.composePanel(&scene, at: time, context: context)
    composeBanners(&scene, at: time, critical: true)
    for overflow in overflows { compose(overflow, in: &scene, at: time, context: context) }
  }

  private func composeBanners(_ scene: inout Scene, at time: Time, critical: Bool) {
    // Those that leave go behind, and one under a finger in front. Shadows fall downward, so lower ones go last.
    for depth in 0...2 {
      for actor in actors where actor.entry.notice.isCritical == critical {
        guard depth == (actor.isLeaving ? 0 : actor.grip == nil ? 1 : 2) else { continue }
        scene.add(actor.face, x: actor.x[time].whole, y: actor.y[time].whole, opacity: actor.opacity[time])
      }
    }
  }

  private func compose(_ overflow: Overflow, in scene: inout Scene, at time: Time, context: Context) {
    let last = actors.last {
      !$0.isLeaving && !$0.entry.notice.isBadge && $0.entry.notice.position == overflow.position
    }
    guard let last else { return }
    let size = overflow.face.size
    let top = last.y[time].whole
    let gap = context.screen.pixels(6)
    let isAbove = overflow.position.edge > 0
    var frame = Rect(
      x: last.frame.x + (last.frame.width - size.width) / 2,
      y: isAbove ? last.frame.y - gap - size.height : last.frame.maxY + gap, size: size)
    // With no room of its own, it sits astride the banner's edge.
    if !context.screen.bounds.contains(frame) || actors.contains(where: { !$0.isLeaving && $0.frame.intersects(frame) })
    {
      frame.y = (isAbove ? last.frame.y : last.frame.maxY) - size.height / 2
    }
    let y = (frame.y + top - last.frame.y).clamped(to: 0...max(0, context.screen.size.height - size.height))
    scene.add(overflow.face, x: frame.x, y: y, opacity: last.opacity[time])
  }

  /// A flush banner hides the bar, which is back just before the banner has gone.
  func barOpacity(at time: Time, context: Context) -> Double {
    guard bar.isVisible(at: time) else { return 0 }
    var opacity = 1.0
    for actor in actors
    where actor.entry.notice.style.isFlush(on: context.screen) && actor.frame.intersects(Bar.frame(context)) {
      let frame = actor.frame(at: time)
      let seen = frame.intersection(context.screen.bounds)
      let cover = Double(seen.width * seen.height) / Double(max(1, frame.width * frame.height)) * actor.opacity[time]
      opacity = min(opacity, ((0.7 - cover) / 0.6).clamped(to: 0...1))
    }
    return opacity
  }

  /// Brings the centre's list up to date. It is put off until needed, so that a flood costs one update a frame.
  mutating func refreshRows(_ context: Context) {
    guard center.isOut, center.list.revision != revisions.scene else { return }
    let live = liveEntries.filter { !$0.notice.isBadge }
      .sorted { ($0.notice.isSticky ? 1 : 0, $0.serial) > ($1.notice.isSticky ? 1 : 0, $1.serial) }
      .map { CenterList.Item(serial: $0.serial, notice: $0.notice, count: $0.count, time: $0.arrived, isLive: true) }
    let past = history.reversed()
      .map { CenterList.Item(serial: $0.serial, notice: $0.notice, count: $0.count, time: $0.closed, isLive: false) }
    center.list.update(live + past, revision: revisions.scene, context: context)
  }
}
