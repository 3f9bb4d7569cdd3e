/// A banner with its id, its image, and everything that the config decides for it.
package final class StyledBanner: Sendable {
  package let id: String
  package let banner: Banner
  package let pictures: BannerPictures
  let styleName: String
  let style: Style
  let position: Position
  /// Nil for a sticky banner.
  let timeout: Time?
  let urgency: Urgency
  let isBadge: Bool
  let traits: Traits

  /// What a scan of the queue asks of each banner, as plain numbers, so that a scan touches no object and no string.
  struct Traits {
    let idHash: Int
    let textHash: Int
    let position: Position
    let isBadge: Bool
    let isSticky: Bool
    let isCritical: Bool
    let namesOutput: Bool
    let isExclusive: Bool
    let hasExpires: Bool
    let hasCountdown: Bool

    /// Whether it is an alarm that becomes a row when there are too many.
    var mayBeRow: Bool { ((isSticky && !isBadge) || isCritical) && !isExclusive }
  }

  init(id: String, banner: Banner, pictures: BannerPictures, settings: Settings) {
    self.id = id
    self.banner = banner
    self.pictures = pictures
    styleName = settings.styleName(for: banner)
    style = settings.style(for: banner)
    position = banner.position ?? style.position ?? settings.position
    let usual = banner.urgency == .critical ? .never : style.timeout ?? settings.timeout
    timeout = (banner.timeout ?? (style.isExclusive ? style.timeout ?? .never : usual)).span
    urgency = banner.urgency
    isBadge = style.isBadge
    traits = Traits(
      idHash: id.hashValue, textHash: banner.title.hashValue &* 31 &+ banner.body.hashValue, position: position,
      isBadge: isBadge, isSticky: timeout == nil || banner.countdown != nil, isCritical: urgency == .critical,
      namesOutput: banner.output != nil,
      isExclusive: style.isExclusive, hasExpires: banner.expires != nil, hasCountdown: banner.countdown != nil)
  }

  /// A countdown counts as sticky: it may hold its place for long, and must not be lost.
  package var isSticky: Bool { traits.isSticky }
  package var isCritical: Bool { traits.isCritical }
  package var survivesDismissAll: Bool { isBadge || style.touch == .locked }
  /// Whether `pause` and the open centre let it show.
  var showsAnyway: Bool { isCritical || isBadge || traits.isExclusive }
  /// An alarm outlives the daemon, and is never dropped.
  var isAlarm: Bool { isSticky || isCritical }

  /// Whether `other`, which has no id of its own, says the same thing again: from the same app, with the same text,
  /// buttons and look. Only its progress, and how it insists, may differ.
  func isRepeated(by other: StyledBanner) -> Bool {
    var levelled = other.banner
    levelled.progress = banner.progress
    levelled.isBusy = banner.isBusy
    levelled.urgency = banner.urgency
    levelled.timeout = banner.timeout
    levelled.touch = banner.touch
    levelled.isTransient = banner.isTransient
    levelled.expires = banner.expires
    return levelled == banner && isBadge == other.isBadge && pictures.looksLike(other.pictures)
  }

  /// Whether `other` differs only in its image, as the next frame of a camera does.
  func isFollowed(byFrame other: StyledBanner) -> Bool {
    var levelled = other.banner
    levelled.image = banner.image
    return pictures.image != nil && other.pictures.image != nil && levelled == banner
  }

  /// This banner after a repeat, which weakens nothing: it has the stronger of each of their terms.
  func merged(withRepeat other: StyledBanner, settings: Settings) -> StyledBanner {
    var merged = other.banner
    if urgency.rank > other.urgency.rank { merged.urgency = urgency }
    merged.isTransient = banner.isTransient && other.banner.isTransient
    merged.expires = banner.expires.flatMap { first in other.banner.expires.map { max(first, $0) } }
    if style.touch == .locked || other.style.touch == .through { merged.touch = banner.touch }
    // A change of urgency can change the style, and so what the banner gets by default.
    let plain = StyledBanner(id: id, banner: merged, pictures: pictures, settings: settings)
    var longest: Time?
    if let timeout, let otherTimeout = other.timeout { longest = max(timeout, otherTimeout) }
    if plain.timeout != longest { merged.timeout = longest.map { .after(.microseconds($0.micros)) } ?? .never }
    if plain.style.touch != .locked, [style.touch, other.style.touch].contains(.locked) { merged.touch = .locked }
    return StyledBanner(id: id, banner: merged, pictures: pictures, settings: settings)
  }

  func hasSameText(as other: StyledBanner) -> Bool {
    banner.title == other.banner.title && banner.body == other.banner.body && style.overflow == other.style.overflow
  }

  /// Whether `other` takes an alarm away by replacing this, and does not merely bring it up to date.
  func isAlarmEnded(by other: StyledBanner) -> Bool {
    // A sticky banner that its sender named is how progress and states are shown, and is replaced all the time.
    let wasNamed = banner.id != nil || banner.tag != nil
    guard isCritical || (isSticky && !wasNamed) else { return false }
    return banner.title != other.banner.title || urgency.rank > other.urgency.rank || !other.isAlarm
      || (!wasNamed && banner.body != other.banner.body)
  }
}

extension StyledBanner {
  func restyled(with settings: Settings, pictures: BannerPictures? = nil) -> StyledBanner {
    StyledBanner(id: id, banner: banner, pictures: pictures ?? self.pictures, settings: settings)
  }

  func info(count: Int, state: BannerInfo.State) -> BannerInfo {
    var info = BannerInfo(id: id, banner)
    info.state = state
    info.count = count
    info.style = styleName
    info.position = position
    info.isSticky = timeout == nil
    info.touch = style.touch
    return info
  }
}
