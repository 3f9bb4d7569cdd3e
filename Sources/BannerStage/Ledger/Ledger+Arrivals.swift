/// What became of a `show`.
package struct Arrival: Sendable {
  package let id: String
  /// A live banner had this id or this tag.
  package let isReplacement: Bool

  package init(id: String, isReplacement: Bool) {
    self.id = id
    self.isReplacement = isReplacement
  }
}

/// Which banner a command means: a new one, one to replace, or one that it repeats.
extension Ledger {
  func add(_ banner: Banner, pictures given: BannerPictures) throws -> Arrival {
    var pictures = given
    if let old = replaced(by: banner) {
      if pictures.image != nil { pictures.imageShape = old.styled.pictures.imageShape ?? pictures.imageShape }
      let styled = StyledBanner(id: old.styled.id, banner: banner, pictures: pictures, settings: settings)
      if old.styled.isAlarmEnded(by: styled) { rememberReplaced(old) }
      if old.styled.banner.title != banner.title || old.styled.isAlarmEnded(by: styled) || !old.styled.isAlarm {
        old.raised = now
      }
      update(old, to: styled, count: 1)
      report(.replaced(id: styled.id), about: old)
      return Arrival(id: styled.id, isReplacement: true)
    }
    let styled = StyledBanner(id: banner.id ?? freeID(), banner: banner, pictures: pictures, settings: settings)
    if banner.id == nil, let old = findRepeated(by: styled) {
      update(old, to: old.styled.merged(withRepeat: styled, settings: settings), count: min(old.count, .max - 1) + 1)
      report(.received(id: old.styled.id), about: old)
      return Arrival(id: old.styled.id, isReplacement: false)
    }
    // An alarm is never dropped, so one that there is no room for must be refused while its sender can hear of it.
    if queue.isFullOfCritical {
      throw Problem("\(Limits.waiting) critical \(Reply.queueIsFull)")
    }
    if styled.isSticky, !styled.isCritical, queue.isFullOfAlarms {
      throw Problem("\(Limits.waiting) sticky or critical \(Reply.queueIsFull)")
    }
    if banner.id == nil { numbering.resume(at: numbering.next + 1) }
    let live = LiveBanner(serial: nextSerial(), styled: styled, at: now)
    queue.insert(live)
    noteArrival(of: live)
    noteExpires(of: live, at: unixNow)
    report(.received(id: styled.id), about: live)
    if styled.isAlarm { noteDurableChange() }
    return Arrival(id: styled.id, isReplacement: false)
  }

  /// Uses up a number that no live banner has as its id.
  package func assignID() -> String {
    let id = freeID()
    numbering.resume(at: numbering.next + 1)
    return id
  }

  /// A word that is no banner's id may be a tag. A number is only ever an id.
  func dismiss(id: String) {
    let banner = find(id: id) ?? (Int(id) == nil ? find(where: { $0.banner.tag == id }) : nil)
    if let banner { close(banner, .dismissed) }
  }

  func dismissAll() { for banner in live where !banner.styled.survivesDismissAll { close(banner, .dismissed) } }

  package func isLive(id: String) -> Bool { find(id: id) != nil }

  /// Whether `pause` is keeping this banner back.
  package func isHeld(id: String) -> Bool {
    isPaused && queue.banners.contains { $0.styled.id == id && !$0.styled.showsAnyway }
  }

  /// What the config would make of a banner.
  package func preview(_ banner: Banner) -> StyledBanner {
    StyledBanner(id: "", banner: banner, pictures: BannerPictures(), settings: settings)
  }

  private func freeID() -> String {
    while isLive(id: String(numbering.next)) { numbering.resume(at: numbering.next + 1) }
    return String(numbering.next)
  }

  /// The live banner that `banner` means: the one with its id, or if it has none, its app's banner with its tag.
  private func replaced(by banner: Banner) -> LiveBanner? {
    if let id = banner.id { return find(id: id) }
    guard let tag = banner.tag else { return nil }
    return find(where: { $0.banner.tag == tag && $0.banner.app == banner.app })
  }

  func find(id: String) -> LiveBanner? {
    let hash = id.hashValue
    return find(likely: { $0.idHash == hash }, where: { $0.id == id })
  }

  private func findRepeated(by styled: StyledBanner) -> LiveBanner? {
    let hash = styled.traits.textHash
    return find(likely: { $0.textHash == hash }, where: { $0.isRepeated(by: styled) })
  }

  /// Only those that are `likely` are looked at closely.
  private func find(likely: (StyledBanner.Traits) -> Bool = { _ in true }, where matches: (StyledBanner) -> Bool)
    -> LiveBanner?
  {
    if let found = showing.first(where: { likely($0.styled.traits) && matches($0.styled) }) { return found }
    let queue = queue
    return queue.traits.indices.first { likely(queue.traits[$0]) && matches(queue.banners[$0].styled) }.map {
      queue.banners[$0]
    }
  }

  private func update(_ banner: LiveBanner, to styled: StyledBanner, count: Int) {
    // Saving every frame of a camera would wear out the flash.
    let isMereFrame =
      banner.styled.isFollowed(byFrame: styled) && now - banner.frameSaved < .seconds(300)
      && styled.banner.countdown == nil
    if banner.styled.isAlarm || styled.isAlarm, !isMereFrame {
      banner.frameSaved = now
      noteDurableChange()
    }
    banner.countdownEnd = styled.banner.countdownSpan.map { now + $0 }
    // Its urgency, and so its place in the queue, may change.
    let wasWaiting = queue.remove(banner)
    if !banner.styled.hasSameText(as: styled) { banner.hasBeenRead = false }
    banner.styled = styled
    banner.count = count
    banner.delivery = nil
    banner.arrived = now
    banner.waitingSince = now
    banner.restartTimer()
    if wasWaiting { queue.insert(banner) }
    noteArrival(of: banner)
    noteExpires(of: banner, at: unixNow)
  }

  /// The serial lives on with the new banner, so the old one needs another.
  private func rememberReplaced(_ banner: LiveBanner) {
    remember(
      ClosedBanner(
        serial: nextSerial(), styled: banner.styled, count: banner.count, closed: now, reason: .dismissed, key: nil,
        wasReplaced: true))
  }
}
