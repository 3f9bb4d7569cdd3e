/// How banners arrive and close.
extension Stage {
  /// What became of a `show`.
  package struct Arrival {
    package let id: String
    /// A live banner had this id or this tag.
    package let isReplacement: Bool
  }

  /// Visible ones first, and then the queue.
  var liveEntries: [Entry] { actors.filter { !$0.isLeaving }.map(\.entry) + queue.entries }

  package mutating func show(_ banner: Banner, picture: Picture? = nil) throws -> Arrival {
    defer { settle() }
    if let old = replaced(by: banner) {
      let notice = Notice(id: old.notice.id, banner: banner, picture: picture, settings: settings)
      if old.notice.isAlarmEnded(by: notice) { rememberReplaced(old) }
      update(old.serial, to: notice, count: 1)
      return Arrival(id: notice.id, isReplacement: true)
    }
    let notice = Notice(id: banner.id ?? freeID(), banner: banner, picture: picture, settings: settings)
    if banner.id == nil, let old = find(where: { $0.isRepeated(by: notice) }) {
      update(
        old.serial, to: old.notice.merged(withRepeat: notice, settings: settings), count: min(old.count, .max - 1) + 1)
      return Arrival(id: old.notice.id, isReplacement: false)
    }
    // An alarm is never dropped, so one that there is no room for must be refused while its sender can hear of it.
    if queue.isFullOfCritical {
      throw Problem("\(Limits.waiting) critical banners are waiting already; dismiss some of them first")
    }
    if notice.isSticky, !notice.isCritical, queue.isFullOfAlarms {
      throw Problem("\(Limits.waiting) sticky or critical banners are waiting already; dismiss some of them first")
    }
    if banner.id == nil { _ = assignID() }
    lastSerial += 1
    queue.insert(Entry(serial: lastSerial, notice: notice, at: now))
    if notice.isDurable { revisions.durable += 1 }
    return Arrival(id: notice.id, isReplacement: false)
  }

  /// Uses up a number that no live banner has as its id.
  package mutating func assignID() -> String {
    let id = freeID()
    numbering.resume(at: numbering.next + 1)
    return id
  }

  private mutating func freeID() -> String {
    while find(id: String(numbering.next)) != nil { numbering.resume(at: numbering.next + 1) }
    return String(numbering.next)
  }

  /// The live banner that `banner` means: the one with its id, or if it has none, its app's banner with its tag.
  private func replaced(by banner: Banner) -> Entry? {
    if let id = banner.id { return find(id: id) }
    guard let tag = banner.tag else { return nil }
    return find { $0.banner.tag == tag && $0.banner.app == banner.app }
  }

  /// A word that is no banner's id may be a tag. A number is only ever an id.
  package mutating func dismiss(id: String) {
    let tagged = Int(id) == nil ? { (notice: Notice) in notice.banner.tag == id } : { _ in false }
    if let entry = find(id: id) ?? find(where: tagged) { close(entry.serial, .dismissed) }
    settle()
  }

  /// Dismisses all but badges and locked banners.
  package mutating func dismissAll() {
    for entry in liveEntries where !entry.notice.survivesDismissAll {
      close(entry.serial, .dismissed)
    }
    settle()
  }

  package func isLive(id: String) -> Bool { find(id: id) != nil }

  /// What the config would make of a banner.
  package func preview(_ banner: Banner) -> Notice { Notice(id: "", banner: banner, picture: nil, settings: settings) }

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
    remember(Record(serial: entry.serial, notice: notice, count: entry.count, closed: now, reason: reason, key: key))
  }

  /// Its entry lives on with the new banner, so the record needs a serial of its own.
  private mutating func rememberReplaced(_ entry: Entry) {
    lastSerial += 1
    remember(
      Record(
        serial: lastSerial, notice: entry.notice, count: entry.count, closed: now, reason: .dismissed, key: nil,
        wasReplaced: true))
  }

  private mutating func remember(_ record: Record) {
    guard !record.notice.banner.isTransient else { return }
    history.append(record)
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
