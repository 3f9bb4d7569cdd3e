/// How banners arrive and close.
extension Stage {
  /// What became of a `show`.
  package struct Arrival {
    package let id: String
    /// A live banner had this id.
    package let isReplacement: Bool
  }

  /// Visible ones first, and then the queue.
  var liveEntries: [Entry] { actors.filter { !$0.isLeaving }.map(\.entry) + queue.entries }

  package mutating func show(_ banner: Banner, picture: Picture? = nil) throws -> Arrival {
    var notice = Notice(id: banner.id ?? freeID, banner: banner, picture: picture, settings: settings)
    defer { settle() }
    if banner.id != nil, let old = find(id: notice.id) {
      update(old.serial, to: notice, count: 1)
      return Arrival(id: notice.id, isReplacement: true)
    }
    if banner.id == nil, let old = find(where: { $0.isRepeated(by: notice) }) {
      // A repeat never makes the first one less urgent or less lasting.
      let isWeaker =
        (notice.urgency.rank, notice.isSticky ? 1 : 0) < (old.notice.urgency.rank, old.notice.isSticky ? 1 : 0)
      notice = isWeaker ? old.notice : Notice(id: old.notice.id, banner: banner, picture: picture, settings: settings)
      update(old.serial, to: notice, count: min(old.count, .max - 1) + 1)
      return Arrival(id: notice.id, isReplacement: false)
    }
    guard !queue.isFullOfCritical else {
      throw Problem("\(Limits.waiting) critical banners are waiting already; dismiss some of them first")
    }
    if banner.id == nil { _ = assignID() }
    lastSerial += 1
    queue.insert(Entry(serial: lastSerial, notice: notice, at: now))
    if notice.isDurable { revisions.durable += 1 }
    return Arrival(id: notice.id, isReplacement: false)
  }

  /// Uses up a number that no live banner has as its id.
  package mutating func assignID() -> String {
    let id = freeID
    nextID = (Int(id) ?? nextID) + 1
    return id
  }

  private var freeID: String {
    var number = nextID
    while find(id: String(number)) != nil { number += 1 }
    return String(number)
  }

  package mutating func dismiss(id: String) {
    if let entry = find(id: id) { close(entry.serial, .dismissed) }
    settle()
  }

  /// Dismisses all but badges and locked banners.
  package mutating func dismissAll() {
    for entry in liveEntries where !entry.notice.isBadge && entry.notice.style.touch != .locked {
      close(entry.serial, .dismissed)
    }
    settle()
  }

  /// Whether `pause` is keeping this banner back.
  package func isHeld(id: String) -> Bool {
    isPaused && queue.entries.contains { $0.notice.id == id && !$0.notice.isCritical && !$0.notice.isBadge }
  }

  private func find(id: String) -> Entry? {
    let hash = id.hashValue
    return find { $0.idHash == hash && $0.id == id }
  }

  private func find(where matches: (Notice) -> Bool) -> Entry? {
    for index in actors.indices where !actors[index].isLeaving && matches(actors[index].entry.notice) {
      return actors[index].entry
    }
    for index in queue.entries.indices where matches(queue.entries[index].notice) { return queue.entries[index] }
    return nil
  }

  func actorIndex(serial: Int) -> Int? { actors.firstIndex { $0.entry.serial == serial && !$0.isLeaving } }

  private mutating func update(_ serial: Int, to notice: Notice, count: Int) {
    var wasDurable = false
    if let index = actorIndex(serial: serial), let context {
      let old = actors[index].entry.notice
      wasDurable = old.isDurable
      if old.banner.actions != notice.banner.actions {
        actors[index].grip?.mayPress = false
        actors[index].grip?.pressed = nil
      }
      (actors[index].entry.notice, actors[index].entry.count, actors[index].entry.arrived) = (notice, count, now)
      actors[index].restartTimer()
      actors[index].refresh(context: context)
    } else if var entry = queue.remove(serial: serial) {
      wasDurable = entry.notice.isDurable
      (entry.notice, entry.count, entry.remaining, entry.face) = (notice, count, notice.timeout, nil)
      (entry.arrived, entry.waitingSince) = (now, now)
      queue.insert(entry)
    }
    if wasDurable || notice.isDurable { revisions.durable += 1 }
  }

  /// Closes a live banner, wherever it is.
  mutating func close(_ serial: Int, _ reason: CloseReason, key: String? = nil) {
    if let index = actorIndex(serial: serial) {
      finish(actors[index].entry, reason, key: key)
      exit(actorAt: index)
    } else if let entry = queue.remove(serial: serial) {
      finish(entry, reason, key: key)
    }
  }

  /// Reports the end of a banner that is in neither the queue nor a slot any more.
  mutating func finish(_ entry: Entry, _ reason: CloseReason, key: String? = nil) {
    let notice = entry.notice
    if let key { events.append(.action(id: notice.id, key: key)) }
    events.append(.closed(id: notice.id, reason: reason))
    if notice.isDurable { revisions.durable += 1 }
    guard !notice.banner.isTransient else { return }
    history.append(
      Record(serial: entry.serial, notice: notice, count: entry.count, closed: now, reason: reason, key: key))
    // Only the centre draws old pictures, and the newest few are the ones that people look at.
    let stale = history.count - 1 - (settings.isCenterEnabled ? 24 : 0)
    if stale >= 0 { dropPicture(ofRecord: stale) }
    trimHistory()
  }

  mutating func trimHistory() {
    history.removeFirst(max(0, history.count - settings.history))
    revisions.history += 1
  }

  mutating func clearHistory() {
    history = []
    revisions.history += 1
  }

  /// Whether `bytes` more of pixels may be kept. History gives up its pictures to make room.
  package mutating func makeRoom(forPicture bytes: Int, replacing id: String?) -> Bool {
    let live = liveEntries.reduce(bytes) { $0 + ($1.notice.id == id ? 0 : $1.notice.picture?.byteCount ?? 0) }
    if history.reduce(live, { $0 + ($1.notice.picture?.byteCount ?? 0) }) > Limits.keptImageBytes {
      for index in history.indices { dropPicture(ofRecord: index) }
    }
    return live <= Limits.keptImageBytes
  }

  private mutating func dropPicture(ofRecord index: Int) {
    let old = history[index].notice
    if old.picture != nil {
      history[index].notice = Notice(id: old.id, banner: old.banner, picture: nil, settings: settings)
    }
  }
}
