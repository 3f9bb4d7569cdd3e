/// Keeps a display showing what the Stage looks like, redrawing only what changed.
package final class Presenter {
  package let keeper: DisplayKeeper
  /// How many frames have been drawn.
  package private(set) var frames: Int = 0
  private var display: (any Display)?
  private var scene: Scene = Scene(), shown: Scene = Scene()
  private var frame: Frame = Frame()
  private var damage: Damage = Damage()
  private var drawn: (revision: Int, time: Time)?

  package init(keeper: DisplayKeeper) { self.keeper = keeper }

  /// Tells the Stage what there is to show on.
  package func sync(_ stage: inout Stage) {
    let lit = keeper.display?.health == .on ? keeper.display : nil
    if lit !== display {
      (display, drawn, frame) = (lit, nil, Frame())
      shown.reset(size: shown.size)
    }
    stage.setScreen(lit == nil ? nil : keeper.report.size)
  }

  package func turn(_ stage: inout Stage, at now: Time) {
    keeper.turn(at: now, isNeeded: stage.needsDisplay)
    sync(&stage)
    // Asking for the frame after the one just drawn is what has the loop woken for it.
    while let display, drawn.map({ $0.revision != stage.revisions.scene || $0.time < stage.motionEnd }) ?? true,
      let time = display.beginFrame(at: now)
    {
      draw(&stage, on: display, for: max(time, stage.now), at: now)
    }
  }

  private func draw(_ stage: inout Stage, on display: any Display, for time: Time, at now: Time) {
    let rotation = keeper.report.rotation
    stage.compose(&scene, at: time)
    damage.clear()
    damage.add(changesFrom: shown, to: scene, rotation: rotation)
    frame.load(scene, rotation: rotation)
    let band = Self.band(around: scene.layers.reduce(stage.reach) { $0.union($1.visible) }, on: scene.size)
    display.present(frame, damage: damage, band: band.isEmpty ? .empty : rotation.turn(band, in: scene.size), at: now)
    swap(&scene, &shown)
    scene.reset(size: shown.size)
    (drawn, frames) = ((stage.revisions.scene, time), frames + 1)
  }

  /// A band from the nearer edge, in thirds of the screen, so that a plane seldom has to grow.
  package static func band(around area: Rect, on size: Size) -> Rect {
    guard !area.isEmpty else { return .empty }
    let third = (size.height + 2) / 3
    let isLow = size.height - area.y < area.maxY
    let depth = min(size.height, ((isLow ? size.height - area.y : area.maxY) + third - 1) / third * third)
    return Rect(x: 0, y: isLow ? size.height - depth : 0, width: size.width, height: depth)
  }
}
