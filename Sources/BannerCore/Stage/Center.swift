/// The notification centre: the handle, and the panel that it pulls down. The rows are `CenterList`'s.
struct Center {
  enum Verdict {
    case none, clear
    case remove(serial: Int)
  }

  private enum Hold {
    /// The panel's edge, which was this far down when the finger took it.
    case edge(from: Double)
    case list
    case clear(isPressed: Bool)
  }

  private struct Faces {
    let title: any Face, clear: any Face, clearPressed: any Face, empty: any Face
  }

  private static let patience: Time = .seconds(30)
  private static let longestGlide: Time = .milliseconds(350)

  /// Where it last came to rest.
  private(set) var isOpen: Bool = false
  /// Whether any of the panel shows, or is about to.
  private(set) var isOut: Bool = false
  private(set) var isLocked: Bool = false
  var lastTouched: Time = .zero
  var list: CenterList = CenterList()
  /// How far down the panel's lower edge is.
  private var extent: Tween = Tween(0)
  private var isGliding: Bool = false
  private var hold: (finger: Int, what: Hold)?
  private var handle: (any Face)?
  private var faces: Faces?

  var isOpening: Bool { extent.target > 0 }
  var motionEnd: Time { max(extent.end, list.motionEnd) }

  var nextWake: Time? {
    isGliding ? extent.end : isOpen && hold == nil ? lastTouched + Self.patience : nil
  }

  mutating func move(open: Bool, over span: Time = Tween.usual, _ curve: Tween.Curve = .easeOut, context: Context) {
    guard open || isOut else { return }
    if case .list = hold?.what { list.cancel(context: context) }
    extent.move(to: open ? Double(context.screen.size.height) : 0, at: context.now, over: span, curve)
    (hold, isOut, isGliding, lastTouched) = (nil, true, true, context.now)
  }

  mutating func setLocked(_ locked: Bool, context: Context?) {
    isLocked = locked
    if locked, hold != nil, let context { move(open: isOpen, context: context) }
  }

  /// Closes at once.
  mutating func shut(events: inout [Event]) {
    if isOpen { events.append(.center(isOpen: false)) }
    (isOpen, isOut, isGliding, extent, hold, list, faces) = (false, false, false, Tween(0), nil, CenterList(), nil)
  }

  mutating func forgetFaces(context: Context?) {
    (handle, faces) = (nil, nil)
    if isOut, let context { list.layOutAnew(context: context) }
  }

  mutating func settle(context: Context?, events: inout [Event]) {
    guard let context else { return }
    if isGliding, extent.end <= context.now {
      guard isOpening else { return shut(events: &events) }
      if !isOpen { events.append(.center(isOpen: true)) }
      (isOpen, isGliding, lastTouched) = (true, false, context.now)
    }
    if !isGliding, let deadline = nextWake, deadline <= context.now { move(open: false, context: context) }
  }

  // MARK: Fingers

  /// Takes a finger that comes down on the handle of the closed centre.
  mutating func grabHandle(by finger: Finger, context: Context) -> Bool {
    let screen = context.screen
    let width = screen.pixels(across: context.settings.handleWidth)
    let area = Rect(x: (screen.size.width - width) / 2, y: 0, width: width, height: screen.pixels(40))
    guard context.settings.isCenterEnabled, !isLocked, area.contains(finger.point) else { return false }
    (hold, isOut) = ((finger.id, .edge(from: 0)), true)
    return true
  }

  /// Whether the panel is out only because this finger came down on the handle.
  func isOnlyHandleHeld(by finger: Finger) -> Bool {
    guard let hold, hold.finger == finger.id, case .edge(from: 0) = hold.what else { return false }
    return !isOpen
  }

  /// Takes a finger that comes down while the panel is out.
  mutating func grab(by finger: Finger, context: Context) -> Bool {
    guard !isLocked, hold == nil else { return false }
    let edge = extent[context.now]
    let scale = context.screen.scale
    guard finger.point.y < edge + 40 * scale else { return false }
    if isGliding || finger.point.y >= edge - CenterList.footer * scale {
      (hold, isGliding) = ((finger.id, .edge(from: extent.hold(at: context.now))), false)
    } else if list.hasHistory, clearFrame(context).contains(finger.point) {
      hold = (finger.id, .clear(isPressed: true))
    } else {
      hold = (finger.id, .list)
      list.grab(at: finger.point, context: context)
    }
    return true
  }

