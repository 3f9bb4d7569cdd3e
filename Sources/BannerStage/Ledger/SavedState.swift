/// What outlives the daemon, and its two JSON documents: one saved before each reply, and history, saved lazily.
package struct SavedState {
  package struct Item {
    package var id: String
    package var banner: Banner
    /// The names of the files that hold its icon and its image.
    package var pictureName: String?
    package var imageName: String?
    package var pictures: BannerPictures = BannerPictures()
    var count: Int
    /// Unix time.
    var time: Time
    /// When it first came, if that was earlier.
    var raised: Time?
    /// Nil once its countdown has elapsed.
    var countdownEnd: Time?
    var hasShown: Bool
    var reason: CloseReason?
    var key: String?
    var wasReplaced: Bool = false
  }

  package static let version: Int = 1

  package var banners: [Item] = []
  package var nextID: Int = 1
  /// No event has had this number, or a later one.
  package var nextSeq: Int = 1
  /// The events of the change that was saved, as the file of recent events is written only after it.
  package var events: [BannerEvent] = []
  /// The kernel's name for the boot in which it was saved.
  package var boot: String?
  /// When it was saved, by the wall clock and by the monotonic one. Release 1.0 saved neither.
  var savedAt: (unix: Time, monotonic: Time)?
  var history: [Item] = []
  var deliveries: [Delivery] = []
  var pages: [BarPage] = []
  var isPaused: Bool = false
  var isCenterLocked: Bool = false

  package init() {}

  /// Adds what either document holds. If it throws, nothing has changed.
  package mutating func read(_ bytes: [UInt8]) throws {
    let fields = try Fields(JSON(parsing: bytes, valueLimit: 100_000))
    let version = try fields.required("version") { try Int(parsing: $0, in: 1...Int.max) }
    guard version <= Self.version else { throw Problem("it has format \(version), from a newer kiosk-notify") }
    var next = self
    var warnings: [String] = []
    next.nextID = max(nextID, try fields.required("next-id") { try Int(parsing: $0, in: 1...1 << 53) })
    next.banners += try fields["banners"]?.items.map(Item.init(json:)) ?? []
    next.history += try fields["history"]?.items.map(Item.init(json:)) ?? []
    next.pages += try fields["bar"]?.items.map { try BarPage(fields: Fields($0), warnings: &warnings) } ?? []
    next.isPaused = try fields.value("paused", Bool.init(parsing:)) ?? isPaused
    next.isCenterLocked = try fields.value("center-locked", Bool.init(parsing:)) ?? isCenterLocked
    next.nextSeq = try fields.value("next-seq") { try Int(parsing: $0, in: 1...1 << 53) } ?? nextSeq
    next.events += fields["events"]?.items.compactMap(BannerEvent.init(json:)) ?? []
    next.deliveries += (fields["deliveries"]?.members ?? []).map { Delivery(name: $0.name, bannerID: $0.value.text) }
    next.boot = try fields.value("boot") { $0 } ?? boot
    if let unix = try fields.time("saved-at"), let monotonic = try fields.time("uptime") {
      next.savedAt = (unix, monotonic)
    }
    self = next
  }

  package var liveDocument: JSON {
    .compact([
      "version": Self.version, "next_id": nextID, "paused": isPaused, "center_locked": isCenterLocked,
      "bar": pages.map(\.json), "banners": banners.map(\.json), "next_seq": nextSeq, "boot": boot,
      "saved_at": savedAt?.unix.seconds, "uptime": savedAt?.monotonic.seconds, "events": events,
      "deliveries": JSON.object(deliveries.map { JSON.Member(name: $0.name, value: $0.bannerID?.json ?? .null) }),
    ])
  }

  package var historyDocument: JSON {
    .compact(["version": Self.version, "next_id": nextID, "history": history.map(\.json)])
  }
}

extension Fields {
  fileprivate func time(_ name: String) throws -> Time? {
    try value(name) { .seconds(try Double(parsing: $0, in: -1e12...1e12)) }
  }
}

extension SavedState.Item {
  init(_ styled: StyledBanner, count: Int, time: Time, hasShown: Bool = true) {
    self.init(
      id: styled.id, banner: styled.banner, pictures: styled.pictures, count: count, time: time, hasShown: hasShown)
  }

