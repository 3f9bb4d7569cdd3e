/// Numbers events, and keeps the last few for a watcher that comes back.
package struct Journal {
  package private(set) var nextSeq: Int = 1
  /// Oldest first. It is trimmed only now and then.
  private var events: [BannerEvent] = []

  package init() {}

  /// Takes up the events that were saved. Numbering goes on after them, and from `nextSeq` at least.
  init(saved: [BannerEvent], nextSeq least: Int) {
    for event in saved where event.seq > events.last?.seq ?? 0 { events.append(event) }
    nextSeq = max(least, (events.last?.seq ?? 0) + 1)
  }

  var recent: ArraySlice<BannerEvent> { events.suffix(Limits.recentEvents) }

  package mutating func add(_ unnumbered: BannerEvent) -> BannerEvent {
    var event = unnumbered
    event.seq = nextSeq
    nextSeq += 1
    if events.count >= Limits.recentEvents + Limits.recentEvents / 4 { events = Array(recent) }
    events.append(event)
    return event
  }

  /// The events after one, with `gap` before them unless they are all there. A number that has not been reached is
  /// from before state was lost, so everything is new to its holder.
  package func events(after seq: Int, at unixTime: Time) -> [BannerEvent] {
    let isKnown = seq < nextSeq
    let later = recent.filter { $0.seq > seq || !isKnown }
    guard !isKnown || later.count < nextSeq - 1 - seq else { return later }
    return [BannerEvent(.gap, seq: (later.first?.seq ?? nextSeq) - 1, at: unixTime)] + later
  }
}
