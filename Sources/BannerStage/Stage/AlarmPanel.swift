/// The compact rows that alarms become when they do not fit as cards, and the pages in which those turn.
///
/// Alarms are in a fixed order: by urgency, and then by arrival. A page starts with the alarm after the last one that
/// showed, so each has its turn however many come and go, and whatever room there is. The newest critical alarm, or all
/// of them if they are few, stays at the top of every page, so that none waits behind lesser ones.
///
/// For example, with four rows, a critical X and stickies A to E, the pages are XABC and XDE.
struct AlarmPanel {
  /// An alarm's place in the order.
  struct Rank: Comparable {
    private let urgency: Int
    private let serial: Int

    init(_ banner: LiveBanner) {
      urgency = -banner.styled.urgency.rank
      serial = banner.serial
    }

    static func < (first: Rank, second: Rank) -> Bool {
      (first.urgency, first.serial) < (second.urgency, second.serial)
    }
  }

  /// The sizes that follow from the screen alone, in pixels.
  struct Metrics {
    static let margin: Length = .points(12)

    let row: Size
    let pitch: Int
    /// What the count of pages takes.
    let footer: Int

    init(_ screen: Screen) {
      let margin = min(screen.pixels(Self.margin), screen.size.width / 4)
      row = Size(
        width: min(screen.pixels(720), screen.size.width - 2 * margin),
        height: min(screen.pixels(Look.rowHeight), screen.size.height))
      pitch = row.height + screen.pixels(4)
      footer = screen.size.height >= pitch + screen.pixels(56) ? screen.pixels(34) : 0
    }

    func size(rows: Int, of total: Int) -> Size {
      Size(width: row.width, height: (rows - 1) * pitch + row.height + (rows < total ? footer : 0))
    }
  }

  /// The serials of all of its alarms, on any page.
  var members: Set<Int> = []
  private(set) var rows: [LiveBanner] = []
  /// Nil if all fit on one page.
  private(set) var pageCount: String?
  /// Nil while it need not, or must not, turn.
  private(set) var nextTurn: Time?
  /// Where the page starts, and the last alarm on it.
  private var start: Rank?
  private var last: Rank?

  /// Chooses the rows from `alarms`, which are in order. Fingers are on those that are `held`.
  mutating func fill(from alarms: [LiveBanner], capacity: Int, held: [LiveBanner], at now: Time) {
    let critical = alarms.prefix { $0.styled.isCritical }
    let newest = critical.max { ($0.raised, $0.serial) < ($1.raised, $1.serial) }
    guard held.isEmpty else { return keepPage(capacity: capacity, held: held, adding: newest) }
    guard alarms.count > capacity else {
      self = AlarmPanel(members: members, rows: alarms)
      return
    }
    let pinned = critical.count <= capacity / 2 ? Array(critical) : capacity > 1 ? [newest].compactMap { $0 } : []
    let paged = alarms.filter { alarm in !pinned.contains { $0 === alarm } }
    let room = capacity - pinned.count

    let isDue = nextTurn.map { now >= $0 } ?? false
    var first = start.flatMap { start in paged.firstIndex { Rank($0) >= start } } ?? 0
    if isDue { first = last.flatMap { last in paged.firstIndex { Rank($0) > last } } ?? 0 }
    if isDue || nextTurn == nil { nextTurn = now + Reading.pageTime }
    let page = paged[first...].prefix(room)
    start = first == 0 ? nil : page.first.map(Rank.init)
    last = page.last.map(Rank.init)
    rows = pinned + page
    let before = (first + room - 1) / room
    pageCount = "\(alarms.count)  ·  \(before + 1)/\(before + (paged.count - first + room - 1) / room)"
  }

  /// A critical alarm cannot wait for a finger to lift, so it takes the last place that none is on.
  private mutating func keepPage(capacity: Int, held: [LiveBanner], adding newest: LiveBanner?) {
    nextTurn = nil
    rows = Array(rows.filter { !$0.isClosed && members.contains($0.serial) }.prefix(capacity))
    guard let newest, !rows.contains(where: { $0 === newest }) else { return }
    if rows.count < capacity {
      rows.append(newest)
    } else if let free = rows.lastIndex(where: { row in !held.contains { $0 === row } }) {
      rows[free] = newest
    }
  }
}
