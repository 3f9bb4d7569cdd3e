/// The banners that wait, by urgency and then by arrival.
struct Queue {
  var entries: [Entry] = []

  var isFullOfCritical: Bool { entries.count >= Limits.waiting && entries[Limits.waiting - 1].notice.isCritical }

  var isFullOfAlarms: Bool {
    entries.count >= Limits.waiting && entries.count(where: \.notice.isDurable) >= Limits.waiting
  }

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

  /// Takes out the oldest timed banner of the lowest urgency, if too many wait. An alarm is never taken.
  mutating func removeExcess() -> Entry? {
    guard entries.count > Limits.waiting, let last = entries.lastIndex(where: { !$0.notice.isDurable }) else {
      return nil
    }
    let lowest = entries[last].notice.urgency.rank
    let first = partition { $0.notice.urgency.rank <= lowest }
    return entries.remove(at: entries[first...].firstIndex { !$0.notice.isDurable } ?? last)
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
