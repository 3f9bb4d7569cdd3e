/// What outlives the daemon, and its two JSON documents: one saved before each reply, and history, saved lazily.
package struct SavedState {
  package struct Item {
    package var id: String
    package var banner: Banner
    /// The name of the file that holds its image.
    package var pictureName: String?
    package var picture: Picture?
    var count: Int
    /// Unix time.
    var time: Time
    var hasShown: Bool
    var reason: CloseReason?
    var key: String?
    var wasReplaced: Bool = false
  }

  package static let version: Int = 1

  package var banners: [Item] = []
  package var nextID: Int = 1
  var history: [Item] = []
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
    self = next
  }

  package var liveDocument: JSON {
    .compact([
      "version": Self.version, "next_id": nextID, "paused": isPaused, "center_locked": isCenterLocked,
      "bar": pages.map(\.json), "banners": banners.map(\.json),
    ])
  }

  package var historyDocument: JSON {
    .compact(["version": Self.version, "next_id": nextID, "history": history.map(\.json)])
  }
}

extension SavedState.Item {
  init(_ styled: StyledBanner, count: Int, time: Time, hasShown: Bool = true) {
    self.init(
      id: styled.id, banner: styled.banner, picture: styled.picture, count: count, time: time, hasShown: hasShown)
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
      count: try fields.required("count") { try Int(parsing: $0, in: 1...Int.max) },
      time: .seconds(try fields.required("time") { try Double(parsing: $0, in: -1e12...1e12) }),
      hasShown: try fields.value("shown", Bool.init(parsing:)) ?? true,
      reason: try fields.value("reason", CloseReason.init(parsing:)), key: try fields.value("key") { $0 },
      wasReplaced: try fields.value("replaced", Bool.init(parsing:)) ?? false)
  }

  var json: JSON {
    .compact([
      "id": id, "show": banner.json, "picture": pictureName, "count": count, "time": time.micros / 1_000_000,
      "shown": hasShown, "reason": reason?.rawValue, "key": key, "replaced": wasReplaced ? true : nil,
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
    state.banners = live.filter(\.styled.isAlarm).sorted { $0.serial < $1.serial }.map {
      SavedState.Item($0.styled, count: $0.count, time: epoch + $0.arrived, hasShown: $0.hasShown)
    }
    state.history = (withHistory ? history : []).map { closed in
      var item = SavedState.Item(closed.styled, count: closed.count, time: epoch + closed.closed)
      item.reason = closed.reason
      item.key = closed.key
      item.wasReplaced = closed.wasReplaced
      return item
    }
    return state
  }

  /// Takes up saved state, in a new ledger.
  func restore(_ state: SavedState, epoch: Time) {
    func styled(_ item: SavedState.Item) -> StyledBanner {
      StyledBanner(id: item.id, banner: item.banner, picture: item.picture, settings: settings)
    }
    for item in state.history {
      remember(
        ClosedBanner(
          serial: nextSerial(), styled: styled(item), count: item.count, closed: item.time - epoch,
          reason: item.reason ?? .dismissed, key: item.key, wasReplaced: item.wasReplaced))
    }
    var seen: Set<String> = []
    for item in state.banners where seen.insert(item.id).inserted {
      let banner = LiveBanner(serial: nextSerial(), styled: styled(item), at: now)
      banner.count = item.count
      banner.arrived = item.time - epoch
      banner.hasShown = item.hasShown
      queue.insert(banner)
      noteArrival(of: banner)
    }
    numbering.resume(at: state.nextID)
    barPages = Array(state.pages.prefix(Limits.barPages))
    isCenterLocked = state.isCenterLocked
    isPaused = state.isPaused
  }
}
