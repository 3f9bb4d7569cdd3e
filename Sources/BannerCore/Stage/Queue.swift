/// The banners that wait, by urgency and then by arrival.
struct Queue {
  var entries: [Entry] = []

  var isFullOfCritical: Bool { entries.count >= Limits.waiting && entries[Limits.waiting - 1].notice.isCritical }

  mutating func insert(_ entry: Entry) {
    let rank = entry.notice.urgency.rank
    let index = partition {
      $0.notice.urgency.rank < rank || ($0.notice.urgency.rank == rank && $0.serial > entry.serial)
    }
    entries.insert(entry, at: index)
  }

  mutating func remove(serial: Int) -> Entry? {
    entries.firstIndex { $0.serial == serial }.map { entries.remove(at: $0) }
  }

  /// Takes out the oldest of the lowest urgency, if there are too many and that one is not critical.
  mutating func removeExcess() -> Entry? {
    guard entries.count > Limits.waiting, let lowest = entries.last?.notice.urgency, lowest != .critical else {
      return nil
    }
    return entries.remove(at: partition { $0.notice.urgency == lowest })
  }

  /// The timed banner that has waited longest, of those that may be dropped.
  var stalest: (serial: Int, since: Time)? {
    var result: (serial: Int, since: Time)?
    for index in entries.indices where entries[index].waitingSince.micros < result?.since.micros ?? .max {
      if !entries[index].notice.isDurable { result = (entries[index].serial, entries[index].waitingSince) }
    }
    return result
  }

  /// The first index at which `isPast` holds, given that it holds from there on.
  private func partition(_ isPast: (Entry) -> Bool) -> Int {
    var (low, high) = (0, entries.count)
    while low < high {
      let middle = (low + high) / 2
      if isPast(entries[middle]) { high = middle } else { low = middle + 1 }
    }
    return low
  }
}
