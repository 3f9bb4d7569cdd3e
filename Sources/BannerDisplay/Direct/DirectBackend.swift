/// Touchscreens that we read ourselves.
package protocol TouchSource: AnyObject {
  var status: TouchStatus { get }
  var nextWake: Time? { get }
  /// `output` is the connector that shows banners, if that is known.
  func turn(at now: Time, isWanted: Bool, output: String?)
  func close()
}

/// The back end for a machine with no window system: a plane, fbdev or memory, with the machine's own touchscreens.
package final class DirectBackend: Backend {
  package let keeper: DisplayKeeper
  package private(set) var outputs: [any Output] = []
  /// The one that shows, or last did. A finger that is down when it goes still has to lift.
  private var output: DirectOutput?
  private var touch: (source: any TouchSource, space: TouchOptions.Space)?

  package init(keeper: DisplayKeeper) { self.keeper = keeper }

  package var status: DisplayStatus { keeper.status }
  package var touchStatus: TouchStatus { touch?.source.status ?? TouchStatus(.off) }
  package var isLooking: Bool { keeper.isLooking }
  package var nextWake: Time? { .earliest(keeper.nextWake, touch?.source.nextWake) }

  /// Closes the source in use, and takes this one. It must pass its touches to `deliver`.
  package func use(touch source: (any TouchSource)?, space: TouchOptions.Space) {
    touch?.source.close()
    touch = source.map { ($0, space) }
  }

  /// Takes a touch in the calibrated unit square, and says whether it is ours.
  package func deliver(_ report: Touch) -> Bool {
    guard let output else { return false }
    let info = output.info
    let unit = touch?.space == .panel ? info.rotation.inverse.turn(unit: report.point) : report.point
    let point = Point(x: unit.x * Double(info.size.width), y: unit.y * Double(info.size.height))
    return output.onTouch(Touch(report.phase, finger: report.finger, point: point, time: report.time))
  }

  package func turn(demand: Demand, at now: Time) {
    keeper.turn(at: now, isNeeded: demand.pixels)
    updateOutputs()
    touch?.source.turn(at: now, isWanted: demand.touch, output: keeper.display?.outputName)
  }

  package func whenKnown(at now: Time, _ body: @escaping () -> Void) {
    keeper.whenKnown(at: now) { [self] in
      updateOutputs()
      body()
    }
  }

  package func close() {
    use(touch: nil, space: .panel)
    keeper.close(at: .now)
    outputs = []
  }

  private func updateOutputs() {
    guard let display = keeper.display, display.health == .on, let info = keeper.status.output else {
      if !outputs.isEmpty { outputs = [] }
      return
    }
    guard outputs.isEmpty || output?.display !== display || output?.info != info else { return }
    let fresh = DirectOutput(display, info: info)
    output = fresh
    outputs = [fresh]
  }
}

/// A display as the viewer sees it.
private final class DirectOutput: Output {
  /// Weak, because a lease lasts as long as its display does.
  private(set) weak var display: (any DirectDisplay)?
  let info: OutputInfo
  var onTouch: (Touch) -> Bool = { _ in false }

  init(_ display: any DirectDisplay, info: OutputInfo) {
    self.display = display
    self.info = info
  }

  var frameRotation: Rotation { info.rotation }

  func beginFrame(at now: Time) -> Time? { display?.beginFrame(at: now) }

  func present(_ frame: Frame, damage: Damage, extent: Rect, touchable: [Rect], at now: Time) {
    let area = extent.isEmpty ? .empty : info.rotation.turn(band(around: extent, on: info.size), in: info.size)
    display?.present(frame, damage: damage, band: area, at: now)
  }
}
