/// The whole behaviour of the overlay, as a value. It is told the time and the inputs, and gives back events,
/// a scene, and when it next needs waking. It makes no system call and reads no clock.
package struct Stage {
  package private(set) var now: Time
  package private(set) var settings: Settings
  /// Nil while there is nothing to show on.
  package private(set) var screen: Screen?
  package private(set) var isPaused: Bool = false
  package internal(set) var numbering: Numbering
  /// Each of these rises whenever its subject may have changed: the scene, what must be saved at once, history.
  package internal(set) var revisions: (scene: Int, durable: Int, history: Int) = (0, 0, 0)

  var measure: Measure
  var queue: Queue = Queue()
  /// In stacking order.
  var actors: [Actor] = []
  /// Oldest first.
  var history: [Record] = []
  var fingers: [Finger] = []
  var center: Center = Center()
  var bar: Bar = Bar()
  var overflows: [Overflow] = []
  var events: [Event] = []
  /// Where and when a finger last closed a banner by touching it.
  var lastTap: (point: Point, time: Time)?
  var lastSerial: Int = 0

  package init(settings: Settings, now: Time, numbering: Numbering = .script, measure: @escaping Measure) {
    self.numbering = numbering
    (self.settings, self.now, self.measure) = (settings, now, measure)
  }

  var context: Context? { screen.map { Context(now: now, screen: $0, settings: settings, measure: measure) } }

  /// The events since the last call.
  package mutating func takeEvents() -> [Event] {
    defer { events = [] }
    return events
  }

  /// The next moment at which something happens by itself. Motion between such moments needs only frames.
  package var nextWake: Time? {
    var wake = Time.earliest(center.nextWake, bar.nextWake(after: now))
    for index in actors.indices { wake = .earliest(wake, actors[index].nextWake(after: now)) }
    for finger in fingers { wake = .earliest(wake, finger.stuckAt) }
    return .earliest(wake, nextDrop?.time)
  }

  private var nextDrop: (serial: Int, time: Time)? {
    guard let limit = settings.maxWait.span, let stalest = queue.stalest else { return nil }
    return (stalest.serial, stalest.since + limit)
  }

  package mutating func advance(to time: Time) {
    guard time > now else { return }
    if center.isOut, let context { refreshRows(context) }
    while let wake = nextWake, wake <= time {
      now = max(now, wake)
      for finger in fingers where finger.stuckAt.map({ $0 <= now }) == true { endHold(of: finger) }
      for actor in actors where actor.expiry.map({ $0 <= now }) == true { close(actor.entry.serial, .expired) }
      while let drop = nextDrop, drop.time <= now { close(drop.serial, .dropped) }
      settle()
    }
    now = time
  }

  /// Sets the size of the screen as the viewer sees it, or nil when there is nothing to show on.
  package mutating func setScreen(_ size: Size?) {
    guard size != screen?.size else { return }
    screen = size.map { Screen(size: $0, scale: settings.scale) }
    for index in fingers.indices where fingers[index].owner != .app { fingers[index].owner = .nobody }
    for index in actors.indices where !actors[index].isLeaving { requeue(actorAt: index) }
    actors = []
    center.shut(events: &events)
    layOutAnew()
  }

  /// Takes a new config, and restyles every banner.
  package mutating func configure(_ new: Settings, measure: @escaping Measure) {
    (settings, self.measure) = (new, measure)
    screen = screen.map { Screen(size: $0.size, scale: new.scale) }
    func restyle(_ entry: inout Entry) {
      let old = entry.notice
      entry.notice = Notice(id: old.id, banner: old.banner, picture: old.picture, settings: new)
      if entry.notice.timeout != old.timeout { entry.remaining = entry.notice.timeout }
    }
    for index in queue.entries.indices { restyle(&queue.entries[index]) }
    for index in actors.indices {
      actors[index].runTimer(at: now, isCovered: true)
      restyle(&actors[index].entry)
    }
    for index in history.indices {
      let old = history[index].notice
      history[index].notice = Notice(id: old.id, banner: old.banner, picture: old.picture, settings: new)
    }
    trimHistory()
    if !new.isCenterEnabled { center.shut(events: &events) }
    revisions.durable += 1
    layOutAnew()
  }

  package mutating func setPaused(_ paused: Bool) {
    isPaused = paused
    revisions.durable += 1
    settle()
  }

  package mutating func perform(_ operation: CenterOperation) throws {
    guard settings.isCenterEnabled else {
      throw Problem("the notification centre is off; set enabled = yes under [center] in the config")
    }
    switch operation {
    case .clear: clearHistory()
    case .lock, .unlock:
      center.setLocked(operation == .lock, context: context)
      revisions.durable += 1
    case .open, .close, .toggle:
      let opens = operation == .toggle ? !center.isOpening : operation == .open
      if let context {
        center.move(open: opens, context: context)
      } else if opens {
        throw Problem("the notification centre cannot open while there is no display")
      }
    }
    settle()
  }

  package mutating func perform(_ operation: BarOperation, page: BarPage) throws {
    try bar.perform(operation, page: page, at: now, events: &events)
    revisions.durable += 1
    settle()
  }

  private mutating func layOutAnew() {
    for index in queue.entries.indices { queue.entries[index].face = nil }
    if let context { for index in actors.indices { actors[index].refresh(context: context) } }
    overflows = []
    center.forgetFaces(context: context)
    bar.forgetFaces()
    settle()
  }
}
