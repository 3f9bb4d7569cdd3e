/// What, besides the banner itself, decides how its card looks just now. The card is drawn again when this changes.
struct Look: Equatable {
  /// The height of an alarm's compact row, in points. It leaves room for a button that a finger can hit.
  static let rowHeight: Double = 52

  /// The size of the row that it shows as; nil for its own card.
  var row: Size?
  var age: Age?
  var page: Int = 0
  var pressed: Int?

  var isRow: Bool { row != nil }

  init(of banner: LiveBanner, row: Size? = nil, at now: Time) {
    self.row = row
    if row != nil || (banner.styled.style.showsAge && banner.styled.isAlarm) { age = Age(now - banner.raised) }
  }

  func card(for live: LiveBanner, context: Context) -> any Card {
    let styled = live.styled
    var content =
      row.map { Self.row(for: styled, size: $0, screen: context.screen) }
      ?? CardContent(styled.banner, style: styled.style, screen: context.screen)
    // A level, such as the volume, that moves again is no repeat to count.
    let isLevel = styled.banner.hasProgress && styled.banner.title.isEmpty && styled.banner.body.isEmpty
    var notes = live.count > 1 && !isLevel ? ["×\(live.count)"] : []
    if let age, isRow || age.unit != .now { notes.append(context.settings.words.text(for: age)) }
    content.note = notes.joined(separator: " · ")
    content.picture = styled.pictures.icon
    if !isRow {
      content.image = styled.pictures.image
      content.imageShape = styled.pictures.imageShape
    }
    content.page = page
    content.pressed = pressed
    return context.measure(content)
  }

  /// A row keeps the banner's colours, icon, title, countdown and buttons.
  private static func row(for styled: StyledBanner, size: Size, screen: Screen) -> CardContent {
    let full = styled.banner
    var banner = Banner(title: full.title.trimmed.isEmpty ? full.body : full.title)
    banner.urgency = full.urgency
    banner.actions = full.actions
    banner.primary = full.primary
    banner.countdown = full.countdown
    if banner.title.isEmpty {
      banner.progress = full.progress
      banner.isBusy = full.isBusy
    }
    var style = styled.style
    style.width = .pixels(Double(size.width))
    style.height = .pixels(Double(size.height))
    style.margin = .points(0)
    style.padding = .points(12)
    style.radius = .pixels(min(screen.exact(style.radius), 14 * screen.scale))
    style.shadow = .points(2)
    style.titleSize = .points(19)
    style.bodySize = .points(16)
    style.iconSize = .points(28)
    style.maxLines = 1
    style.align = .auto
    style.overflow = .shrink
    var content = CardContent(banner, style: style, screen: screen)
    content.isRow = true
    return content
  }
}

/// Time that passes only while it is told to.
struct Stopwatch {
  private var before: Time = .zero
  /// It may be in the future.
  private(set) var runningSince: Time?

  subscript(now: Time) -> Time { before + (runningSince.map { max(.zero, now - $0) } ?? .zero) }

  /// When it will read `time`; nil while it is stopped.
  func moment(of time: Time) -> Time? { runningSince.map { $0 + time - before } }

  mutating func start(at time: Time) { runningSince = runningSince ?? time }

  mutating func stop(at now: Time) {
    before = self[now]
    runningSince = nil
  }
}