  init(json: JSON) throws {
    let fields = try Fields(json)
    var banner = Banner()
    var warnings: [String] = []
    for (name, value) in try Fields(fields["show"] ?? .null).members {
      if let field = BannerField(rawValue: name) { try banner.set(field, to: value, warnings: &warnings) }
    }
    self.init(
      id: try fields.required("id") { $0 }, banner: banner, pictureName: try fields.value("picture") { $0 },
      imageName: try fields.value("image") { $0 },
      count: try fields.required("count") { try Int(parsing: $0, in: 1...Int.max) },
      time: .seconds(try fields.required("time") { try Double(parsing: $0, in: -1e12...1e12) }),
      raised: try fields.time("raised"), countdownEnd: try fields.time("countdown-end"),
      hasShown: try fields.value("shown", Bool.init(parsing:)) ?? true,
      reason: try fields.value("reason", CloseReason.init(parsing:)), key: try fields.value("key") { $0 },
      wasReplaced: try fields.value("replaced", Bool.init(parsing:)) ?? false)
  }

  var json: JSON {
    .compact([
      "id": id, "show": banner.json, "picture": pictureName, "count": count, "time": time.micros / 1_000_000,
      "image": imageName, "raised": raised?.seconds, "countdown_end": countdownEnd?.seconds, "shown": hasShown,
      "reason": reason?.rawValue, "key": key,
      "replaced": wasReplaced ? true : nil,
    ])
  }
}

extension Ledger {
  /// `epoch` is the Unix time at which the ledger's clock read zero.
  package func savedState(epoch: Time, withHistory: Bool) -> SavedState {
    var state = SavedState()
    state.nextID = numbering.next
    state.isPaused = isPaused
    state.isCenterLocked = isCenterLocked
    state.pages = barPages
    // A timed banner does not outlive the daemon, so its sender may as well send it again.
    state.deliveries = deliveries.filter { $0.bannerID.flatMap(find(id:))?.styled.isAlarm ?? true }
    state.savedAt = (epoch + now, now)
    state.banners = live.filter(\.styled.isAlarm).sorted { $0.serial < $1.serial }.map { banner in
      var item = SavedState.Item(
        banner.styled, count: banner.count, time: epoch + banner.arrived, hasShown: banner.hasShown)
      item.raised = epoch + banner.raised
      item.countdownEnd = banner.countdownEnd.map { epoch + $0 }
      return item
    }
    state.history = (withHistory ? history : []).map { closed in
      var item = SavedState.Item(closed.styled, count: closed.count, time: unixTime(of: closed, epoch: epoch))
      item.reason = closed.reason
      item.key = closed.key
      item.wasReplaced = closed.wasReplaced
      return item
    }
    return state
  }

  /// Takes up saved state, in a new ledger.
  func restore(_ state: SavedState, epoch: Time, boot: String?) {
    self.epoch = epoch
    func styled(_ item: SavedState.Item) -> StyledBanner {
      StyledBanner(id: item.id, banner: item.banner, pictures: item.pictures, settings: settings)
    }
    for item in state.history {
      remember(
        ClosedBanner(
          serial: nextSerial(), styled: styled(item), count: item.count, closed: now,
          reason: item.reason ?? .dismissed, key: item.key, wasReplaced: item.wasReplaced, savedUnixTime: item.time))
    }
    dateRestoredHistory()
    // Within one boot the monotonic clock says how long the daemon was away. Across boots only the wall clock can.
    let savedAt = state.savedAt?.unix ?? state.banners.map(\.time).max() ?? unixNow
    let sinceSaving = boot != nil && boot == state.boot ? state.savedAt.map { max(.zero, now - $0.monotonic) } : nil
    let absence = sinceSaving ?? Self.span(from: savedAt, to: unixNow)
    if absence == nil { unknownAbsence = UnknownAbsence(savedAt: savedAt, restoredAt: now) }
    let savedClockNow = savedAt + (absence ?? .zero)
    func monotonic(_ unixTime: Time) -> Time { now - max(.zero, savedClockNow - unixTime) }
    var seen: Set<String> = []
    for item in state.banners where seen.insert(item.id).inserted {
      let banner = LiveBanner(serial: nextSerial(), styled: styled(item), at: now)
      banner.count = item.count
      banner.arrived = monotonic(item.time)
      banner.raised = monotonic(item.raised ?? item.time)
      banner.countdownEnd = item.countdownEnd.map { now + min($0 - savedClockNow, item.banner.countdownSpan ?? .zero) }
      noteExpires(of: banner, at: savedClockNow)
      banner.hasShown = item.hasShown
      queue.insert(banner)
      noteArrival(of: banner)
    }
    for delivery in state.deliveries { noteDelivery(delivery.name, bannerID: delivery.bannerID) }
    numbering.resume(at: state.nextID)
    barPages = Array(state.pages.prefix(Limits.barPages))
    isCenterLocked = state.isCenterLocked
    isPaused = state.isPaused
  }
}
