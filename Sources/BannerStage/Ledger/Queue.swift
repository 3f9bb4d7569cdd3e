/// The banners that show nowhere, by urgency and then by arrival.
struct Queue {
  private(set) var banners: [LiveBanner] = []

  var isFullOfCritical: Bool { banners.count >= Limits.waiting && banners[Limits.waiting - 1].styled.isCritical }
  var isFullOfAlarms: Bool { banners.count >= Limits.waiting && banners.count { $0.styled.isAlarm } >= Limits.waiting }

  mutating func insert(_ banner: LiveBanner) {
    let rank = banner.styled.urgency.rank
    let index = partition {
      $0.styled.urgency.rank < rank || ($0.styled.urgency.rank == rank && $0.serial > banner.serial)
    }
    banners.insert(banner, at: index)
  }

  /// Says whether the banner was there.
  @discardableResult
  mutating func remove(_ banner: LiveBanner) -> Bool {
    guard let index = banners.firstIndex(where: { $0 === banner }) else { return false }
    banners.remove(at: index)
    return true
  }

  /// The oldest timed banner of the lowest urgency, if too many wait. It is never an alarm.
  var excess: LiveBanner? {
    guard banners.count > Limits.waiting, let last = banners.last(where: { !$0.styled.isAlarm }) else { return nil }
    let lowest = last.styled.urgency.rank
    return banners[partition { $0.styled.urgency.rank <= lowest }...].first { !$0.styled.isAlarm }
  }

  /// The banner that has waited longest, of those that may be dropped.
  var stalest: LiveBanner? {
    var result: LiveBanner?
    var since = Int.max
    for banner in banners where banner.waitingSince.micros < since && !banner.styled.isAlarm {
      result = banner
      since = banner.waitingSince.micros
    }
    return result
  }

  /// The first index at which `isPast` holds, given that it holds from there on.
  private func partition(_ isPast: (LiveBanner) -> Bool) -> Int {
    var low = 0
    var high = banners.count
    while low < high {
      let middle = (low + high) / 2
      if isPast(banners[middle]) { high = middle } else { low = middle + 1 }
    }
    return low
  }
}