  mutating func drag(by finger: Finger, context: Context) {
    guard let (id, what) = hold, id == finger.id else { return }
    switch what {
    case .edge(let from): extent = Tween((from + finger.offset.y).clamped(to: 0...Double(context.screen.size.height)))
    case .list: list.drag(by: finger, context: context)
    case .clear: hold = (id, .clear(isPressed: clearFrame(context).contains(finger.point)))
    }
  }

  mutating func release(by finger: Finger, isCancelled: Bool, context: Context) -> Verdict {
    guard let (id, what) = hold, id == finger.id else { return .none }
    (hold, lastTouched) = (nil, context.now)
    switch what {
    case .edge where isCancelled: move(open: isOpen, context: context)
    case .edge:
      let shown = extent[context.now]
      let speed = finger.velocity.y
      let opens = finger.lastMovedDown && (shown > 80 * context.screen.scale || speed > context.flingSpeed)
      let distance = opens ? Double(context.screen.size.height) - shown : shown
      move(open: opens, over: travelTime(distance, speed: speed, limit: Self.longestGlide), .easeIn, context: context)
    case .list where isCancelled: list.cancel(context: context)
    case .list: if let serial = list.release(by: finger, context: context) { return .remove(serial: serial) }
    case .clear(let isPressed): if isPressed && !isCancelled { return .clear }
    }
    return .none
  }

  // MARK: Drawing

  mutating func composeHandle(_ scene: inout Scene, context: Context) {
    guard context.settings.isCenterEnabled, !isLocked else { return }
    let face = handleFace(context)
    scene.add(face, x: (scene.size.width - face.size.width) / 2, y: context.screen.pixels(5))
  }

  mutating func composePanel(_ scene: inout Scene, at time: Time, context: Context) {
    let edge = extent[time].whole
    guard isOut, edge > 0 else { return }
    let screen = context.screen
    let faces = panelFaces(context)
    let top = edge - screen.size.height
    let column = CenterList.viewport(screen)
    let header = column.y
    let panel = context.settings.style(named: "center")
    scene.fill(screen.bounds.moved(y: top), with: panel.fill)
    let footer = Rect(x: 0, y: top + column.maxY, width: screen.size.width, height: screen.size.height - column.maxY)
    scene.fill(footer, with: panel.foreground.faded(to: 0.05))
    scene.add(faces.title, x: column.x + screen.pixels(4), y: top + (header - faces.title.size.height) / 2)
    if list.hasHistory {
      let frame = clearFrame(context)
      var face = faces.clear
      if case .clear(isPressed: true) = hold?.what { face = faces.clearPressed }
      scene.add(face, x: frame.x, y: top + frame.y)
    }
    if list.isEmpty {
      let size = faces.empty.size
      scene.add(
        faces.empty, x: (screen.size.width - size.width) / 2, y: top + header + (column.height - size.height) / 2)
    }
    list.compose(&scene, top: top, at: time, context: context)
    guard !isLocked else { return }
    let handle = handleFace(context)
    scene.add(
      handle, x: (screen.size.width - handle.size.width) / 2, y: footer.y + (footer.height - handle.size.height) / 2)
  }

  private mutating func clearFrame(_ context: Context) -> Rect {
    let size = panelFaces(context).clear.size
    let column = CenterList.viewport(context.screen)
    return Rect(x: column.maxX - size.width, y: (column.y - size.height) / 2, size: size)
  }

  private mutating func handleFace(_ context: Context) -> any Face {
    if let handle { return handle }
    let face = context.label("", style: context.settings.style(named: "handle"))
    handle = face
    return face
  }

  private mutating func panelFaces(_ context: Context) -> Faces {
    if let faces { return faces }
    let panel = context.settings.style(named: "center")
    var button = panel.label
    var empty = panel.label
    (button.background, button.titleSize) = (panel.foreground.faded(to: 0.14), .points(16))
    (button.height, button.radius, button.padding) = (.points(44), .points(22), .points(20))
    var pressed = button
    pressed.background = panel.foreground.faded(to: 0.3)
    (empty.foreground, empty.accent) = (panel.foreground.faded(to: 0.6), panel.foreground.faded(to: 0.45))
    (empty.icon, empty.iconSize, empty.titleSize, empty.titleWeight) = ("bell", .points(28), .points(20), .regular)
    let clear = context.label("Clear", style: button)
    let room = CenterList.viewport(context.screen).width - clear.size.width - context.screen.pixels(12)
    let made = Faces(
      title: context.label("Notifications", style: panel.label, maxWidth: room), clear: clear,
      clearPressed: context.label("Clear", style: pressed), empty: context.label("No notifications", style: empty))
    faces = made
    return made
  }
}
