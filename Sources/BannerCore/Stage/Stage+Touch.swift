/// Who gets each finger.
extension Stage {
  /// Whether anything on screen takes touches, or still has a finger on it.
  package var wantsTouch: Bool {
    screen != nil
      && (actors.contains { $0.entry.notice.style.touch != .through } || !bar.pages.isEmpty || center.isOut
        || (settings.isCenterEnabled && !center.isLocked))
      || fingers.contains { $0.owner != .app }
  }

  /// Takes one report, and says whether the finger is ours. If it is not, it is the app's.
  package mutating func handle(_ touch: Touch) -> Bool {
    if touch.phase == .down {
      // A second "down" means that the end of the first was lost.
      _ = handle(Touch(.cancel, finger: touch.finger, point: touch.point, time: touch.time))
      endHolds(inTheWayOf: touch.point)
      var finger = Finger(touch, at: now)
      if let context { finger.owner = claim(finger, context: context) }
      fingers.append(finger)
      if finger.owner != .app { settle() }
      return finger.owner != .app
    }
    guard let index = fingers.firstIndex(where: { $0.id == touch.finger }) else { return false }
    if touch.phase != .cancel { fingers[index].follow(touch, slop: context?.slop ?? 0, at: now) }
    let finger = touch.phase == .move ? fingers[index] : fingers.remove(at: index)
    guard finger.owner != .app else { return false }
    guard let context, finger.owner != .nobody else { return true }
    if touch.phase != .cancel { drag(finger, context: context) }
    if touch.phase != .move { release(finger, isCancelled: touch.phase == .cancel, context: context) }
    settle()
    return true
  }

  /// Takes from motionless fingers whatever a new finger at `point` would find that they hold.
  private mutating func endHolds(inTheWayOf point: Point) {
    guard let context else { return }
    for finger in fingers where finger.yields(at: now) {
      let isInTheWay =
        switch finger.owner {
        case .app, .nobody: false
        case .center: true
        case .bar: Bar.frame(context).contains(point)
        case .banner(let serial): actorIndex(serial: serial).map { actors[$0].frame(at: now).contains(point) } ?? false
        }
      guard isInTheWay else { continue }
      endHold(of: finger)
      settle()
    }
  }

  /// Lets go as if the finger had been cancelled. Whatever it does from now on means nothing.
  mutating func endHold(of finger: Finger) {
    guard let index = fingers.firstIndex(where: { $0.id == finger.id }) else { return }
    fingers[index].owner = .nobody
    guard let context else { return }
    if finger.owner == .center, finger.axis == nil, center.isOnlyHandleHeld(by: finger) {
      center.shut(events: &events)
    } else {
      release(finger, isCancelled: true, context: context)
    }
  }

  private mutating func claim(_ finger: Finger, context: Context) -> Finger.Owner {
    center.lastTouched = now
    let hits = actors.indices.filter { index in
      let notice = actors[index].entry.notice
      return notice.style.touch != .through && (notice.isCritical || !center.isOut)
        && actors[index].frame(at: now).contains(finger.point)
    }
    if let index = hits.last(where: { !actors[$0].isLeaving }), actors[index].grip == nil {
      // With no animation, the next banner's button is under a bouncing finger at once.
      let isBounce = lastTap.map {
        now - $0.time < Tween.usual && (finger.point - $0.point).length < 44 * context.screen.scale
      }
      actors[index].grab(by: finger, mayPress: isBounce != true, context: context)
      return .banner(serial: actors[index].entry.serial)
    }
    if !hits.isEmpty { return .nobody }
    if center.isOut {
      refreshRows(context)
      return center.grab(by: finger, context: context) ? .center : .nobody
    }
    let barIsShown = barOpacity(at: now, context: context) > 0
    if barIsShown, let owner = bar.grab(by: finger, context: context) { return owner }
    if center.grabHandle(by: finger, context: context) { return .center }
    return barIsShown && bar.covers(finger.point, context: context) ? .nobody : .app
  }

  private mutating func drag(_ finger: Finger, context: Context) {
    center.lastTouched = now
    switch finger.owner {
    case .banner(let serial):
      if let index = heldActor(serial, by: finger) { actors[index].drag(by: finger, context: context) }
    case .center: center.drag(by: finger, context: context)
    case .bar: bar.drag(by: finger, context: context)
    case .app, .nobody: break
    }
  }

  private mutating func release(_ finger: Finger, isCancelled: Bool, context: Context) {
    switch finger.owner {
    case .banner(let serial):
      guard let index = heldActor(serial, by: finger) else { return }
      let verdict = actors[index].release(by: finger, isCancelled: isCancelled, context: context)
      if verdict != .stay { lastTap = (finger.point, now) }
      switch verdict {
      case .stay: break
      case .tapped: close(serial, .tapped)
      case .pressed(let key) where actors[index].entry.notice.banner.isResident:
        events.append(.action(id: actors[index].entry.notice.id, key: key))
        actors[index].enter(at: actors[index].frame, now: now)
      case .pressed(let key): close(serial, .action, key: key)
      case .swiped: finish(actors[index].entry, .swiped)
      }
    case .center:
      refreshRows(context)
      switch center.release(by: finger, isCancelled: isCancelled, context: context) {
      case .none: break
      case .clear: clearHistory()
      case .remove(let serial):
        close(serial, .swiped)
        history.removeAll { $0.serial == serial }
        revisions.history += 1
      }
    case .bar:
      bar.release(by: finger, isCancelled: isCancelled, context: context, events: &events)
      revisions.durable += 1
    case .app, .nobody: break
    }
  }

  private func heldActor(_ serial: Int, by finger: Finger) -> Int? {
    actorIndex(serial: serial).flatMap { actors[$0].grip?.finger == finger.id ? $0 : nil }
  }
}
